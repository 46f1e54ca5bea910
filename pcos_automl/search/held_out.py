"""From the outer searches' trials to the estimate: for every rule, feature count and price."""

from collections.abc import Sequence

import numpy as np

from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.measures.arrays import Floats
from pcos_automl.measures.intervals import (
    bootstrap,
    interval,
    performance,
    refit_widening,
)
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.measures.outcome.sample_size import cox_snell_r2, riley_minimum
from pcos_automl.measures.stability import nogueira_stability
from pcos_automl.search.choice import RULES, choose, completed, eligible
from pcos_automl.search.estimate import (
    COMPARATOR,
    Capped,
    Estimate,
    Figures,
    RuleEstimate,
    SampleSize,
    Site,
)
from pcos_automl.search.nesting import OuterFolds
from pcos_automl.search.objectives import PRICE, SIZE, Objective
from pcos_automl.search.settings import Goal
from pcos_automl.search.trial import Trial

_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 50, 100)
# Riley's criteria ask for ever more patients as the fit falls to nothing, so it has a floor.
_LEAST_SHARE_OF_MAXIMUM_R2 = 0.05


def make_estimate(
    folds: OuterFolds,
    goal: Goal,
    metric: str,
    trials: Sequence[Trial],
    outer: Sequence[Sequence[Trial]],
    budgets: Sequence[float],
    *,
    cut_short: bool,
) -> tuple[Estimate, dict[str, Predictions]]:
    """The estimate for a study's `trials`, and the held-out predictions of each rule."""
    dataset = folds.dataset
    predictions = {COMPARATOR: folds.comparator()}
    scorer = Scorer(predictions[COMPARATOR], dataset)
    rules, by_recipes = {}, {}
    for rule in RULES:
        if all(eligible(each, rule) for each in (trials, *outer)):
            chosen = [choose(each, rule) for each in outer]
            recipes = tuple(trial.recipe for trial in chosen)
            predictions[rule] = folds.predictions(recipes)
            if recipes not in by_recipes:
                by_recipes[recipes] = _rule_estimate(chosen, predictions[rule], scorer)
            rules[rule] = by_recipes[recipes]

    def capped(objective: Objective, limits: Sequence[float]) -> tuple[Capped, ...]:
        names = dict.fromkeys([metric, "roc_auc", "log_loss"])
        return _capped(objective, limits, trials, outer, folds, list(names))

    estimate = Estimate(
        method=goal.estimate,
        trials=len(trials),
        choose=goal.choose,
        outer_trials=tuple(map(len, outer)),
        cut_short=cut_short,
        comparator="tuned",
        unit=dataset.unit,
        rules=rules,
        by_count=capped(SIZE, _COUNTS),
        by_price=capped(PRICE, budgets),
        **vars(rules[goal.choose]),
    )
    return estimate, predictions


class Scorer:
    """Scores held-out predictions against a comparator's, on the rows that got a risk."""

    def __init__(self, comparator: Predictions, dataset: Dataset) -> None:
        self.dataset, self._comparator = dataset, comparator
        self._widening = refit_widening(len(np.unique(comparator.folds)))
        self._draws: dict[bytes, dict[str, Floats]] = {}

    def compare(self, predictions: Predictions) -> tuple[Figures, Figures, Figures]:
        """Our metrics, the comparator's and their paired differences, allowing for refitting."""
        rows, widening = ~predictions.withheld, self._widening
        ours, theirs = predictions.take(rows), self._comparator.take(rows)
        groups = self.dataset.groups[rows]
        if rows.tobytes() not in self._draws:
            self._draws[rows.tobytes()] = bootstrap(theirs, groups)
        our_draws, their_draws = bootstrap(ours, groups), self._draws[rows.tobytes()]
        own = performance(ours, groups, widening=widening, draws=our_draws)
        other = performance(theirs, groups, widening=widening, draws=their_draws)
        gaps = {
            name: interval(own[name].value - other[name].value, draws - their_draws[name], widening)
            for name, draws in our_draws.items()
        }
        return own, other, gaps


