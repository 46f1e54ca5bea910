"""LIME for one patient (Ribeiro, Singh and Guestrin 2016), from the stored background.

Its authors' tabular form redraws every column, and so describes the cohort, whoever the patient
is. This is their form for text and images: a neighbour is the patient with a few predictors
switched to a reference value. The stand-in is linear in the log odds, and passes through the
patient's own risk.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from pcos_automl.explain.predictors import Predictor, predictors_of
from pcos_automl.measures.arrays import Floats, Mask
from pcos_automl.measures.outcome.calibration import expit, logit
from pcos_automl.model.background import Background
from pcos_automl.model.fitted import Model

# The kernel: the weight, in all, of the neighbours that differ in so many predictors.
_NEARNESS = {1: 0.9, 2: 0.08, 3: 0.02}
_DRAWS = 200
LEAST_FIT = 0.8


@dataclass(frozen=True)
class Contrast:
    """The patient's value against a reference, and how much higher the risk is for it."""

    feature: str
    condition: str
    weight: float


@dataclass(frozen=True)
class Surrogate:
    """A linear stand-in for the model near one patient.

    Attributes
    ----------
    intercept
        Its risk with every predictor at its reference.
    rules
        Largest first; none if it fits too badly to be shown.
    fit
        Its weighted R squared on the neighbours' risks.
    """

    intercept: float
    rules: list[Contrast]
    fit: float

    def verdict(self) -> str:
        if self.rules:
            return f"The linear stand-in has an R squared of {self.fit:.2f} near this patient."
        return (
            f"No linear stand-in fits the model near this patient (R squared {self.fit:.2f}, "
            f"where {LEAST_FIT:g} is asked for), so none is shown."
        )


def lime(model: Model, background: Background, patient: Floats) -> Surrogate:
    predictors = predictors_of(model, background)
    reference = background.weights @ background.centres
    for predictor in predictors:
        if predictor.column:
            reference[predictor.positions] = _reference(predictor, patient, background)
    switched, nearness = _neighbours(len(predictors))
    risks = model.risks(_switch(predictors, patient, reference, switched))
    own, design = logit(risks[:1]), switched.astype(float)
    line = LinearRegression(fit_intercept=False).fit(design, logit(risks) - own, nearness)
    fit = float(r2_score(risks, expit(own + line.predict(design)), sample_weight=nearness))
    rules = [
        Contrast(predictor.name, _condition(predictor, patient, reference), float(weight))
        for predictor, weight in zip(predictors, risks[0] - expit(own + line.coef_), strict=True)
    ]
    rules.sort(key=lambda rule: -abs(rule.weight))
    intercept = float(expit(own + line.coef_.sum())[0])
    return Surrogate(intercept, rules if fit >= LEAST_FIT else [], fit)


def _reference(predictor: Predictor, patient: Floats, background: Background) -> float:
    """A measurement's median, or the commonest label or code other than the patient's."""
    assert predictor.column
    at = predictor.positions[0]
    typical = background.quantiles[:, at]
    others = [level.value for level in predictor.column.allowed if level.value != patient[at]]
    if not others:
        spread = predictor.column.spread
        return spread.median if spread else float(typical[len(typical) // 2])
    return max(others, key=lambda value: np.count_nonzero(typical == value))


def _switch(
    predictors: list[Predictor], patient: Floats, reference: Floats, switched: Mask
) -> Floats:
    """The patient once for each row of `switched`, with those predictors at their reference."""
    rows = np.tile(patient, (len(switched), 1))
    for predictor, where in zip(predictors, switched.T, strict=True):
        rows[np.ix_(where, predictor.positions)] = reference[predictor.positions]
    return rows


def _neighbours(count: int) -> tuple[Mask, Floats]:
    """Which predictors each neighbour has switched, and its weight. The patient comes first."""
    ranks = np.random.default_rng(0).random((_DRAWS, count)).argsort()
    rings = {size: ranks < size for size in _NEARNESS if size <= count}
    rings[1] = np.eye(count, dtype=bool)
    weights = [np.full(len(ring), _NEARNESS[size] / len(ring)) for size, ring in rings.items()]
    patient = np.zeros((1, count), dtype=bool)
    return np.vstack([patient, *rings.values()]), np.concatenate([weights[0][:1], *weights])


def _condition(predictor: Predictor, patient: Floats, reference: Floats) -> str:
    if predictor.column is None:
        return "as for this patient, not typical"
    own, other = predictor.shown(patient), predictor.shown(reference)
    return f"is {own}, the median" if own == other else f"is {own}, not {other}"
