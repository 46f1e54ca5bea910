"""Performance on rows that the search never saw."""

from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.report.document import Gallery, Heading, Paragraph, Part, Row, Tabulation
from pcos_automl.report.learning_curve import learning_curve, learning_parts
from pcos_automl.report.performance_charts import performance_charts
from pcos_automl.report.subgroups import subgroup_tabulations, subgroups
from pcos_automl.report.subject import COMPARATOR, SELECTED, Subject
from pcos_automl.report.thresholds import threshold_table
from pcos_automl.search.estimate import Estimate


def performance(subject: Subject) -> list[Part]:
    study, found = subject.study, subject.held_out
    if not study.estimate or not found:
        return []
    parts: list[Part] = [
        Paragraph(
            "Each row was predicted by a model whose search, fit and threshold never saw it."
        ),
        Gallery(performance_charts(found)),
        _measures(study.estimate),
        threshold_table(found, subject.model.manifest.threshold),
    ]
    ours, groups = study.store.predictions()[0], study.dataset.groups
    if by := {typed.column.title: subgroups(typed, ours, groups) for typed in subject.by}:
        parts += [Heading("Subgroups"), *subgroup_tabulations(by)]
    return [*parts, Heading("Would more patients help?"), *learning_parts(learning_curve(study))]


def _measures(estimate: Estimate) -> Tabulation:
    rows = [
        Row([METRICS[name].title, figure, estimate.baseline[name], estimate.difference[name]])
        for name, figure in estimate.metrics.items()
    ]
    headers = ["Measure", SELECTED, COMPARATOR, "Difference"]
    note = "Brackets hold 95% intervals. The difference is paired by patient."
    return Tabulation("performance", "Performance on held-out rows", headers, rows, note, 3)
