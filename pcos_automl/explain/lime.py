"""LIME for one patient (Ribeiro, Singh and Guestrin 2016), from the stored background.

As in its authors' tabular form, measurements are cut at their quartiles, columns are redrawn
independently, and a ridge regression is fitted with more weight on the draws near the patient.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import Ridge

from pcos_automl.explain.predictors import Predictor, mixed_risks, predictors_of
from pcos_automl.measures.arrays import Floats, Mask
from pcos_automl.model.background import Background
from pcos_automl.model.fitted import Model

_FEWEST_DRAWS, _MOST_DRAWS, _MOST_CELLS = 1000, 5000, 20_000_000


@dataclass(frozen=True)
class Rule:
    """Something true of the patient, and how much risk the surrogate puts on its being true."""

    feature: str
    condition: str
    weight: float


@dataclass(frozen=True)
class Surrogate:
    """A linear stand-in for the model near one patient. `fit` is its weighted R squared."""

    intercept: float
    rules: list[Rule]
    fit: float


def lime(model: Model, background: Background, patient: Floats) -> Surrogate:
    predictors, pool = predictors_of(model, background), background.centres.copy()
    for predictor in predictors:
        if predictor.column:
            pool[:, predictor.positions] = background.quantiles[:, predictor.positions]
    draws = int(np.clip(_MOST_CELLS // len(patient), _FEWEST_DRAWS, _MOST_DRAWS))
    # The patient is drawn from too, so that a rare or missing value also gets a weight.
    donors = np.random.default_rng(0).integers(-1, len(pool), (draws, len(predictors)))
    donors[0] = -1
    risks = mixed_risks(model, predictors, patient[None], pool, donors)[0]
    conditions, alike = zip(*(_condition(p, patient, pool) for p in predictors), strict=True)
    holds = np.column_stack([np.append(own, True)[donors[:, at]] for at, own in enumerate(alike)])
    nearness = np.exp(-(~holds).sum(axis=1) / (2 * 0.75**2 * len(predictors)))
    ridge = Ridge().fit(holds.astype(float), risks, nearness)
    rules = map(Rule, (p.name for p in predictors), conditions, ridge.coef_.tolist())
    return Surrogate(
        float(ridge.intercept_),
        sorted(rules, key=lambda rule: -abs(rule.weight)),
        float(ridge.score(holds.astype(float), risks, nearness)),
    )


def _condition(predictor: Predictor, patient: Floats, pool: Floats) -> tuple[str, Mask]:
    """The patient's quartile or category in words, and which rows of the pool are in it too."""
    own, values = patient[predictor.positions[0]], pool[:, predictor.positions[0]]
    if predictor.column is None:
        return "as for this patient", np.zeros(len(pool), dtype=bool)
    if predictor.column.levels or np.isnan(own) or np.isnan(values).any():
        return f"is {predictor.shown(patient)}", values == own
    edges = np.r_[-np.inf, np.unique(np.percentile(values, [25, 50, 75], method="lower")), np.inf]
    at = np.searchsorted(edges, own)
    low, high = edges[at - 1], edges[at]
    bounds = {"above": low, "at most": high}
    sides = [f"{side} {bound:g}" for side, bound in bounds.items() if np.isfinite(bound)]
    return " and ".join(sides), (low < values) & (values <= high)
