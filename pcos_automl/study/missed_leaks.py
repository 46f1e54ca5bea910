"""Leaks in a format 1 study that the audit of its release did not know."""

from dataclasses import replace

from pcos_automl.data.audit.groups import connect
from pcos_automl.data.cohort import dataset_from_frame
from pcos_automl.data.dataset import TABLE, Dataset, Finding
from pcos_automl.data.infer.encoding import decode_block
from pcos_automl.data.infer.names import Header
from pcos_automl.data.options import DataOptions
from pcos_automl.data.wording import named

# A few more rows may be joined as look-alikes without any figure moving.
_MERGED_SHARE = 0.05
_MOST_GROUPS_PER_ROW = 0.9


def with_missed_leaks(dataset: Dataset, options: DataOptions) -> Dataset:
    """The stored rows, with a caveat if today's audit finds a leak in them that was missed then."""
    if dataset.scans:  # The scans are not stored, and a record repeats for each of them.
        return dataset
    table = dataset.blocks[TABLE]
    as_stored = DataOptions(
        keep=tuple(name for name in options.keep if Header(table.names).find(name) is not None),
        categorical=tuple(column.name for column in table.columns if column.kind == "category"),
    )
    # The identifier is not stored, but many rows in few groups show that there was one.
    was_identified = dataset.groups.max() < _MOST_GROUPS_PER_ROW * len(dataset.groups)
    known = dataset.groups if was_identified else None
    audited = dataset_from_frame(decode_block(table), dataset.labels, known, as_stored)
    if not (leaks := missed_leaks(dataset, audited)):
        return dataset
    message = (
        f"The release that began this study missed a leak: {leaks}. Its figures are probably too "
        "high. A new study of the same file corrects it."
    )
    caveat = Finding("missed_leak", message, caveat=True, shareable=True)
    return replace(dataset, findings=(caveat, *dataset.findings))


def missed_leaks(stored: Dataset, audited: Dataset) -> str:
    """What today's audit of the same rows has against the stored ones; empty if nothing."""
    leaks = []
    joined = connect([stored.groups, audited.groups], len(stored.groups))
    if joined.max() < (1 - _MERGED_SHARE) * stored.groups.max():
        leaks.append(f"it did not keep related rows in one fold ({audited.size})")
    follow_up = (finding.column for finding in audited.findings if finding.kind == "follow_up")
    barred = {*audited.schema.identifiers, *follow_up}
    if used := [name for name in stored.blocks[TABLE].names if name in barred]:
        leaks.append(f"{named(used)} should not have been among the features")
    said = {finding.kind for finding in stored.findings if finding.caveat}
    stops = dict.fromkeys(f.kind for f in audited.findings if f.blocking and f.kind not in said)
    leaks += [f"the audit now stops at this table ({kind.replace('_', ' ')})" for kind in stops]
    return "; ".join(leaks)
