"""The first screen: the cohort, the model, what it needs, and how well it does."""

from pcos_automl.data.schema import Column
from pcos_automl.data.wording import counted
from pcos_automl.report import performance
from pcos_automl.report.document import Cell, Heading, Items, Paragraph, Part, Row, Tabulation
from pcos_automl.report.predictors import feature_names
from pcos_automl.report.prose import joined, outcome, percent
from pcos_automl.report.selected import SelectedPipeline
from pcos_automl.report.subject import Subject

_MOST_LISTED, _MOST_VALUES = 50, 6


def summary(subject: Subject) -> list[Part]:
    dataset, manifest = subject.study.dataset, subject.model.manifest
    labels, besides = dataset.labels, ""
    if subject.study.header.held_out:
        besides = ", without the hold-out,"
    return [
        Paragraph(
            f"The cohort{besides} has {dataset.size}. In {labels.sum():,} ({labels.mean():.0%}), "
            f"{outcome(manifest.schema)}; this report calls those positive. The model gives a "
            f"patient's risk of being positive, and a risk of {percent(manifest.threshold)} or "
            "more is predicted positive."
        ),
        Heading("Performance to expect on new patients"),
        *_performance(subject),
        Heading("The selected model, and what it needs"),
        *_model(subject),
    ]


def _performance(subject: Subject) -> list[Part]:
    study, lines = subject.study, []
    parts: list[Part] = [Paragraph("This study has no estimate of performance.", "caveat")]
    if estimate := study.estimate:
        parts = performance.headline(estimate.metrics)
        lines += [
            performance.in_a_hundred(estimate.metrics),
            estimate.verdict(study.settings.metric),
            estimate.sample_verdict(),
        ]
    lines += [test.describe() for test in (study.marker, study.hold_out) if test]
    # A drift that was found stands among the caveats.
    if study.drift and not study.drift.found:
        lines.append(study.drift.describe())
    if study.criteria_note:
        lines.append(study.criteria_note)
    return [*parts, Items(lines)] if lines else parts


def _model(subject: Subject) -> list[Part]:
    study, schema = subject.study, subject.model.manifest.schema
    names, needs = feature_names(schema), ["an image"] if schema.imaging else []
    if names:
        candidates = counted(len(feature_names(study.dataset.schema)), "candidate column")
        needs.append(f"{len(names):,} of the {candidates}")
    trial, estimate = subject.trial, study.estimate
    price = "" if trial.price is None else f", at a price of {trial.price:g}"
    parts: list[Part] = [
        Paragraph(
            f"The search tried {counted(len(study.trials), 'pipeline')}. The selected model is "
            f"{SelectedPipeline(subject).learners()}. It needs {joined(needs)}{price}."
        )
    ]
    if names:
        parts.append(_predictors(subject))
    if estimate:
        parts.append(Paragraph(estimate.agreement_verdict()))
    if trial.stability and trial.recipe.selects:
        optimised = (
            f"The stability that the search optimised is {trial.stability_score:.2f}. That is a "
            "search score: it helped to choose the list, so it is no estimate for it."
        )
        parts.append(Paragraph(optimised, "quiet"))
    return parts


def _predictors(subject: Subject) -> Tabulation:
    record, estimate = subject.model.manifest.schema.record, subject.study.estimate
    headers, rows = ["Predictor", "Unit or values"], []
    if estimate:
        headers.append("Outer models that use it")
    for column in record[:_MOST_LISTED]:
        cells: list[Cell] = [column.title, _values(column)]
        if estimate:
            cells.append(f"{estimate.times_chosen(column.feature)} of {len(estimate.outer_trials)}")
        rows.append(Row(cells))
    more = len(record) - _MOST_LISTED
    return Tabulation("predictors", "", headers, rows, f"And {more:,} more." if more > 0 else "")


def _values(column: Column) -> str:
    if len(allowed := column.allowed) > _MOST_VALUES or column.kind == "category":
        return f"{len(allowed):,} categories"  # A rare label could name a patient.
    said = [", ".join(level.shown for level in allowed) or column.measured_in or "a number"]
    if column.sources:
        said.append(f"or computed from {joined(column.sources)}")
    return ", ".join(said)
