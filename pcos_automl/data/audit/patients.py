"""Who a table's rows are of: every sign that rows are one patient's, or were made from hers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from pcos_automl.data.audit.copies import find_duplicates
from pcos_automl.data.audit.groups import connect
from pcos_automl.data.audit.near_copies import find_near_copies
from pcos_automl.data.audit.profiles import Profiles
from pcos_automl.data.audit.resampling import appended_rows, interpolation, one_sided_fractions
from pcos_automl.data.audit.resemblance import find_resemblance
from pcos_automl.data.dataset import Block, Finding
from pcos_automl.data.read.table import Table
from pcos_automl.data.wording import counted
from pcos_automl.measures.arrays import Ints

# What `--keep` takes besides columns.
RESAMPLED, SIMILAR_ROWS = "resampled", "similar-rows"
ROW_OVERRIDES = (RESAMPLED, SIMILAR_ROWS)


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each row's group, whether the groups are identified patients, and what there is to say."""

    groups: Ints
    identified: bool
    findings: Sequence[Finding] = ()


def join_copies(
    table: Table,
    block: Block,
    profiles: Profiles,
    labels: Ints,
    named: Grouping,
    overrides: Collection[str],
) -> Grouping:
    """Add to the `named` patients the rows that are copies or visits by their values alone."""
    duplicates = find_duplicates(
        block.values, profiles.measured_rows, labels, named.groups, identified=named.identified
    )
    groups = connect([named.groups, *duplicates.links], len(table))
    groups, about_copies = find_near_copies(table, block, groups)
    findings = [*named.findings, *duplicates.findings, *about_copies]
    evidence = (
        duplicates.resampling
        or one_sided_fractions(block, labels)
        or interpolation(profiles, labels)
        or appended_rows(profiles, labels)
    )
    if evidence:
        findings.append(_resampled(evidence, kept=RESAMPLED in overrides))
        return Grouping(groups, named.identified, findings)
    resemblance = find_resemblance(profiles, labels, groups)
    if resemblance.is_unresolved:
        findings.append(_similar_rows(kept=not set(ROW_OVERRIDES).isdisjoint(overrides)))
    if np.array_equal(resemblance.groups, groups):
        return Grouping(groups, named.identified, findings)
    message = (
        f"The {len(groups):,} rows fall into {counted(int(resemblance.groups.max()) + 1, 'group')} "
        "that are far closer within than between, as one patient's visits are. Each group stays "
        "in one fold. If a column names the patients, pass it to --group."
    )
    findings.append(Finding("close_rows", message, shareable=True))
    return Grouping(resemblance.groups, False, findings)


def _resampled(evidence: str, *, kept: bool) -> Finding:
    fact = f"The file looks already resampled: {evidence}."
    if kept:
        message = f"{fact} It was searched by request, and figures from it are too high."
        return Finding("resampled", message, caveat=True, shareable=True)
    message = (
        f"{fact} Figures from it would be too high. Use the original rows: the search resamples "
        f"within its training folds. To search this file anyway, pass --keep {RESAMPLED}."
    )
    return Finding("resampled", message, blocking=True, shareable=True)


def _similar_rows(*, kept: bool) -> Finding:
    fact = (
        "Rows share their outcome with their very nearest rows far more often than with the next "
        "nearest, as repeated visits or oversampled rows do, and which rows belong together is "
        "not clear."
    )
    if kept:
        message = f"{fact} Figures are too high unless each group of rows is a different patient."
        return Finding("similar_rows", message, caveat=True, shareable=True)
    message = (
        f"{fact} Figures would be too high. Name the patients with --group COLUMN. If the file is "
        f"already resampled, use the original rows, or pass --keep {RESAMPLED}. If every row is "
        f"another patient, pass --keep {SIMILAR_ROWS}."
    )
    return Finding("similar_rows", message, blocking=True, shareable=True)