def _rule_estimate(chosen: Sequence[Trial], ours: Predictions, scorer: Scorer) -> RuleEstimate:
    metrics, theirs, difference = scorer.compare(ours)
    return RuleEstimate(
        outer_features=tuple(trial.features for trial in chosen),
        metrics=metrics,
        baseline=theirs,
        difference=difference,
        sample_size=_sample_size(scorer.dataset, metrics["log_loss"].value),
        sites=_by_site(ours, scorer.dataset),
        agreement=_agreement(chosen, scorer.dataset),
        outer_recipes=tuple(trial.recipe for trial in chosen),
        withheld=int(ours.withheld.sum()),
    )


def _capped(
    objective: Objective,
    limits: Sequence[float],
    trials: Sequence[Trial],
    outer: Sequence[Sequence[Trial]],
    folds: OuterFolds,
    names: Sequence[str],
) -> tuple[Capped, ...]:
    """What the rule `score` takes under each limit. A limit that changes nothing is skipped."""
    found: dict[int, Capped] = {}
    for limit in limits:

        def within(trial: Trial, limit: float = limit) -> bool:
            return objective.value(trial) <= limit * (1 + 1e-9)

        if not all(any(map(within, completed(each))) for each in (trials, *outer)):
            continue
        own = choose(trials, "score", within)
        if own.number in found:
            continue
        chosen = [choose(each, "score", within) for each in outer]
        everyone = folds.predictions([trial.recipe for trial in chosen])
        rows = ~everyone.withheld
        ours, groups = everyone.take(rows), folds.dataset.groups[rows]
        draws = bootstrap(ours, groups, names)
        metrics = performance(ours, groups, widening=refit_widening(len(outer)), draws=draws)
        features = tuple(trial.features for trial in chosen)
        found[own.number] = Capped(limit, own.number, metrics, features, int((~rows).sum()))
    return tuple(found.values())


def _agreement(chosen: Sequence[Trial], dataset: Dataset) -> float | None:
    """Nogueira's index of the lists; None if every model keeps every column."""
    if not any(trial.recipe.selects for trial in chosen):
        return None
    blocks = {TABLE, *(trial.recipe.backbone or TABLE for trial in chosen)}
    names = {column.feature for block in blocks for column in dataset.blocks[block].columns}
    lists = [set(trial.features) for trial in chosen]
    return nogueira_stability([[name in kept for name in sorted(names)] for kept in lists])


def _by_site(predictions: Predictions, dataset: Dataset) -> tuple[Site, ...]:
    if dataset.sites is None or dataset.context is None:
        return ()
    names = dataset.context.columns[dataset.context.names.index(str(dataset.site))].categories
    results = []
    for site in np.unique(dataset.sites[~predictions.withheld]):
        rows = (dataset.sites == site) & ~predictions.withheld
        metrics = performance(predictions.take(rows), dataset.groups[rows])
        results.append(Site(names[site], int(rows.sum()), int(dataset.labels[rows].sum()), metrics))
    return tuple(results)


def _sample_size(dataset: Dataset, log_loss: float) -> SampleSize:
    columns = max(
        (dataset.features(backbone).levels for backbone in [None, *dataset.backbones]), key=len
    )
    patients, rate = int(dataset.groups.max()) + 1, float(dataset.labels.mean())
    events = min(len(np.unique(dataset.groups[dataset.labels == label])) for label in (0, 1))
    fit = max(cox_snell_r2(rate, log_loss), _LEAST_SHARE_OF_MAXIMUM_R2 * cox_snell_r2(rate, 0.0))
    parameters = sum(max(1, levels - 1) for levels in columns)
    return SampleSize(patients, events, events / len(columns), riley_minimum(parameters, rate, fit))
