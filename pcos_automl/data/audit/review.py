"""The whole audit of a table whose columns are typed."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pcos_automl.data.audit.follow_up import is_follow_up
from pcos_automl.data.audit.groups import connect, patient_links, travellers, within_sites
from pcos_automl.data.audit.naming import Naming, find_namings
from pcos_automl.data.audit.patients import SIMILAR_ROWS, Grouping, join_copies
from pcos_automl.data.audit.profiles import Profiles, profiles_of
from pcos_automl.data.dataset import Block, Dropped, Finding
from pcos_automl.data.infer.columns import Requests, Sorted
from pcos_automl.data.infer.encoding import as_matrix
from pcos_automl.data.infer.kinds import Typed
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.table import SHEET, Table
from pcos_automl.data.wording import counted, quoted
from pcos_automl.measures.arrays import Ints


@dataclass(frozen=True, eq=False)
class Review:
    """What the audit looks at.

    Attributes
    ----------
    overrides
        The stops that `--keep` lifted.
    given
        The patient of each row, where the caller knows it.
    """

    table: Table
    labels: Ints
    requests: Requests
    options: DataOptions
    overrides: Collection[str] = ()
    given: Sequence[Ints] = ()


def block_of(columns: Sequence[Typed], rows: int) -> Block:
    values = as_matrix([typed.values for typed in columns], rows)
    return Block(tuple(typed.column for typed in columns), values)


def find_patients(review: Review, columns: Sorted) -> tuple[Sorted, Grouping]:
    """Group the rows, and take out of the columns those that turn out to be identifiers.

    Columns that are no features are compared too, so that `--drop` never changes the folds.
    """
    table, labels = review.table, review.labels
    compared = _compared(review, columns)
    profiles = profiles_of(compared, len(table))
    namings = list(find_namings(table, columns, review.requests, profiles, labels))
    named = _named_patients(review, columns, namings)
    found = {own.position for own in namings if own.is_identifier} - review.requests.keep
    if found - columns.identifiers.keys():
        columns = _with_identifiers(table, columns, found - columns.identifiers.keys())
        compared = _compared(review, columns)
        profiles = profiles_of(compared, len(table))
    overrides = set(review.overrides)
    if review.requests.group is not None or review.options.group_pattern or review.given:
        overrides.add(SIMILAR_ROWS)
    block = block_of(compared, len(table))
    grouping = join_copies(table, block, profiles, labels, named, overrides)
    return columns, replace(grouping, findings=[*grouping.findings, *_empty_rows(profiles)])


def _compared(review: Review, columns: Sorted) -> list[Typed]:
    """The typed columns that describe the patient, in the file's order."""
    positions = {name: at for at, name in enumerate(review.table.names)}
    skipped = {review.requests.site, positions.get(SHEET)}
    placed = [(positions[own.column.feature], own) for own in (*columns.features, *columns.context)]
    return [own for at, own in sorted(placed, key=lambda pair: pair[0]) if at not in skipped]


def _sites(review: Review, columns: Sorted) -> Ints | None:
    if review.requests.site is None:
        return None
    name = review.table.names[review.requests.site]
    return next(own.values for own in columns.context if own.column.name == name).astype(np.int64)


def _named_patients(review: Review, columns: Sorted, namings: Sequence[Naming]) -> Grouping:
    """The patients by the identifiers that headers and options name, and then by the `namings`."""
    table, options, sites = review.table, review.options, _sites(review, columns)
    links, findings = patient_links(table, columns.identifiers, options, sites, review.given)
    groups = connect(links, len(table))
    identified = bool(review.given or options.group_pattern)
    identified |= "patient" in columns.identifiers.values()
    for naming in sorted(namings, key=lambda naming: not naming.is_identifier):
        role = columns.identifiers.get(naming.position)
        # A measurement adds nothing to an identifier but the patients who share it by chance.
        if identified and not naming.is_identifier:
            continue
        codes = naming.codes
        if sites is not None and (options.ids_per_site or role == "index"):
            codes = within_sites(codes, sites)
        joined = connect([groups, codes], len(table))
        name = table.names[naming.position]
        if joined.max() < groups.max():
            findings = [f for f in findings if (f.kind, f.column) != ("possible_groups", name)]
            findings += [naming.finding, *travellers(name, codes, sites)]
        groups, identified = joined, identified or naming.is_identifier
    return Grouping(groups, identified, findings)


def _with_identifiers(table: Table, columns: Sorted, positions: Collection[int]) -> Sorted:
    left = _without(table, columns, {table.names[at]: "identifier" for at in positions})
    every = sorted({*columns.identifiers, *positions})
    return replace(left, identifiers={at: columns.identifiers.get(at, "code") for at in every})


def _without(table: Table, columns: Sorted, reasons: Mapping[str, str]) -> Sorted:
    """The columns less those that `reasons` names."""
    every = {gone.name: gone.reason for gone in columns.dropped} | dict(reasons)
    return replace(
        columns,
        features=[own for own in columns.features if own.column.feature not in reasons],
        context=[own for own in columns.context if own.column.feature not in reasons],
        dropped=[Dropped(name, every[name]) for name in table.names if name in every],
        findings=[finding for finding in columns.findings if finding.column not in reasons],
    )


def _empty_rows(profiles: Profiles) -> Iterator[Finding]:
    measurements = [own.column.spread is not None for own in profiles.columns]
    if measurements.count(True) < 2:
        return
    empty = ~profiles.filled[:, measurements].any(axis=1) & (profiles.filled.mean(axis=1) <= 0.25)
    if count := int(empty.sum()):
        message = (
            f"{counted(count, 'row')} {'holds' if count == 1 else 'hold'} no measurement. Such "
            "rows teach a model nothing; if they are not patients, remove them."
        )
        yield Finding("empty_rows", message, shareable=True)


def without_follow_up(review: Review, columns: Sorted, target: str) -> Sorted:
    """Leave out each time of follow-up that `--keep` does not name."""
    kept = {review.table.names[at] for at in review.requests.keep}
    times = [own for own in columns.features if is_follow_up(own, review.labels, target)]
    findings = []
    for own in times:
        name = own.column.name
        fact = f"{quoted(name)} seems to be the time of follow-up, which is known only afterwards."
        if name in kept:
            message = f"{fact} It was kept by request; if it is, figures are too high."
        else:
            message = (
                f"{fact} It is left out. If it is known in advance, pass --keep {quoted(name)}."
            )
        findings.append(
            Finding("follow_up", message, caveat=name in kept, column=name, shareable=True)
        )
    if gone := [own for own in times if own.column.name not in kept]:
        reasons = {own.column.name: "follow-up time" for own in gone}
        columns = _without(review.table, columns, reasons)
    return replace(columns, context=[*columns.context, *gone], findings=findings + columns.findings)
