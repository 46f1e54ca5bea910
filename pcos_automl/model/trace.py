"""What a model remembers of its training rows, to recognise them and to notice a shift.

A row is hashed whole, and again without each part of its columns in turn, so that a column that
was rounded, emptied or removed does not hide it. Of a column that the model does not use, only a
hash of its name is kept.
"""

import hashlib
import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.special import pdtrc

from pcos_automl.data.audit.copies import expected_twins
from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.data.infer.encoding import encode_table
from pcos_automl.data.patients import Patients
from pcos_automl.data.schema import Column
from pcos_automl.data.spelling import compact
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.model.folder import damaged
from pcos_automl.model.format1 import upgraded_trace
from pcos_automl.model.profile import Profile, column_profile
from pcos_automl.serial import from_plain

TRACE = "training.json"
_MOST_COLUMNS = 60
_MOST_PARTS, _MOST_HASHES = 8, 200_000
# Columns go together, so patients agree on them more often than independence would have it.
_ALLOWANCE_FOR_CORRELATION = 10
_COARSEST = 0.02
# A column was rounded if, in so many rows, none has the decimals that most had in training.
_ROWS_TO_JUDGE, _USUAL_SHARE, _MOST_DECIMALS = 10, 0.5, 4
# Where more columns could have confirmed a match, it may be a pasted panel of another patient.
_CHANCE_IF_UNCONFIRMED = 0.005
# Matches count if chance explains them this rarely, and no more than this share of them.
_BY_CHANCE, _FALSE_SHARE = 0.01, 0.1


@dataclass(frozen=True)
class RowHashes:
    """A salted hash of each training row's values in some of a trace's columns.

    Attributes
    ----------
    chance
        The probability that another patient equals one of the rows.
    fallback
        These are only a few of the columns, for a file that lacks the others.
    recalibration
        The hashes of the rows that the model was recalibrated on.
    """

    columns: tuple[int, ...]
    hashes: tuple[str, ...]
    chance: float
    fallback: bool = False
    recalibration: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trace:
    """Hashes over several sets of columns, the widest first, and each model column's profile.

    `decimals` says how finely each of `columns` was written. Format 1 does not have it.
    """

    salt: str
    columns: tuple[Column, ...]
    rows: tuple[RowHashes, ...]
    profiles: dict[str, Profile] = field(default_factory=dict)
    scans: tuple[str, ...] = ()
    decimals: tuple[int, ...] = ()


def load_trace(folder: Path) -> Trace:
    try:
        fields = json.loads((folder / TRACE).read_bytes())
        return from_plain(Trace, fields if "columns" in fields else upgraded_trace(fields))
    except (OSError, ValueError, KeyError, TypeError):
        raise damaged(folder / TRACE) from None


def make_trace(dataset: Dataset, columns: Sequence[Column]) -> Trace:
    """The trace of a model that needs these columns."""
    table, salt = dataset.blocks[TABLE], secrets.token_hex(16)
    values, needed = table.values[: len(dataset.labels)], {column.name for column in columns}
    own = [at for at, name in enumerate(table.names) if name in needed]
    others = [at for at, c in enumerate(table.columns) if c.name not in needed and _is_plain(c)]
    # Files round a derived column in different ways.
    kept = [at for at in own + others if not table.columns[at].ratio][:_MOST_COLUMNS]
    cells, chosen = values[:, kept], [table.columns[at] for at in kept]
    used = np.array([column.name in needed for column in chosen], dtype=bool)
    sets = []
    for subset, fallback in _column_sets(cells, used).items():
        hashes = _hashes(cells[:, subset], salt)
        if (chance := _chance(cells[:, subset], hashes, dataset.groups)) < _COARSEST:
            sets.append(RowHashes(subset, tuple(sorted(set(hashes))), chance, fallback))
    return Trace(
        salt,
        tuple(c if c.name in needed else _nameless(c, salt) for c in chosen),
        tuple(sets),
        {table.names[at]: column_profile(table.columns[at], values[:, at]) for at in own},
        tuple(sorted(_text_hashes(dataset.scans, salt))),
        tuple(_decimals(own, _USUAL_SHARE) for own in cells.T),
    )


def with_recalibration_rows(trace: Trace, patients: Patients) -> Trace:
    """The trace that also knows these rows, as ones that the model was recalibrated on."""
    found = _row_hashes(trace, patients)
    sets = (
        replace(rows, recalibration=tuple(sorted({*rows.recalibration, *found.get(at, ())})))
        for at, rows in enumerate(trace.rows)
    )
    return replace(trace, rows=tuple(sets))


def seen_in_training(trace: Trace, patients: Patients) -> Mask | None:
    """Which rows the model was trained on; None if the file's columns cannot tell."""
    seen = _recognised(trace, patients, [rows.hashes for rows in trace.rows])
    if not patients.scans:
        return seen
    same_scan = np.isin(_text_hashes(patients.scans, trace.salt), trace.scans)
    return same_scan if seen is None else same_scan | seen


