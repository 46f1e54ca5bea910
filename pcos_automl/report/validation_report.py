"""The report of an external validation, which holds no identifier and no patient's row."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from pcos_automl.data.criteria import criteria_note
from pcos_automl.data.dataset import Finding
from pcos_automl.data.output import Writer
from pcos_automl.data.wording import counted
from pcos_automl.measures.arrays import Ints
from pcos_automl.measures.intervals import Interval
from pcos_automl.measures.outcome.marker import MarkerComparison
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.model.manifest import Manifest
from pcos_automl.report import performance
from pcos_automl.report.document import (
    Document,
    Gallery,
    Items,
    Paragraph,
    Part,
    Section,
)
from pcos_automl.report.files import write_document
from pcos_automl.report.findings import shareable_findings
from pcos_automl.report.performance_charts import performance_charts
from pcos_automl.report.predictors import predictors_in_words
from pcos_automl.report.prose import outcome, percent, without_advice
from pcos_automl.report.subgroups import Subgroup, subgroup_tabulations
from pcos_automl.report.subject import Results
from pcos_automl.report.thresholds import threshold_table


def write_validation_report(
    path: Path,
    writer: Writer,
    manifest: Manifest,
    predictions: Predictions,
    groups: Ints,
    metrics: dict[str, Interval],
    *,
    findings: Sequence[Finding] = (),
    subgroups: Mapping[str, Sequence[Subgroup]] | None = None,
    marker: MarkerComparison | None = None,
) -> None:
    """Write, as HTML or for Word, how a model did on labelled rows of the patients `groups`."""
    found = Results.of({"Model": predictions}, groups, metrics)
    columns = {"In this cohort": metrics}
    if manifest.expected:
        columns["Expected"] = manifest.expected
    results: list[Part] = [
        Gallery(performance_charts(found)),
        performance.measures_table("performance", "Performance", columns),
        *([performance.marker_table("marker", marker)] if marker else []),
        threshold_table(found, manifest.threshold),
        *subgroup_tabulations(subgroups or {}),
    ]
    sections = [
        Section("summary", "Summary", _summary(manifest, found, marker)),
        Section("performance", "Performance", results),
    ]
    if noticed := shareable_findings(findings):
        sections.append(Section("checks", "Checks of the data", [Items(noticed)]))
    methods = [Paragraph(_methods(manifest))]
    for change in manifest.recalibrations:
        methods.append(
            Paragraph(" ".join(["The model had been recalibrated.", *change.describe()]))
        )
    sections.append(Section("methods", "Methods", methods))
    caveats = [*manifest.caveats, *(finding.message for finding in findings if finding.caveat)]
    document = Document(
        f"Validation of a model of {manifest.schema.target.name}",
        f"Reported on {date.today().isoformat()}.",
        [without_advice(caveat) for caveat in caveats],
        sections,
    )
    write_document(document, path, writer)


def _summary(manifest: Manifest, found: Results, marker: MarkerComparison | None) -> list[Part]:
    labels, risks, schema = found.ours.labels, found.ours.risks, manifest.schema
    lines = [performance.in_a_hundred(found.metrics), *performance.withheld(found)]
    if marker:
        lines.append(marker.describe())
    if criteria := criteria_note(schema, [column.name for column in schema.columns]):
        lines.append(criteria)
    return [
        Paragraph(
            f"The model gave a risk for {counted(len(labels), 'row')}. In {labels.sum():,} "
            f"({labels.mean():.1%}), {outcome(manifest.schema)}; this report calls those "
            f"positive. The mean predicted risk was {percent(float(risks.mean()))}. The model was "
            f"fitted on {counted(manifest.rows, 'row')}, and its risks assume that "
            f"{manifest.prevalence:.1%} are positive."
        ),
        *performance.headline(found.metrics),
        Items(lines),
    ]


def _methods(manifest: Manifest) -> str:
    return (
        f"The model predicts whether {outcome(manifest.schema)} from "
        f"{predictors_in_words(manifest.schema)}. It was applied as it stood, without refitting, "
        f"and a risk of {manifest.threshold:.3f} or more was predicted positive. The calibration "
        "intercept was fitted with the slope held at 1. The 95% intervals are percentile "
        "intervals from a bootstrap that keeps a patient's rows together; those of the AUC and "
        "of proportions are no narrower than their score intervals."
    )
