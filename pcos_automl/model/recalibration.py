"""Move a model to another population, or give it another threshold, without fitting it again."""

import copy
from dataclasses import replace

import numpy as np

from pcos_automl.components.registry import Step
from pcos_automl.errors import DataError, ModelError
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.folds import FOLDS, assign_folds
from pcos_automl.measures.intervals import performance
from pcos_automl.measures.outcome.calibration import expit, logistic_line, logit, platt_line
from pcos_automl.measures.outcome.decision import (
    FEWEST_CASES,
    SensitivityTable,
    choose_threshold,
    require_cases,
)
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.model.fitted import Model
from pcos_automl.model.manifest import FORMAT, Recalibration, ThresholdRule
from pcos_automl.model.validation import reversal_advice

# Patients of the rarer outcome. With fewer, the estimate is noisier than what it would mend.
FEWEST_FOR_INTERCEPT, FEWEST_FOR_SLOPE = 10, 50


def to_prevalence(
    model: Model,
    prevalence: float | None,
    sensitivity: float | None = None,
    threshold: float | None = None,
) -> Model:
    """The model for a population with this prevalence, or with its risks as they are for None.

    By Bayes' rule, another prevalence adds one constant to every patient's log odds.
    """
    manifest, shift = model.manifest, 0.0
    if prevalence is not None:
        shift = float(np.diff(logit(np.array([manifest.prevalence, prevalence])))[0])
    table = _moved_table(manifest.sensitivity_table, shift, 1.0)
    rule, cut = _standing_threshold(model, shift, 1.0, threshold)
    if sensitivity is not None:
        if table is None:
            raise ModelError(
                "This model stores no thresholds for other sensitivities, as none from an earlier "
                "release does. Give labelled rows that it was not trained on, or export it again."
            )
        rule, cut = "sensitivity", table.threshold(sensitivity)
    change = Recalibration(
        "none" if prevalence is None else "prevalence",
        shift,
        1.0,
        rule,
        sensitivity,
        manifest.prevalence if prevalence is None else prevalence,
    )
    return _changed(model, change, cut, table)


def to_cohort(
    model: Model,
    predictions: Predictions,
    groups: Ints,
    sensitivity: float | None = None,
    threshold: float | None = None,
) -> Model:
    """The model recalibrated on its own risks for labelled rows that it was not trained on."""
    labels, scores = predictions.labels, logit(predictions.risks)
    controls, cases = (len(np.unique(groups[labels == label])) for label in (0, 1))
    if min(controls, cases) < FEWEST_FOR_INTERCEPT:
        raise DataError(
            f"Recalibrating needs {FEWEST_FOR_INTERCEPT} patients with the outcome and as many "
            f"without, and there are {cases} and {controls}. Add rows, or leave out DATA and give "
            "--prevalence, --sensitivity or --threshold."
        )
    require_cases(sensitivity, cases)
    with_slope = min(controls, cases) >= FEWEST_FOR_SLOPE

    def fit(rows: Ints) -> tuple[float, float, ThresholdRule, float]:
        intercept, slope = _line(scores[rows], labels[rows], with_slope)
        if sensitivity is None:
            return intercept, slope, *_standing_threshold(model, intercept, slope, threshold)
        own = expit(intercept + slope * scores[rows])
        return intercept, slope, "sensitivity", choose_threshold(own, labels[rows], sensitivity)

    folds = assign_folds(labels, groups, FOLDS, model.manifest.origin.seed)
    risks, decisions = np.empty(len(labels)), np.empty(len(labels), dtype=bool)
    for fold in range(FOLDS):
        intercept, slope, _, cut = fit(np.flatnonzero(folds != fold))
        risks[folds == fold] = expit(intercept + slope * scores[folds == fold])
        decisions[folds == fold] = risks[folds == fold] >= cut
    figures = performance(Predictions(labels, risks, decisions, folds), groups)
    if advice := reversal_advice(model, figures["roc_auc"]):
        raise DataError(advice)
    intercept, slope, rule, cut = fit(np.arange(len(labels)))
    table = _moved_table(model.manifest.sensitivity_table, intercept, slope)
    if cases >= FEWEST_CASES:
        table = SensitivityTable.of(expit(intercept + slope * scores), labels, groups)
    change = Recalibration(
        "intercept and slope" if with_slope else "intercept",
        intercept,
        slope,
        rule,
        sensitivity,
        prevalence=float(labels.mean()),
        rows=len(labels),
        positives=int(labels.sum()),
        performance=figures,
    )
    return _changed(model, change, cut, table)


def _line(scores: Floats, labels: Ints, with_slope: bool) -> tuple[float, float]:
    if with_slope:
        return platt_line(scores, labels)
    return float(logistic_line(scores, labels, np.ones((1, len(labels))), 1.0)[0][0]), 1.0


def _moved(risk: float, intercept: float, slope: float) -> float:
    return float(expit(intercept + slope * logit(np.array(risk))))


def _moved_table(
    table: SensitivityTable | None, intercept: float, slope: float
) -> SensitivityTable | None:
    if table is None:
        return None
    return replace(table, thresholds=tuple(_moved(t, intercept, slope) for t in table.thresholds))


def _standing_threshold(
    model: Model, intercept: float, slope: float, asked: float | None
) -> tuple[ThresholdRule, float]:
    """A threshold that somebody chose as a risk stays that risk. Another moves with the risks."""
    if asked is not None:
        return "fixed", asked
    if model.manifest.recipe.threshold.name == "fixed":
        return "fixed", model.manifest.threshold
    return "kept", _moved(model.manifest.threshold, intercept, slope)


def _changed(
    model: Model, change: Recalibration, threshold: float, table: SensitivityTable | None
) -> Model:
    manifest = model.manifest
    rules = {
        "kept": manifest.recipe.threshold,
        "sensitivity": Step("sensitivity", {"at_least": change.sensitivity}),
        "fixed": Step("fixed", {"risk": threshold}),
    }
    # Without the step that embeds images, which loading adds.
    pipeline = copy.deepcopy(model.pipeline[-2:])
    averaging = pipeline["model"]
    classifier, combiner = averaging.classifier_, averaging.classifier_.pipeline_["combine"]
    combiner.intercept_ = change.intercept + change.slope * combiner.intercept_
    combiner.slope_ = change.slope * combiner.slope_
    combiner.threshold_ = classifier.threshold_ = threshold
    averaging.mixture_ = averaging.mixture_.at_prevalence(change.prevalence)
    manifest = replace(
        manifest,
        recipe=replace(manifest.recipe, threshold=rules[change.rule]),
        threshold=threshold,
        sensitivity_table=table,
        recalibrations=(*manifest.recalibrations, change),
        format=FORMAT,
    )
    return Model(replace(manifest, probe=Model(manifest, pipeline).probe()), pipeline)
