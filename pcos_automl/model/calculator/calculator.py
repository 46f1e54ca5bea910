"""An additive model with what its cohort adds: a points chart, and an interval for each risk."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pcos_automl.data.dataset import Dataset
from pcos_automl.model.background import training_rows
from pcos_automl.model.calculator.interval import (
    INTERVAL,
    Variation,
    measure_variation,
    read_variation,
)
from pcos_automl.model.calculator.points import POINTS, PointsChart, auc_losses, points_chart
from pcos_automl.model.calculator.refits import refit_on_halves
from pcos_automl.model.equation import Equation
from pcos_automl.model.fitted import Model
from pcos_automl.model.fitted_equation import equation
from pcos_automl.model.folder import damaged
from pcos_automl.serial import from_json

# Nobody types more into a form, or adds more up on paper.
MOST_INPUTS = 60


@dataclass(frozen=True, eq=False)
class Calculator:
    """What the page, the workbook, the card and the report show of an additive model.

    A model that was recalibrated from an export of format 1 has no `chart` and no `variation`.
    """

    model: Model
    equation: Equation
    chart: PointsChart | None
    variation: Variation | None

    @property
    def fits_a_form(self) -> bool:
        return len(self.equation.terms) <= MOST_INPUTS


def make_calculator(model: Model, dataset: Dataset) -> Calculator | None:
    """The calculator of a model that was fitted on `dataset`, or None if it is not additive."""
    found, manifest, labels = equation(model), model.manifest, dataset.labels
    if found is None:
        return None
    values = training_rows(model, dataset, np.arange(len(labels)))
    refits = refit_on_halves(manifest.recipe, manifest.origin.rivals, dataset, manifest.origin.seed)
    variation = measure_variation(found, values, labels, dataset.groups, refits)
    calculator = Calculator(model, found, None, variation)
    if not calculator.fits_a_form:
        return calculator
    own = [refit for refit in refits if refit.recipe == manifest.recipe]
    chart = replace(points_chart(found, values), auc_losses=auc_losses(own, labels))
    return replace(calculator, chart=chart)


def load_calculator(folder: Path, model: Model) -> Calculator | None:
    """The calculator of the model in `folder`, which may since have been recalibrated."""
    found = equation(model)
    if found is None:
        return None
    chart = variation = None
    if (folder / INTERVAL).exists():
        variation = read_variation(folder, found)
    if (folder / POINTS).exists():
        try:
            chart = from_json(PointsChart, (folder / POINTS).read_bytes())
        except (OSError, ValueError):
            raise damaged(folder / POINTS) from None
        if len(chart.bands) != len(found.terms):
            raise damaged(folder / POINTS)
    return Calculator(model, found, chart, variation)
