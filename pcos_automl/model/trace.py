"""What a model remembers of its training rows, to recognise them and to notice a shift."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcos_automl.data.audit.copies import COARSE_TWINS, expected_twins
from pcos_automl.data.dataset import TABLE, Block, Dataset, Finding
from pcos_automl.data.infer.encoding import encode_table
from pcos_automl.data.patients import Patients
from pcos_automl.data.schema import Column
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats, Mask

TRACE = "training.json"
# Columns can recognise a patient only if hardly any two patients agree on all of them.
_DISTINCT_SHARE = 0.99
# With repeated rows, they must be far too fine for the repeats to be different patients.
_MARGIN_FOR_REPEATS = 1e-4
_MOST_COLUMNS = 60
# A shift is reported if it is this many standard deviations, and this many standard errors.
_SHIFT_SIZE, _SHIFT_CERTAINTY = 0.3, 3.0


@dataclass(frozen=True)
class RowHashes:
    """A salted hash of each training row's values in these columns."""

    columns: tuple[Column, ...]
    hashes: tuple[str, ...]


@dataclass(frozen=True)
class Trace:
    """Hashes over several sets of columns, and for each model column its `_profile`."""

    salt: str
    rows: tuple[RowHashes, ...]
    profiles: dict[str, dict[str, tuple[float, float]]]
    scans: tuple[str, ...] = ()


def make_trace(dataset: Dataset, columns: Sequence[Column]) -> Trace:
    table, salt = dataset.blocks[TABLE], secrets.token_hex(16)
    real = Block(table.columns, table.values[: len(dataset.labels)])
    position = {name: at for at, name in enumerate(real.names)}
    own = [column for column in columns if column.name in position]
    sets = []
    for candidates in dict.fromkeys([real.columns, tuple(own)]):
        # Files round a derived column in different ways.
        used = [column for column in candidates if not column.ratio][:_MOST_COLUMNS]
        values = real.values[:, [position[column.name] for column in used]]
        hashes, twins = set(_hashes(values, salt)), expected_twins(values)
        distinct = len(hashes) >= _DISTINCT_SHARE * len(values)
        if twins < COARSE_TWINS * (1 if distinct else _MARGIN_FOR_REPEATS):
            sets.append(RowHashes(tuple(used), tuple(sorted(hashes))))
    profiles = {c.name: _profile(c, real.values[:, position[c.name]]) for c in own}
    return Trace(salt, tuple(sets), profiles, tuple(sorted(_scan_hashes(dataset.scans, salt))))


def seen_in_training(trace: Trace, patients: Patients) -> Mask | None:
    """Which rows the model was trained on; None if the file's columns cannot tell."""
    seen = (
        np.isin(_scan_hashes(patients.scans, trace.salt), trace.scans) if patients.scans else None
    )
    for rows in trace.rows:
        try:
            values = encode_table(patients.table, rows.columns)
        except DataError:
            continue
        known = set(rows.hashes)
        same = np.array([digest in known for digest in _hashes(values, trace.salt)])
        seen = same if seen is None else same | seen
    return seen


def shifted_columns(
    trace: Trace, columns: Sequence[Column], values: Floats, trained_on: int
) -> list[Finding]:
    findings = []
    chance = _SHIFT_CERTAINTY * np.sqrt(1 / len(values) + 1 / trained_on)
    for column, cells in zip(columns, values.T, strict=True):
        now, changes = _profile(column, cells), []
        for aspect, (mean, variance) in trace.profiles.get(column.name, {}).items():
            new_mean, new_variance = now.get(aspect, (mean, variance))
            spread = np.sqrt((variance + new_variance) / 2)
            if abs(new_mean - mean) > max(_SHIFT_SIZE, chance) * spread + 1e-9:
                changes.append(f"{aspect} {new_mean:.3g}, against {mean:.3g} in training")
        if changes:
            findings.append(Finding("shift", f"{column.name!r} has shifted: {'; '.join(changes)}."))
    return findings


def _hashes(values: Floats, salt: str) -> list[str]:
    cells = np.ascontiguousarray(np.nan_to_num(values + 0.0, nan=np.pi), dtype="<f4")
    key = bytes.fromhex(salt)
    return [hashlib.blake2b(row.tobytes(), key=key, digest_size=8).hexdigest() for row in cells]


def _scan_hashes(digests: Sequence[str], salt: str) -> list[str]:
    return [hashlib.sha256((salt + digest).encode()).hexdigest()[:16] for digest in digests]


def _profile(column: Column, cells: Floats) -> dict[str, tuple[float, float]]:
    """Mean and variance of: being missing, and the value without its tails or each category."""
    known = cells[~np.isnan(cells)]
    aspects: dict[str, Floats | Mask] = {"share missing": np.isnan(cells)}
    if column.kind != "numeric":
        levels = list(enumerate(column.labels))[column.levels == 2 :]
        aspects |= {f"share of {label}": known == code for code, label in levels}
    elif len(known):
        aspects["mean"] = np.clip(known, *np.percentile(known, [2, 98]))
    return {name: (float(x.mean()), float(x.var())) for name, x in aspects.items() if len(x)}
