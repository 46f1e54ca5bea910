"""SHAP values of the whole pipeline, on the scale of risk (Lundberg and Lee 2017).

An absent predictor takes its value from a centre of the background. The shap package's general
explainers take no weighted background or are too slow for one command; the tests compare with it.

A predictor that was not measured comes last in every order. Its value is what remains of the
patient's risk: how far the other values suggest that it differs from the background.
"""

from dataclasses import dataclass
from math import comb

import numpy as np

from pcos_automl.errors import DataError
from pcos_automl.explain.predictors import Predictor, mixed_risks, predictors_of
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.model.background import Background
from pcos_automl.model.fitted import Model

# Budgets of predictions and of their cells. They are counts, not seconds, so that results repeat.
_ROWS_EACH, _ROWS_IN_ALL, _CELLS_EACH, _CELLS_IN_ALL = 2**14, 250_000, 20_000_000, 200_000_000
_FEWEST_PATIENTS, _MOST_PATIENTS = 20, 1000


@dataclass(frozen=True, eq=False)
class Explanation:
    """SHAP values, with a row for each patient and a column for each predictor, largest first.

    Attributes
    ----------
    base
        The background's mean risk. With a patient's SHAP values it adds up to that one's risk.
    error
        The largest standard error of a value: 0 if they are exact, NaN if it is unknown.
    """

    predictors: list[Predictor]
    patients: Floats
    shap: Floats
    risks: Floats
    base: float
    error: float

    @property
    def importance(self) -> Floats:
        return np.asarray(np.abs(self.shap).mean(axis=0))


def affordable_rows(model: Model, background: Background, values: Floats) -> Ints:
    """Which rows a global explanation takes: all that get a risk, or a fixed sample of them."""
    each = 2 * len(background.centres) * len(predictors_of(model, background))
    rows = len(values)
    count = int(np.clip(_budget(model, rows) * rows / each, _FEWEST_PATIENTS, _MOST_PATIENTS))
    shuffled, kept = np.random.default_rng(0).permutation(rows), np.empty(0, dtype=int)
    for start in range(0, rows, count):
        drawn = shuffled[start : start + count]
        kept = np.append(kept, drawn[~model.assess(values[drawn]).withheld])
        if len(kept) >= count:
            break
    if not len(kept):
        raise DataError(
            "No row has a risk to explain, as too little is known of each. The notes of "
            "`pcos-automl predict` say what to measure."
        )
    return np.sort(kept[:count])


def _budget(model: Model, patients: int) -> float:
    """The predictions that each of so many patients may take."""
    width = len(model.features)
    in_all = min(_ROWS_IN_ALL, _CELLS_IN_ALL / width)
    return min(_ROWS_EACH, _CELLS_EACH / width, in_all / patients)


def explain(model: Model, background: Background, patients: Floats) -> Explanation:
    """Explain each row of a matrix of the model's columns."""
    predictors = predictors_of(model, background)
    count, risks = len(predictors), model.risks(patients)
    centre_risks = model.risks(background.centres)
    per_centre = _budget(model, len(patients)) / len(background.centres)
    if 2**count <= max(per_centre, 2 * count):
        shap, error = _exact(model, predictors, background, patients), 0.0
    else:
        rounds = max(1, int(per_centre / (2 * count)))
        draws = _sampled(model, predictors, background, patients, centre_risks, rounds)
        shap = draws.mean(axis=1)
        error = draws.std(axis=1, ddof=1).max() / np.sqrt(rounds) if rounds > 2 else np.nan
    base = float(background.weights @ centre_risks)
    empty = np.column_stack([np.isnan(patients[:, p.positions]).any(axis=1) for p in predictors])
    rest = (risks - base - shap.sum(axis=1)) / np.maximum(empty.sum(axis=1), 1)
    shap = np.where(empty, shap + rest[:, None], shap)
    order = np.argsort(-np.abs(shap).mean(axis=0), kind="stable")
    ranked = [predictors[at] for at in order]
    return Explanation(ranked, patients, shap[:, order], risks, base, float(error))


def _exact(
    model: Model, predictors: list[Predictor], background: Background, patients: Floats
) -> Floats:
    """Shapley's formula over every set of predictors."""
    count = len(predictors)
    present = (np.arange(2**count)[:, None] >> np.arange(count)) % 2 == 1
    with_each = np.repeat(present[:, None], len(background.centres), axis=1)
    worth = mixed_risks(model, predictors, patients, background.centres, with_each)
    worth = worth @ background.weights
    by_others = np.array([1 / (count * comb(count - 1, others)) for others in range(count)])
    weights = by_others[present.sum(axis=1, keepdims=True) - present]
    return np.asarray(worth @ np.where(present, weights, -weights))


def _sampled(
    model: Model,
    predictors: list[Predictor],
    background: Background,
    patients: Floats,
    centre_risks: Floats,
    rounds: int,
) -> Floats:
    """Each round's estimate, from walking each centre to the patient one predictor at a time.

    A random order is walked forwards and backwards, which is exact up to pairwise interactions.
    Every walk ends at the patient, so the values add up however few the rounds are.
    """
    count, centres = len(predictors), len(background.centres)
    turns = np.random.default_rng(0).random((rounds, centres, count)).argsort()
    turns = np.stack([turns, count - 1 - turns], axis=1)
    present = turns[:, :, None] < np.arange(1, count + 1)[:, None, None]
    risks = mixed_risks(
        model, predictors, patients, background.centres, present.reshape(-1, centres, count)
    )
    walks = np.empty((len(patients), rounds, 2, centres, count + 1))
    walks[..., 0] = centre_risks
    walks[..., 1:] = risks.reshape(len(patients), rounds, 2, count, centres).swapaxes(-1, -2)
    gains = np.take_along_axis(np.diff(walks), turns[None], axis=-1)
    return np.asarray(background.weights @ gains.mean(axis=2))
