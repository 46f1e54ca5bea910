"""Performance on rows that the search never saw."""

from dataclasses import replace

import numpy as np

from pcos_automl.report.document import Gallery, Heading, Paragraph, Part
from pcos_automl.report.learning_curve import learning_curve, learning_parts
from pcos_automl.report.performance import marker_table, measures_table
from pcos_automl.report.performance_charts import performance_charts
from pcos_automl.report.subgroups import subgroup_tabulations, subgroups
from pcos_automl.report.subject import SELECTED, Results, Subject
from pcos_automl.report.thresholds import threshold_table
from pcos_automl.study.hold_out import held_predictions, held_rows


def performance(subject: Subject) -> list[Part]:
    study, found = subject.study, subject.held_out
    if not (estimate := study.estimate) or not found:
        return []
    columns = {
        SELECTED: estimate.metrics,
        estimate.comparator_title.capitalize(): estimate.baseline,
    }
    parts: list[Part] = [
        Paragraph(
            "Each row was predicted by a model whose search, fit and threshold never saw it. "
            f"The estimate comes from {estimate.design()}."
        ),
        Gallery(performance_charts(found)),
        measures_table(
            "performance",
            "Performance on held-out rows",
            columns | {"Difference": estimate.difference},
            "The difference is the selected model's figure less the comparator's.",
        ),
    ]
    if study.marker:
        parts.append(marker_table("marker", study.marker))
    parts.append(threshold_table(found, subject.model.manifest.threshold))
    ours, groups = study.store.predictions()[0], study.dataset.groups
    if by := {typed.column.title: subgroups(typed, ours, groups) for typed in subject.by}:
        parts += [Heading("Subgroups"), *subgroup_tabulations(by)]
    return [*parts, Heading("Would more patients help?"), *learning_parts(learning_curve(study))]


def hold_out(subject: Subject) -> list[Part]:
    study, score = subject.study, subject.study.hold_out
    if not score:
        return []
    columns = {"Hold-out": score.metrics}
    if study.estimate:
        columns["Estimate"] = study.estimate.metrics
    parts: list[Part] = [
        Paragraph(f"{score.describe()} These rows had no part in the search or the fit."),
        measures_table("hold_out", "Performance on the hold-out", columns),
    ]
    if score.marker:
        parts.append(marker_table("hold_out_marker", score.marker))
    models = {SELECTED: held_predictions(study.store)}
    found = Results.of(models, held_rows(study.store).groups, score.metrics)
    if len(np.unique(found.ours.labels)) == 2:
        charts = [
            replace(chart, name=f"hold_out_{chart.name}", title=f"{chart.title}, on the hold-out")
            for chart in performance_charts(found)
            if chart.name in ("roc", "calibration")
        ]
        parts.append(Gallery(charts))
    return parts
