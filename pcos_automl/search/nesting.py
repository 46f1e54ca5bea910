"""The outer folds, in each of which the whole procedure is repeated on the other rows."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from pcos_automl.data.dataset import Dataset
from pcos_automl.engine.scheduler import Scheduler, TaskError
from pcos_automl.engine.tasks import Work
from pcos_automl.errors import DataError, StudyError
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.pipeline.crossfit import refit_and_predict
from pcos_automl.pipeline.plan import SCHEME, Plan, Scheme, make_plan
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.search.comparator import comparator_predictions
from pcos_automl.search.settings import Settings

_FEWEST_OUTER_TRIALS = 13
_TRIALS_PER_OUTER_TRIAL = 40


def outer_budget(trials: int, method: str) -> int:
    """The trials that each outer search gets, for a study of `trials`."""
    smaller = max(_FEWEST_OUTER_TRIALS, trials // _TRIALS_PER_OUTER_TRIAL)
    return trials if method == "full" else min(trials, smaller)


def outer_folds(dataset: Dataset, seed: int) -> Ints:
    """One fold for each site; without sites, the study's own folds, whose fits are then shared."""
    sites = dataset.sites
    return make_plan(dataset, seed).folds if sites is None else np.unique_inverse(sites)[1]


def outer_plans(dataset: Dataset, seed: int, scheme: Scheme = SCHEME) -> list[Plan]:
    """For each outer fold, the rest, less any copy of its rows that another site has."""
    folds, groups = outer_folds(dataset, seed), dataset.groups
    plans = []
    for fold in np.unique(folds):
        rows = ~np.isin(groups, groups[folds == fold])
        fewest = min(len(np.unique(groups[rows & (dataset.labels == label)])) for label in (0, 1))
        if fewest < scheme.folds:
            raise _too_few(dataset, scheme, lost_to_copies=(rows != (folds != fold)).any().item())
        if scheme.shared and dataset.site is None:
            plans.append(Plan(dataset, np.where(rows, folds, -1), seed, scheme))
        else:
            plans.append(make_plan(dataset, seed, rows, scheme))
    return plans


def _too_few(dataset: Dataset, scheme: Scheme, *, lost_to_copies: bool) -> DataError:
    cause = f"An outer fold leaves fewer than {scheme.folds} patients of one class"
    if lost_to_copies:
        cause += " that are no copies of its own"
    remedy = "Leave out --site, or pass" if dataset.site else "Pass"
    return DataError(
        f"{cause} to search on. {remedy} --estimate none to search without an estimate."
    )


class OuterFolds:
    """Refits a recipe for each outer fold, and predicts that fold."""

    def __init__(self, plans: Sequence[Plan], settings: Settings, scheduler: Scheduler) -> None:
        self.dataset, self._plans = plans[0].dataset, plans
        self._settings, self._scheduler = settings, scheduler
        self._folds = outer_folds(self.dataset, settings.seed)
        self._tests = [self._folds == fold for fold in np.unique(self._folds)]
        self._known: dict[tuple[int, Recipe], tuple[Floats, Mask]] = {}

    def start_comparator(self) -> None:
        """Fit it beside the first trials, so that a time limit need not keep time for it."""
        for work in self._comparator_works():
            self._scheduler.start(_ignoring_failure(work), lambda _: None, priority=1)

    def comparator(self) -> Predictions:
        return self._joined(self._finish(self._comparator_works()))

    def predictions(self, recipes: Sequence[Recipe]) -> Predictions:
        new = [key for key in enumerate(recipes) if key not in self._known]
        works = [refit_and_predict(recipe, self._plans[at], self._tests[at]) for at, recipe in new]
        self._known.update(zip(new, self._finish(works), strict=True))
        return self._joined([self._known[key] for key in enumerate(recipes)])

    def _comparator_works(self) -> list[Work[tuple[Floats, Mask]]]:
        pairs = zip(self._plans, self._tests, strict=True)
        return [comparator_predictions(*pair, self._settings.sensitivity) for pair in pairs]

    def _finish(self, works: Sequence[Work[tuple[Floats, Mask]]]) -> list[tuple[Floats, Mask]]:
        try:
            return self._scheduler.finish(works)
        except TaskError as error:
            raise StudyError(f"The estimate failed: {error}. Run `pcos-automl resume`.") from None

    def _joined(self, results: Sequence[tuple[Floats, Mask]]) -> Predictions:
        labels = self.dataset.labels
        held = Predictions(labels, np.empty(len(labels)), labels == 1, self._folds)
        for rows, (risks, decisions) in zip(self._tests, results, strict=True):
            held.risks[rows], held.decisions[rows] = risks, decisions
        return held


def _ignoring_failure(work: Work[object]) -> Work[None]:
    with suppress(TaskError):  # It is asked for again, and the cause is reported then.
        yield from work
