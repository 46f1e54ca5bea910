"""The equation of a fitted pipeline, read from its steps and checked against its risks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from pcos_automl.components.preparer import Preparer, source_columns
from pcos_automl.components.registry import LEARNERS
from pcos_automl.components.scalers import IQRClipper
from pcos_automl.data.schema import Column
from pcos_automl.measures.arrays import Floats
from pcos_automl.measures.outcome.calibration import expit
from pcos_automl.model.equation import Equation, Term
from pcos_automl.model.fitted import Model
from pcos_automl.pipeline.classifier import RecipeClassifier

# The work of describing a model grows with the square of its columns.
MOST_TERMS = 1000
_NEGLIGIBLE = 1e-12
_CHECKED_PATIENTS, _TOLERANCE = 50, 1e-8


def equation(model: Model) -> Equation | None:
    """The model's equation, or None if its log odds are no sum of one term for each column."""
    if model.manifest.schema.imaging:
        return None
    return classifier_equation(model.classifier, model.manifest.schema.columns)


def classifier_equation(classifier: RecipeClassifier, columns: Sequence[Column]) -> Equation | None:
    """The equation of a fitted classifier, whose chosen columns these are.

    The knots are read from the fitted steps, and the slopes from the pipeline's own scores. The
    result is then checked against the pipeline's risks.
    """
    pipeline = classifier.pipeline_
    panel, combiner = pipeline["learners"], pipeline["combine"]
    additive = [LEARNERS[learner.name].additive for learner in panel.learners]
    if combiner.models_ or additive != [True] or len(columns) > MOST_TERMS:
        return None
    scaling = _scaling(pipeline["prepare"])
    bends_components = "project" in pipeline.named_steps and hasattr(panel.models_[0], "knots_")
    if scaling is None or bends_components:
        return None
    knots = _knots(panel.models_[0], scaling, columns)
    medians = [column.spread.median if column.spread else np.nan for column in columns]
    typical = np.where(pipeline["prepare"].measured_ & np.isfinite(medians), medians, scaling.fill)
    # An infinite knot is probed about as far beyond the others as the column is wide.
    widths = [column.spread.high - column.spread.low if column.spread else 0 for column in columns]
    units = np.maximum(widths, 1 / scaling.scale)
    probes = [
        np.nan_to_num(own, neginf=min(own[1], centre) - unit, posinf=max(own[-2], centre) + unit)
        for own, centre, unit in zip(knots, typical, units, strict=True)
    ]
    sizes = [len(own) for own in probes]
    patients = np.tile(typical, (1 + sum(sizes), 1))
    patients[np.arange(sum(sizes)), np.repeat(np.arange(len(sizes)), sizes)] = np.hstack(probes)
    log_odds = combiner.intercept_ + combiner.slope_ * pipeline[:-1].transform(patients)[:, 0]
    *at_probes, baseline = np.split(log_odds, np.cumsum(sizes))
    terms = tuple(
        Term(column, knots[at], np.diff(own) / np.diff(probes[at]), typical[at], scaling.fill[at])
        for at, (column, own) in enumerate(zip(columns, at_probes, strict=True))
    )
    calibration = (combiner.intercept_, combiner.slope_)
    found = Equation(float(baseline[0]), terms, classifier.threshold_, calibration)
    made_up = _made_up_patients(columns, probes)
    errors = expit(found.log_odds(made_up)) - pipeline.predict_proba(made_up)[:, 1]
    return found if np.abs(errors).max() < _TOLERANCE else None


@dataclass(frozen=True, eq=False)
class _Scaling:
    """For each column: a cell is filled, clipped, and becomes `shift + scale * value`."""

    fill: Floats
    low: Floats
    high: Floats
    shift: Floats
    scale: Floats


def _scaling(preparer: Preparer) -> _Scaling | None:
    measured, width = preparer.measured_, len(preparer.levels)
    fill, shift, scale = np.zeros(width), np.zeros(width), np.ones(width)
    low, high = np.full(width, -np.inf), np.full(width, np.inf)
    fill[~measured] = preparer.modes_
    for step in preparer.steps_:
        if isinstance(step, SimpleImputer):
            fill[measured] = step.statistics_
        elif isinstance(step, IQRClipper):
            low[measured], high[measured] = step.low_, step.high_
        elif isinstance(step, StandardScaler):
            scale[measured], shift[measured] = 1 / step.scale_, -step.mean_ / step.scale_
        elif isinstance(step, MinMaxScaler):
            scale[measured], shift[measured] = step.scale_, step.min_
        else:
            return None
    return _Scaling(fill, low, high, shift, scale)


def _knots(learner: Any, scaling: _Scaling, columns: Sequence[Column]) -> list[Floats]:
    """Where each column's curve bends, in the user's units."""
    levels = [column.levels for column in columns]
    prepared = np.searchsorted(source_columns(levels), range(len(columns)))
    found: list[Floats] = []
    for at, column in enumerate(columns):
        bounds = np.array([scaling.low[at], scaling.high[at]])
        if column.levels:
            found.append(np.arange(column.levels, dtype=float))
        elif hasattr(learner, "knots_"):
            bends = (learner.knots_[prepared[at]] - scaling.shift[at]) / scaling.scale[at]
            inside = np.unique(np.clip(bends, *bounds))
            # Knots that differ only by rounding would give a slope of noise.
            inside = inside[np.diff(inside, prepend=-np.inf) > _NEGLIGIBLE * np.ptp(inside)]
            found.append(inside if len(inside) > 1 else bounds)
        else:
            found.append(bounds)
    return found


def _made_up_patients(columns: Sequence[Column], probes: Sequence[Floats]) -> Floats:
    """Rows with values between the knots and beyond them, and with empty cells."""
    rng, count = np.random.default_rng(0), _CHECKED_PATIENTS
    cells = [
        rng.choice(own, count)
        if column.levels
        else own[0] + np.ptp(own) * rng.uniform(-0.2, 1.2, count)
        for column, own in zip(columns, probes, strict=True)
    ]
    return np.where(rng.random((count, len(columns))) < 0.1, np.nan, np.column_stack(cells))
