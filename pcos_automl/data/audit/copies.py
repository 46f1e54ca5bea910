"""Rows that are equal in every column: copies of one another, or alike by chance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pcos_automl.data.audit.resampling import exceeds
from pcos_automl.data.dataset import Finding
from pcos_automl.measures.arrays import Floats, Ints, Mask

# Above this many expected twins, correlated columns alone can make many patients equal.
COARSE_TWINS = 1e-3
# Joining so few rows costs nothing, whether they are copies or not.
_HARMLESS_SHARE = 0.05
_PADDED_SHARE = 0.25
_TIMES_CHANCE = 3
_COMPARED_COLUMNS = 64


@dataclass(frozen=True, eq=False)
class Duplicates:
    """Codes that tie copies together, and in words any evidence that they were made on purpose."""

    links: tuple[Ints, ...] = ()
    findings: tuple[Finding, ...] = ()
    resampling: str | None = None


@dataclass(frozen=True, eq=False)
class _NearTwins:
    """What the rows that differ from each row in one column only say about it.

    Correlated answers crowd patients into a few patterns, which `expected_twins` cannot see. But
    chance fills the patterns next to a crowded one too, and copying does not.

    Attributes
    ----------
    chance
        Its chance of equalling another patient.
    disagreement
        The share of them that have the other outcome.
    """

    chance: Floats
    disagreement: Floats


def find_duplicates(
    values: Floats, compared: Ints, labels: Ints, patients: Ints, *, identified: bool
) -> Duplicates:
    """The duplicates among the `compared` rows. `identified` vouches for the `patients`."""
    if not values.size or len(compared) < 2:
        return Duplicates()
    # Adding zero and refilling the gaps gives equal numbers equal bytes.
    rows = values[compared] + 0.0
    rows[np.isnan(rows)] = np.inf
    rows = np.ascontiguousarray(rows)
    as_bytes = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel().astype(object)
    codes, distinct = pd.factorize(as_bytes)
    if not (count := len(rows) - len(distinct)):
        return Duplicates()
    twins = expected_twins(rows)
    labels, cleaning = labels[compared], None
    if count > max(_HARMLESS_SHARE * len(rows), 10) and twins <= 1:
        near, has_twin = _near_twins(rows, labels), np.bincount(codes)[codes] > 1
        cleaning = _cleaning(codes, labels, near)
        found, expected = np.bincount(labels, has_twin), np.bincount(labels, near.chance)
        are_copies = bool(cleaning) or bool((found > _TIMES_CHANCE * expected + 10).any())
    else:
        # Between patients with several rows each, chance ties would chain the cohort together.
        chains = patients.max() + 1 < len(patients) and count < 2 * twins * len(rows)
        are_copies = twins <= (COARSE_TWINS if identified else 1) and not chains
    if not are_copies:
        message = (
            f"Rows equal to an earlier one: {count:,}. With so few different values that is "
            "chance, so they are not taken for one patient."
        )
        return Duplicates(findings=(Finding("alike_rows", message, shareable=True),))
    links = np.full(len(values), -1)
    links[compared] = codes
    message = f"Exact duplicates of an earlier row: {count:,}. Copies stay in one fold."
    finding = Finding("duplicates", message, shareable=True)
    evidence = cleaning or _resampling(codes, labels, patients[compared])
    return Duplicates((links,), (finding,), evidence)


def _resampling(codes: Ints, labels: Ints, patients: Ints) -> str | None:
    repeats: Mask = pd.Series(codes).duplicated().to_numpy()
    classes = [repeats[labels == label] for label in np.unique(labels)]
    low, high = min(classes, key=np.mean), max(classes, key=np.mean)
    if high.mean() > 0.1 and exceeds(high, low):
        return (
            f"{high.mean():.0%} of one class's rows are duplicates, and {low.mean():.0%} of the "
            "other's"
        )
    # A patient's record may well repeat for each of her visits.
    same_patient = pd.DataFrame({"row": codes, "patient": patients}).duplicated().to_numpy()
    count = int((repeats & ~same_patient).sum())
    if count >= 10 and count > _PADDED_SHARE * len(codes):
        return f"{count:,} of its {len(codes):,} rows are duplicates"
    return None


def expected_twins(values: Floats) -> float:
    """How many other rows would equal a given one if the columns were independent."""
    twins = float(len(values))
    for column in values.T:
        counts = np.unique_counts(column).counts
        twins *= float((counts * (counts - 1)).sum()) / (len(column) * (len(column) - 1))
        if twins < 1e-9:
            break
    return twins


def _near_twins(rows: Floats, labels: Ints) -> _NearTwins:
    random = np.random.default_rng(0)
    columns = [pd.factorize(column)[0] for column in rows.T[:_COMPARED_COLUMNS]]
    terms = [random.integers(2**55, size=codes.max() + 1)[codes] for codes in columns]
    hashes = np.sum(terms, axis=0)
    equal, equal_in_class = _frequencies(hashes), _frequencies(2 * hashes + labels)
    near, in_class, odds = np.zeros(len(rows)), np.zeros(len(rows)), np.full(len(rows), 1e-9)
    for codes, term in zip(columns, terms, strict=True):
        near += _frequencies(hashes - term) - equal
        in_class += _frequencies(2 * (hashes - term) + labels) - equal_in_class
        odds += len(rows) / _frequencies(codes) - 1
    return _NearTwins(-np.expm1(-near / odds), (near - in_class) / np.maximum(near, 1))


def _cleaning(codes: Ints, labels: Ints, near: _NearTwins) -> str | None:
    """SMOTEENN and its relatives delete the rows whose nearest neighbours have the other class."""
    repeats = pd.Series(codes).duplicated().to_numpy()
    conflicts = len(np.unique(2 * codes + labels)) - len(np.unique(codes))
    patterns = np.flatnonzero(repeats)[np.unique(codes[repeats], return_index=True)[1]]
    # A pattern of many rows would have a conflict if any one of them differed.
    others = np.bincount(codes)[codes[patterns]] - 1
    expected = (1 - (1 - near.disagreement[patterns]) ** others).sum()
    if repeats.mean() <= _PADDED_SHARE or expected < 10 or conflicts > expected / 10:
        return None
    return (
        f"{repeats.sum():,} of its {len(codes):,} rows are duplicates, and equal rows hardly ever "
        "differ in outcome though nearly equal ones often do, as after SMOTEENN"
    )


def _frequencies(keys: Ints) -> Ints:
    codes = pd.factorize(keys)[0]
    return np.bincount(codes)[codes]
