"""One of a tabular paper's experiments on one split. It keeps predictions, and never a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import optuna

from pcos_automl.components.registry import NONE, Step
from pcos_automl.engine.tasks import Work
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.outcome.calibration import expit
from pcos_automl.papers.cohort import PaperCohort
from pcos_automl.papers.definition import Selection, Training, meta_learner
from pcos_automl.papers.protocol import Split, TooFewRows, labels_after, split_rows
from pcos_automl.papers.scores import AT_HALF, Scored
from pcos_automl.papers.tasks import ColumnRanks, FitAndScore, TrainTest, rank
from pcos_automl.pipeline.recipe import PROJECTION, Recipe
from pcos_automl.pipeline.tasks import Combine, pack
from pcos_automl.search.proposals import quiet_optuna
from pcos_automl.space.grid import Distributions

# EEFOASelector scores the columns of its best subset from here up.
_IN_BEST_SUBSET = 2
# Optuna's own ten would leave a short budget nothing but random draws.
_RANDOM_TRIALS = 4


@dataclass(frozen=True, eq=False)
class Method:
    """How an experiment fits its models. `ranges` has the settings of the learners to be tuned."""

    cohort: PaperCohort
    steps: Sequence[Step]
    selection: Selection
    training: Training
    ranges: Mapping[str, Distributions]

    def score(
        self, models: Sequence[str], protocol: str, tenths: Sequence[int], seed: int
    ) -> Work[dict[str, Scored]]:
        """Each model on the held-out `tenths`; nothing if the preparation leaves too few rows."""
        cohort, folds = self.cohort, self.training.inner_folds
        try:
            split = yield from split_rows(cohort, protocol, self.steps, tenths, folds, seed)
            risks = yield from self._risks(models, split, seed)
        except TooFewRows:
            return {}
        kept, ranking = yield from self._select(split.outer)
        names, scores = list(cohort.names), {}
        if ranking:
            order = np.argsort(ranking.ranks)
            names = [cohort.names[at] for at in order if kept[at]]
            scores = {cohort.names[at]: float(ranking.scores[at]) for at in order}
        truth = split.truth(split.outer)
        return {model: Scored(truth, risks[model], names, scores) for model in models}

    def _risks(self, models: Sequence[str], split: Split, seed: int) -> Work[dict[str, Floats]]:
        stacking, metas = self.training.stacking, list(filter(None, map(meta_learner, models)))
        names = [model for model in models if not meta_learner(model)]
        tuned = {}
        for name in dict.fromkeys([*names, *(stacking.learners if metas else ())]):
            tuned[name] = yield from self._tune(name, split, seed)
        scores = yield from self._fit([split.outer], [tuned[name] for name in names])
        risks = dict(zip(names, map(expit, scores), strict=True))
        if not metas:
            return risks
        learners = [tuned[name] for name in stacking.learners]
        inner = yield from self._fit(split.inner, learners)
        accuracies = [_accuracy(own, split) for own in inner]
        best = sorted(range(len(learners)), key=lambda at: -accuracies[at])[: stacking.best]
        base = tuple(learners[at] for at in best)
        held = np.column_stack((yield from self._fit([split.outer], base)))
        truth, folds = _inner_truth(split)
        trained = np.column_stack([inner[at] for at in best])
        recipes = [Recipe(base, Step(m), calibration="none", threshold=AT_HALF) for m in metas]
        stacked = yield [Combine(recipe, trained, truth, folds, seed, held) for recipe in recipes]
        stacks = [model for model in models if meta_learner(model)]
        return risks | {model: own for model, (own, _) in zip(stacks, stacked, strict=True)}

    def _tune(self, name: str, split: Split, seed: int) -> Work[Step]:
        """The learner with the settings of the best inner accuracy that TPE finds."""
        if name not in self.ranges:
            return Step(name)
        sampler = optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed)
        with quiet_optuna():
            study = optuna.create_study(direction="maximize", sampler=sampler)
        for _ in range(self.training.tuning.trials):
            trial = study.ask(self.ranges[name])
            (scores,) = yield from self._fit(split.inner, [Step(name, trial.params)])
            with quiet_optuna():
                study.tell(trial, _accuracy(scores, split))
        return Step(name, study.best_params)

    def _fit(self, parts: Sequence[TrainTest], learners: Sequence[Step]) -> Work[list[Floats]]:
        """For each learner, its scores of one part's test rows after another's."""
        count, tasks = self.selection.count, []
        projects = self.selection.selector.name == PROJECTION
        components = self.cohort.count(count) if projects and count else None
        for part in parts:
            kept, _ = yield from self._select(part)
            tasks += [FitAndScore(part, pack(kept), components, learner) for learner in learners]
        scores = yield tasks
        return [np.concatenate(scores[at :: len(learners)]) for at in range(len(learners))]

    def _select(self, part: TrainTest) -> Work[tuple[Mask, ColumnRanks | None]]:
        cohort, selection = self.cohort, self.selection
        yield from labels_after(part.prepared)
        if selection.selector.name in (NONE.name, PROJECTION):
            return np.ones(len(cohort.names), dtype=bool), None
        ranking = yield from rank(part.prepared, selection.selector)
        if selection.threshold:
            return ranking.within(cohort.count(selection.threshold)), ranking
        if selection.count:
            return ranking.ranks <= cohort.count(selection.count), ranking
        return (ranking.scores >= _IN_BEST_SUBSET) | (ranking.ranks == 1), ranking


def _inner_truth(split: Split) -> tuple[Ints, Ints]:
    """The labels of the inner folds' rows, fold after fold, and each row's fold."""
    labels = [split.truth(part) for part in split.inner]
    return np.concatenate(labels), np.repeat(np.arange(len(labels)), list(map(len, labels)))


def _accuracy(inner_scores: Floats, split: Split) -> float:
    return float(np.mean((inner_scores > 0) == _inner_truth(split)[0]))
