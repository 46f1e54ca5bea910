"""What the checks of a file found, with nothing that points at one patient."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from pcos_automl.data.dataset import TABLE, Dataset, Finding
from pcos_automl.data.wording import named, quoted
from pcos_automl.report.prose import without_advice

# For the findings whose messages may quote a cell, a row or a file's name.
_SUMMARIES = {
    "wild_values": "Values far outside the usual range, which may be codes or typing errors",
    "stray_text": "Cells that are no number, read as missing",
    "unseen_category": "Values that training never had, read as missing",
    "infinite": "Infinite values, read as missing",
    "notation": "Cells in a notation, such as a limit or a range, that was read as a number",
    "sheets": "The workbook has several sheets",
    "hidden_rows": "The sheet has hidden rows, which were read like the others",
    "partly_numeric": "Columns that are only partly numeric",
    "near_copies": "Some different patients share many exact values",
    "rows_left_out": "Rows were left out, because their outcome is empty or of neither class",
    "layout": "Some lines of the file were not read as patients",
    "short_rows": "Some rows have fewer cells than the header",
    "conflicting_labels": "Copies of some scans are in both classes",
    "stray_files": "Files that are no images were skipped",
    "unreadable_images": "Images that cannot be read were left out",
}
# These list the rows that a caveat is about.
_ONLY_ADVICE = ("trained_rows", "recalibrated_rows")
# Format 1 did not mark its findings. These kinds held only column names and counts.
_SHAREABLE_IN_FORMAT_1 = {
    *("alike_rows", "copies_across_split", "duplicates", "encoding", "image_copies", "sheets"),
    *("informative_missing", "large_group", "named_after_target", "not_recomputed", "recomputed"),
    *("possible_groups", "repeated_patients", "strong_column", "suspicious_code", "weak_shortcut"),
}


def marked_findings(dataset: Dataset) -> Iterator[Finding]:
    """The findings of a format 1 study, each with the column that its message begins with."""
    names = [*dataset.blocks[TABLE].names, *(column.name for column in dataset.dropped)]
    for finding in dataset.findings:
        about = (name for name in names if finding.message.startswith(quoted(name)))
        shareable = finding.shareable or finding.kind in _SHAREABLE_IN_FORMAT_1
        yield replace(finding, column=finding.column or next(about, None), shareable=shareable)


def shareable_findings(findings: Iterable[Finding]) -> list[str]:
    """A line for each finding but the caveats. Those that quote a cell are summed up by kind."""
    lines = []
    columns: dict[str, list[str]] = defaultdict(list)
    for finding in findings:
        if finding.caveat or finding.kind in _ONLY_ADVICE:
            continue
        if finding.shareable:
            lines.append(without_advice(finding.message))
        else:
            columns[finding.kind] += filter(None, [finding.column])
    for kind, own in columns.items():
        summary = _SUMMARIES.get(kind, kind.replace("_", " ").capitalize())
        lines.append(f"{summary}: {named(dict.fromkeys(own), 20)}." if own else f"{summary}.")
    return lines