def seen_in_recalibration(trace: Trace, patients: Patients) -> Mask | None:
    known = [rows.recalibration for rows in trace.rows]
    return _recognised(trace, patients, known) if any(known) else None


def _recognised(trace: Trace, patients: Patients, known: list[tuple[str, ...]]) -> Mask | None:
    found = _row_hashes(trace, patients)
    seen, decided = np.zeros(len(patients.values), dtype=bool), False
    measured = ~np.isnan(patients.values).all(axis=1)
    for at, hashes in found.items():
        rows, stored = trace.rows[at], set(known[at])
        same = np.array([digest in stored for digest in hashes]) & measured & ~seen
        unconfirmed = rows.fallback and at > min(found)
        chance = max(rows.chance, _CHANCE_IF_UNCONFIRMED) if unconfirmed else rows.chance
        if _beyond_chance(int(same.sum()), chance * int((~seen).sum())):
            seen |= same
            decided = True
        elif at == min(found) and not same.any():
            decided = True
    return seen if decided else None


def _beyond_chance(matches: int, expected: float) -> bool:
    if not matches or expected > _FALSE_SHARE * matches:
        return False
    return bool(pdtrc(matches - 1, expected) < _BY_CHANCE)


def _row_hashes(trace: Trace, patients: Patients) -> dict[int, list[str]]:
    """The rows' hashes for each of the trace's sets whose columns the file has, unchanged."""
    table = patients.table
    names = {_name_hash(name, trace.salt): name for name in table.names}
    cells: dict[int, Floats] = {}
    for at, column in enumerate(trace.columns):
        try:
            read = encode_table(table, [replace(column, name=names.get(column.name, column.name))])
        except DataError:
            continue
        rounded = bool(trace.decimals) and _decimals(read, 1.0) < trace.decimals[at]
        if len(table) < _ROWS_TO_JUDGE or not (rounded or np.isnan(read).all()):
            cells[at] = read
    return {
        at: _hashes(np.hstack([cells[column] for column in rows.columns]), trace.salt)
        for at, rows in enumerate(trace.rows)
        if cells.keys() >= set(rows.columns)
    }


def _decimals(cells: Floats, share: float) -> int:
    """The fewest decimals in which this share of the cells can be written."""
    known = cells[~np.isnan(cells)]
    for count in range(_MOST_DECIMALS):
        if np.isclose(known, known.round(count), rtol=1e-7, atol=0).sum() >= share * len(known):
            return count
    return _MOST_DECIMALS


def _column_sets(cells: Floats, used: Mask) -> dict[tuple[int, ...], bool]:
    """The sets of columns to hash, and whether each is a fallback."""
    every = np.arange(cells.shape[1])
    parts = int(np.clip(_MOST_HASHES // len(cells), 2, _MOST_PARTS))
    whole_numbers = (np.nan_to_num(cells) % 1 == 0).all(axis=0)
    wide = [every, *(every[every % parts != part] for part in range(parts))]
    own = every[used]
    narrow = [own, every[whole_numbers], *(own[own % parts != part] for part in range(parts))]
    sets = dict.fromkeys((tuple(columns.tolist()) for columns in wide), False)
    for columns in narrow:
        sets.setdefault(tuple(columns.tolist()), True)
    return {columns: fallback for columns, fallback in sets.items() if columns}


def _chance(cells: Floats, hashes: list[str], groups: Ints) -> float:
    """How often another patient would equal one of these: as expected, or as seen among them."""
    first = np.unique(groups, return_index=True)[1]
    counts = np.unique_counts(np.array(hashes)[first]).counts
    with_twin = counts[counts > 1].sum() / len(first)
    return float(max(_ALLOWANCE_FOR_CORRELATION * expected_twins(cells), with_twin))


def _is_plain(column: Column) -> bool:
    """Whether the column can be read again without a description of its values."""
    return column.kind == "numeric" and not (column.categories or column.part or column.repeated)


def _nameless(column: Column, salt: str) -> Column:
    name = _name_hash(column.name, salt)
    return Column(name, missing_codes=column.missing_codes)


def _name_hash(name: str, salt: str) -> str:
    return _text_hashes([compact(name)], salt)[0]


def _hashes(values: Floats, salt: str) -> list[str]:
    cells = np.ascontiguousarray(np.nan_to_num(values + 0.0, nan=np.pi), dtype="<f4")
    key = bytes.fromhex(salt)
    return [hashlib.blake2b(row.tobytes(), key=key, digest_size=8).hexdigest() for row in cells]


def _text_hashes(texts: Sequence[str], salt: str) -> list[str]:
    return [hashlib.sha256((salt + text).encode()).hexdigest()[:16] for text in texts]
