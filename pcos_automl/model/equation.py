"""An additive model in the user's own units: the one description behind every calculator."""

from collections.abc import Iterator, Sequence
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
from pcos_automl.model.fitted import Model
from pcos_automl.pipeline.classifier import RecipeClassifier

HEADERS = ("Column", "Value", "Coefficient", "Clip at least", "Clip at most")
# The work of describing a model grows with the square of its columns.
MOST_TERMS = 1000
_NEGLIGIBLE = 1e-12
_CHECKED_PATIENTS, _TOLERANCE = 50, 1e-8


@dataclass(frozen=True, eq=False)
class Term:
    """One column's part in the log odds: straight between knots, and flat beyond the outer ones.

    Attributes
    ----------
    knots
        Rising values. The outer ones may be infinite. A column with labels has one at each code.
    slopes
        The rise in log odds for each unit, between each knot and the next.
    typical
        The median or the commonest code, where the term is 0.
    fill
        What the fitted pipeline puts in an empty cell.
    """

    column: Column
    knots: Floats
    slopes: Floats
    typical: float
    fill: float

    @property
    def allowed(self) -> Floats:
        """The only values that the column takes; none for a measurement."""
        return np.array([level.value for level in self.column.allowed])

    @property
    def is_line(self) -> bool:
        """Whether one coefficient says it all."""
        return len(self.slopes) == 1 and not self.column.allowed

    def pieces(self, values: Floats) -> Floats:
        """How far each value lies from the typical one, within each stretch between knots."""
        low, high = self.knots[:-1], self.knots[1:]
        filled = np.where(np.isnan(values), self.fill, values)
        return np.asarray(np.clip(filled[:, None], low, high) - np.clip(self.typical, low, high))

    def log_odds(self, values: Floats | Sequence[float]) -> Floats:
        return self.pieces(np.asarray(values, dtype=float)) @ self.slopes


@dataclass(frozen=True, eq=False)
class Equation:
    """Log odds as the typical patient's, `baseline`, plus a term for each column.

    Scaling and calibration are folded in. `calibration` repeats the intercept and slope that turn
    the learner's score into these log odds, for what is stored on the scale of that score.
    """

    baseline: float
    terms: tuple[Term, ...]
    threshold: float
    calibration: tuple[float, float]

    def pieces(self, values: Floats) -> Floats:
        """Every term's pieces side by side. The log odds are linear in them."""
        return np.hstack([term.pieces(x) for term, x in zip(self.terms, values.T, strict=True)])

    def log_odds(self, values: Floats) -> Floats:
        slopes = np.concatenate([term.slopes for term in self.terms])
        return self.baseline + self.pieces(values) @ slopes

    @property
    def intercept(self) -> float:
        """What the coefficients of `rows` are added to."""
        total = self.baseline
        for term in self.terms:
            if term.is_line:
                total -= np.clip(term.typical, *term.knots) * term.slopes[0]
            elif term.column.allowed:
                total += term.log_odds(term.allowed)[0]
        return float(total)

    def instructions(self) -> list[str]:
        derived = [
            f"A missing {column.name} is first computed, if it can be, as "
            f"{_number(ratio.factor)} * {ratio.numerator.name} / {ratio.denominator.name}"
            f"{f' ^ {ratio.power}' if ratio.power != 1 else ''}."
            for column in (term.column for term in self.terms)
            if (ratio := column.ratio)
        ]
        steps = [f"Start from the intercept, {_number(self.intercept)}."]
        if any(term.is_line for term in self.terms):
            steps.append(
                'For a measurement "per unit", clip the value to its bounds, and add it times the '
                "coefficient."
            )
        if any(not term.is_line and not term.column.allowed for term in self.terms):
            steps.append(
                'For a measurement with coefficients "at" several values, add the one that lies on '
                "the straight line between the two around the patient's; beyond the ends, the "
                "end's."
            )
        if any(term.column.allowed for term in self.terms):
            steps.append("For a coded column, add the coefficient of the patient's value.")
        return [
            " ".join(steps),
            "The risk is 1 / (1 + exp(-sum)), and it is positive at or above the threshold, "
            f"{_number(self.threshold)}.",
            *derived,
            "The equation needs every value. For a patient with a missing or impossible one, use "
            "the exported model or its calculator, which allow for what is unknown.",
            "The coefficients are penalised and calibrated for prediction. They are no estimates "
            "of effects, and have no confidence intervals.",
        ]

    def rows(self) -> Iterator[tuple[str, ...]]:
        """The table under `HEADERS`."""
        for term in self.terms:
            name = term.column.name
            if term.is_line:
                yield name, "per unit", *map(_number, (*term.slopes, *term.knots))
            elif levels := term.column.allowed:
                log_odds = term.log_odds(term.allowed)
                for level, coefficient in zip(levels, log_odds - log_odds[0], strict=True):
                    yield name, level.shown, _number(coefficient), "", ""
            else:
                for knot, coefficient in zip(term.knots, term.log_odds(term.knots), strict=True):
                    yield name, f"at {_number(knot)}", _number(coefficient), "", ""


def _number(value: float) -> str:
    return f"{value + 0.0:.10g}" if np.isfinite(value) else ""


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
