"""A pipeline that is one logistic regression, written out in the user's own units."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from pcos_automl.components.preparer import source_columns
from pcos_automl.components.scalers import IQRClipper
from pcos_automl.data.schema import Column
from pcos_automl.measures.arrays import Floats
from pcos_automl.model.fitted import Model

HEADERS = ("Column", "Value", "Coefficient", "If missing", "Clip at least", "Clip at most")


@dataclass(frozen=True)
class Term:
    """One column's part in the log odds.

    Attributes
    ----------
    coefficients
        One for each unit of a measurement; else one for each label, of which the first is 0.
    fill
        What a missing cell counts as: a value, or the index of a label.
    """

    column: Column
    coefficients: tuple[float, ...]
    fill: float
    low: float
    high: float


@dataclass(frozen=True)
class Equation:
    """All that a prediction needs. Scaling and calibration are folded into the coefficients."""

    intercept: float
    terms: tuple[Term, ...]
    threshold: float

    def instructions(self) -> list[str]:
        derived = [
            f"A missing {column.name} is first computed, if it can be, as "
            f"{_number(ratio.factor)} * {ratio.numerator.name} / {ratio.denominator.name}"
            f"{f' ^ {ratio.power}' if ratio.power != 1 else ''}."
            for column in (term.column for term in self.terms)
            if (ratio := column.ratio)
        ]
        return [
            f"Start from the intercept, {_number(self.intercept)}. For each measurement, fill it "
            "if it is missing, clip it to its bounds, and add it times its coefficient. For each "
            "other column, add the coefficient of the patient's value; an unlisted value counts "
            "as missing.",
            "The risk is 1 / (1 + exp(-sum)), and it is positive at or above the threshold, "
            f"{_number(self.threshold)}.",
            *derived,
            "The coefficients are penalised and calibrated for prediction. They are no estimates "
            "of effects, and have no confidence intervals.",
        ]

    def rows(self) -> Iterator[tuple[str, ...]]:
        """The table under `HEADERS`."""
        for term in self.terms:
            name, labels = term.column.name, term.column.labels
            if not labels:
                numbers = (*term.coefficients, term.fill, term.low, term.high)
                yield (name, "per unit", *map(_number, numbers))
                continue
            for label, coefficient in zip(labels, term.coefficients, strict=True):
                yield name, label, _number(coefficient), labels[int(term.fill)], "", ""


def _number(value: float) -> str:
    return f"{value + 0.0:.9g}" if np.isfinite(value) else ""


def equation(model: Model) -> Equation | None:
    """The model's equation, or None if it is not linear in the user's columns."""
    steps, schema = model.classifier.pipeline_.named_steps, model.manifest.schema
    preparer, combiner, learners = steps["prepare"], steps["combine"], steps["learners"].models_
    if schema.imaging or combiner.models_ or list(map(type, learners)) != [LogisticRegression]:
        return None
    measured, width = preparer.measured_, len(schema.columns)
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
    weights: Floats = combiner.slope_ * learners[0].coef_[0]
    intercept = combiner.intercept_ + combiner.slope_ * learners[0].intercept_[0]
    if "project" in steps:
        weights = weights @ steps["project"].components_
        intercept -= weights @ steps["project"].mean_
    source = source_columns(preparer.levels)
    intercept += weights @ shift[source]
    by_column = np.split(weights * scale[source], np.flatnonzero(np.diff(source)) + 1)
    terms = []
    for at, (column, own) in enumerate(zip(schema.columns, by_column, strict=True)):
        if column.levels == 2:
            own = np.append(0.0, own)
        elif column.levels:
            intercept, own = intercept + own[0], own - own[0]
        terms.append(Term(column, tuple(own.tolist()), fill[at], low[at], high[at]))
    return Equation(float(intercept), tuple(terms), model.manifest.threshold)
