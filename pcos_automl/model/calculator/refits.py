"""A recipe refitted on random halves of its cohort, each with the half that it did not see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from pcos_automl.components.registry import Step
from pcos_automl.data.dataset import TABLE, Block, Dataset
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.folds import assign_folds
from pcos_automl.measures.outcome.calibration import platt_line
from pcos_automl.model.equation import Equation
from pcos_automl.model.fitted_equation import classifier_equation
from pcos_automl.pipeline.classifier import fit_recipe
from pcos_automl.pipeline.recipe import Recipe

REFITS, MOST_RIVALS = 20, 10
_ANY_THRESHOLD = Step("fixed", {"risk": 0.5})


@dataclass(frozen=True, eq=False)
class Refit:
    """A recipe's selection, preparation and learner, fitted on the `trained` rows and uncalibrated.

    `values` holds the columns that it chose, for every row of the cohort.
    """

    recipe: Recipe
    equation: Equation
    values: Floats
    trained: Mask

    def calibrated_log_odds(self, labels: Ints) -> Floats:
        """Every row's log odds, after calibration on the other half."""
        scores = self.equation.log_odds(self.values)
        intercept, slope = platt_line(scores[~self.trained], labels[~self.trained])
        return intercept + slope * scores


def refit_on_halves(
    recipe: Recipe, rivals: Sequence[Recipe], dataset: Dataset, seed: int
) -> list[Refit]:
    """Refit each rival once, and the recipe for the rest.

    A patient's rows stay together, and each half has the cohort's outcome rate.
    """
    table = dataset.blocks[TABLE]
    values = table.values[: len(dataset.labels)]
    refits = []
    with threadpool_limits(1):
        for number, own in enumerate([*rivals, *[recipe] * (REFITS - len(rivals))]):
            trained = assign_folds(dataset.labels, dataset.groups, 2, [seed, number]) == number % 2
            half = Dataset(
                dataset.name,
                dataset.schema,
                {TABLE: Block(table.columns, values[trained])},
                dataset.labels[trained],
                np.unique_inverse(dataset.groups[trained])[1],
            )
            fitted = fit_recipe(
                replace(own, calibration="none", threshold=_ANY_THRESHOLD), half, seed
            )
            columns = [table.columns[at] for at in fitted.columns_]
            if found := classifier_equation(fitted, columns):
                refits.append(Refit(own, found, values[:, fitted.columns_].astype(float), trained))
    return refits
