"""Split a column's cells into numbers, words and gaps."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from pcos_automl.data.infer.labels import NO_NUMBER, is_missing, label_key
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.cells import number_text
from pcos_automl.data.read.numbers import AmbiguousNumberError, common_unit, parse_numbers
from pcos_automl.data.read.table import Table
from pcos_automl.data.spelling import fold, tidy
from pcos_automl.data.wording import quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Labels:
    """Cells as labels. `codes` index `keys` and `spellings`, and are -1 for an empty cell."""

    codes: Ints
    keys: list[str]
    spellings: list[str]

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.keys) + 1)[1:]

    def mapped(self, values: Sequence[float]) -> Floats:
        """Each cell's entry of `values`, which has one for each label; NaN for an empty cell."""
        return np.array([*values, np.nan], dtype=float)[self.codes]

    def without(self, cells: Mask) -> "Labels | None":
        """The labels with these cells empty; None if no other has a label."""
        codes = np.where(cells, -1, self.codes)
        used = np.unique(codes[codes >= 0])
        if not len(used):
            return None
        codes = np.where(codes < 0, -1, used.searchsorted(codes))
        return Labels(codes, [self.keys[at] for at in used], [self.spellings[at] for at in used])


@dataclass(frozen=True, eq=False)
class Parsed:
    """A column's `numbers`, NaN where a cell has none, and the `words` of its other cells."""

    numbers: Floats
    words: Labels | None = None
    unit: str = ""

    @property
    def strays(self) -> Mask:
        """The cells that hold a text other than a way of saying that there is no number."""
        if self.words is None:
            return np.zeros(len(self.numbers), dtype=bool)
        return np.asarray(self.words.mapped([key not in NO_NUMBER for key in self.words.keys]) == 1)

    def labels(self) -> Labels:
        """Every cell as a label: the numbers in order, then the words."""
        codes, distinct = pd.factorize(self.numbers, sort=True)
        keys = [number_text(number) for number in distinct.tolist()]
        if self.words is None:
            return Labels(codes, keys, keys)
        codes = np.where(self.words.codes < 0, codes, self.words.codes + len(keys))
        return Labels(codes, keys + self.words.keys, keys + self.words.spellings)


def value_key(text: str) -> str:
    """The key of a label that an option or a model gives, be it a word or a number."""
    with suppress(ValueError):
        return number_text(float(text.replace(",", ".").replace("_", "?")))
    return label_key(text)


def missing_codes(table: Table, options: DataOptions) -> dict[int, tuple[str, ...]]:
    """The values that `--missing` declares, by the column's position."""
    codes: dict[int, tuple[str, ...]] = {}
    for declaration in options.missing:
        name, _, code = declaration.rpartition("=")
        if not name or not code.strip():
            raise DataError(f"--missing takes COLUMN=VALUE, not {quoted(declaration)}.")
        position = table.header.require(name, "--missing")
        codes[position] = (*codes.get(position, ()), code.strip())
    return codes


def parse(
    table: Table, position: int, missing: Sequence[str] = (), unit: str | None = None
) -> Parsed:
    """Parse a column. With no `unit` given, one that most cells or the header have is taken."""
    cells = table.cells[position]
    if not isinstance(cells, np.ndarray) and table.decimal == "point":
        with suppress(pa.ArrowInvalid):
            cells = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    codes = {value_key(code) for code in missing}
    if isinstance(cells, np.ndarray):
        parsed = Parsed(cells)
    else:
        parsed = _parse_text(table, position, codes, unit)
    if not codes:
        return parsed
    declared = pd.to_numeric(pd.Series(list(codes)), errors="coerce").tolist()
    numbers = np.where(is_among(parsed.numbers, declared), np.nan, parsed.numbers)
    return Parsed(numbers, parsed.words, parsed.unit)


def is_among(numbers: Floats, codes: Sequence[float]) -> Mask:
    """Which numbers are one of the codes, also as single precision stores it: 99.90000153."""
    with np.errstate(over="ignore"):
        return np.isin(numbers, [*codes, *np.array(codes, dtype=np.float32).tolist()])


def _parse_text(table: Table, position: int, codes: set[str], unit: str | None) -> Parsed:
    encoded = table.cells[position].fill_null("").dictionary_encode()
    distinct, index = encoded.dictionary, np.asarray(encoded.indices)
    name = table.names[position]
    try:
        numbers = parse_numbers(distinct, table.decimal)
        if np.isnan(numbers).any():
            if unit is None:
                sample = distinct[:200].to_pylist()
                unit = common_unit(sample, len(sample)) or _header_unit(name)
            # Whether 48% is 48 or 0.48 to a model that never saw the sign is for its scale to say.
            elif not unit and _header_unit(name) != "%":
                unit = _header_unit(name)
            if unit:
                bare = ~np.isnan(numbers)
                numbers = parse_numbers(distinct, table.decimal, unit)
                if unit == "%":
                    numbers = _with_fractions_as_percentages(numbers, bare)
    except AmbiguousNumberError as error:
        raise DataError(
            f"{quoted(name)} has numbers whose mark may stand before decimals or thousands: "
            f"{table.quote(position, error.which[index])}. Name the decimal mark with "
            "--decimal point or --decimal comma."
        ) from None

    others = np.flatnonzero(np.isnan(numbers))
    # The commonest spelling of a label is the one that is shown.
    others = others[np.argsort(-np.bincount(index)[others], kind="stable")]
    spelled = distinct.take(others).to_pylist()
    keys = [label_key(text) for text in spelled]
    spellings = dict(zip(reversed(keys), reversed(spelled), strict=True))
    kept = sorted(key for key in spellings if key not in codes and not is_missing(key))
    if not kept:
        return Parsed(numbers[index], None, unit or "")
    ranks = {key: rank for rank, key in enumerate(kept)}
    word_codes = np.full(len(distinct), -1)
    word_codes[others] = [ranks.get(key, -1) for key in keys]
    words = Labels(word_codes[index], kept, [tidy(spellings[key]) for key in kept])
    return Parsed(numbers[index], words, unit or "")


def _with_fractions_as_percentages(numbers: Floats, bare: Mask) -> Floats:
    """Among cells such as 33%, a spreadsheet's 0.25 is 25%, unless a percentage is as small."""
    marked = numbers[~bare & ~np.isnan(numbers)]
    if not len(marked) or marked.min() <= 1 or (numbers[bare] > 1).any():
        return numbers
    fits = bare & (numbers * 100 <= 2 * marked.max())
    return np.where(fits, np.round(numbers * 100, 8), numbers)


def _header_unit(name: str) -> str:
    found = re.search(r"[(\[]([^()\[\]]+)[)\]]$", fold(name))
    return found[1].strip() if found else ""
