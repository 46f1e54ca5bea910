"""Columns that name the patient, found by their values whatever their headers say."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pcos_automl.data.audit.agreement import Agreement, agreement_within
from pcos_automl.data.audit.groups import MOST_VISITS, identifier_codes, identifier_families
from pcos_automl.data.audit.profiles import Profiles
from pcos_automl.data.audit.registers import may_number_patients, says_number, whole_numbers
from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.columns import Requests, Sorted
from pcos_automl.data.infer.kinds import DATES, Typed
from pcos_automl.data.read.table import Table
from pcos_automl.data.wording import counted, quoted
from pcos_automl.measures.arrays import Ints

_FEWEST_PATIENTS = 15
_MOST_ROWS_EACH = 100
# In a wider table, only this many columns at either end are tried: that is where identifiers are.
_END_COLUMNS = 100
_FAMILIES = "names the patient and then the visit"


@dataclass(frozen=True, eq=False)
class Naming:
    """A column that tells the patients apart, and each row's patient; -1 where it is empty.

    It may be no identifier but a measurement taken once, such as a birth weight.
    """

    position: int
    codes: Ints
    is_identifier: bool
    finding: Finding


def find_namings(
    table: Table, columns: Sorted, requests: Requests, profiles: Profiles, labels: Ints
) -> Iterator[Naming]:
    """Every many-valued column whose repeats agree on the other columns far beyond chance."""
    typed = {own.column.name: own for own in (*columns.features, *columns.context)}
    read = {own.column.feature for own in typed.values()}
    untyped = {gone.name: gone.reason for gone in columns.dropped if gone.name not in read}
    for at, name in enumerate(table.names):
        at_an_end = min(at, len(table.names) - 1 - at) < _END_COLUMNS
        if at in (requests.group, requests.site) or not (at_an_end or at in columns.identifiers):
            continue
        known = at in columns.identifiers
        if name in typed:
            codes, is_identifier = _typed_codes(typed[name])
        elif name in untyped:
            codes = identifier_codes(table, at, requests.missing.get(at, ()))
            is_identifier = known or untyped[name] != DATES
        else:
            continue
        for reading, how in _readings(table, at, codes):
            if not _is_many_valued(reading):
                continue
            agreement = agreement_within(reading, profiles, labels, name)
            # Many rows that are somewhat alike may be a hospital's or a village's.
            if _rows_each(reading) > MOST_VISITS and agreement.columns < 0.5:
                continue
            trusted = known and how != _FAMILIES
            if _names_patients(agreement, typed.get(name), trusted, is_identifier):
                yield Naming(at, reading, is_identifier, _finding(name, reading, how))
                break


def _typed_codes(typed: Typed) -> tuple[Ints | None, bool]:
    """A code for each value, and whether the column is an identifier if it names the patients."""
    column = typed.column
    if column.kind == "binary" or (column.kind == "numeric" and column.categories):
        return None, False
    if whole_numbers(typed.values) is None:
        return None, False
    codes, distinct = pd.factorize(typed.values, sort=True)
    if len(distinct) < _FEWEST_PATIENTS:
        return None, False
    if column.kind == "category" or may_number_patients(column.name, distinct):
        return codes, True
    # Among few possible values, two patients too often share one.
    wide = np.ptp(distinct) >= 10 * len(distinct) or says_number(column.name)
    return (codes if wide else None), False


def _readings(table: Table, position: int, codes: Ints | None) -> Iterator[tuple[Ints, str]]:
    """The ways in which the column may name the patient, the widest first, each in words."""
    if codes is None:
        return
    filled = np.flatnonzero(codes >= 0)
    if 0 < len(filled) < 0.9 * len(codes) and len(np.unique(codes[filled])) > 0.9 * len(filled):
        above = pd.Series(codes).where(codes >= 0).ffill()
        yield pd.factorize(above)[0], "is typed on each patient's first row only"
    if families := identifier_families(table, position):
        yield families.codes, _FAMILIES
    yield codes, "names the patient"


def _rows_each(codes: Ints) -> float:
    filled = codes[codes >= 0]
    return float(len(filled) / np.count_nonzero(np.bincount(filled)))


def _is_many_valued(codes: Ints) -> bool:
    sizes = np.bincount(codes[codes >= 0])
    sizes = sizes[sizes > 0]
    if not _FEWEST_PATIENTS <= len(sizes) < sizes.sum():
        return False
    return bool(sizes.mean() <= _MOST_ROWS_EACH and sizes.max() <= len(codes) / 4)


def _names_patients(
    agreement: Agreement, typed: Typed | None, known: bool, is_identifier: bool
) -> bool:
    if known:
        return agreement.is_real
    if typed is None:
        return agreement.is_personal
    # Patients of one diagnosis or one village are somewhat alike too.
    if typed.column.kind == "category":
        return agreement.is_personal and agreement.columns >= 0.6
    return agreement.is_personal or (is_identifier and agreement.outcome >= 0.85)


def _finding(name: str, codes: Ints, how: str) -> Finding:
    patients = len(np.unique(codes[codes >= 0])) + int((codes < 0).sum())
    message = (
        f"{quoted(name)} {how}, to judge by how well her rows agree: {len(codes):,} rows are of "
        f"{counted(patients, 'patient')}. Each patient's rows stay in one fold."
    )
    return Finding("repeated_patients", message, column=name, shareable=True)
