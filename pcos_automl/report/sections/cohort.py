"""The cohort, and what the checks of its data found."""

from pcos_automl.data.dataset import TABLE
from pcos_automl.data.wording import listed
from pcos_automl.report.cohort import MOST_COLUMNS, cohort_table, missing_data
from pcos_automl.report.document import Heading, Items, Paragraph, Part
from pcos_automl.report.findings import marked_findings, shareable_findings
from pcos_automl.report.subject import Subject

# The reader of a report knows no options.
_REASONS = {"--drop": "by the analyst's choice"}


def cohort(subject: Subject) -> list[Part]:
    dataset, parts = subject.study.dataset, list[Part]()
    if dataset.blocks[TABLE].columns:
        parts += [cohort_table(dataset, subject.model.features), Paragraph(missing_data(dataset))]
    findings = marked_findings(dataset) if subject.study.is_format_1 else dataset.findings
    lines = shareable_findings(findings)
    if dropped := dataset.dropped:
        reasons = (f"{c.name} ({_REASONS.get(c.reason, c.reason)})" for c in dropped)
        lines.append(f"Columns left out: {listed(reasons, len(dropped), MOST_COLUMNS)}.")
    if lines:
        parts += [Heading("What the checks of the data found"), Items(lines)]
    return parts
