"""Which recipe to try next: the portfolio first, then Optuna's TPE."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import log2
from typing import Any

import numpy as np
import optuna
from optuna.trial import FrozenTrial, TrialState

from pcos_automl.components.registry import LEARNERS
from pcos_automl.measures.intervals import standard_error
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.search.settings import Settings
from pcos_automl.search.trial import Trial, loss_of
from pcos_automl.space.grid import Distributions, Draw, Grid, Params, first_values


@dataclass(frozen=True)
class Aim:
    """A direction along the front: standard errors of loss worth paying for each gain."""

    stability: float = 0.0
    halving: float = 0.0
    additive: float = 0.0
    halving_price: float = 0.0


# Proposals take these in turn. Each is one number to TPE, which then needs no sorting of fronts.
AIMS = (
    Aim(),
    Aim(stability=0.6, halving=0.1, halving_price=0.3),
    Aim(halving=0.4, halving_price=1.5),
    Aim(stability=0.3, halving=0.1, additive=1.0, halving_price=0.1),
)
# The prior, in standard errors of loss: for each entry that the space does not favour, and for
# each doubling of the predicted cost. More rows shrink the error, and so the prior's say.
UNFAVOURED, _DOUBLING_THE_COST = 0.1, 0.1
# TPE sees the best trials and the latest, so a proposal costs the same however long the study.
_BEST, _LATEST = 12, 48
EXPLORE_EVERY = 5
# An unfavoured entry that TPE draws stays with this chance, and always once so many of the best
# trials have it.
_UNPROVEN_SHARE, _FULL_SUPPORT = 0.25, 4
# Below this share of the largest budget, a lower price counts for little.
_CHEAP = 0.05
_FAITHFUL_ATTEMPTS, _ATTEMPTS = 8, 300


@contextmanager
def quiet_optuna() -> Iterator[None]:
    """Keep Optuna from announcing each study that it creates."""
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)


class _History(optuna.storages.InMemoryStorage):
    """Shows a sampler the trials that we pick."""

    shown: list[FrozenTrial]

    def get_all_trials(
        self, study_id: int, deepcopy: bool = True, states: Container[TrialState] | None = None
    ) -> list[FrozenTrial]:
        return self.shown


class Proposer:
    """Proposals as a pure function of the seed, the trial's number and the history given."""

    def __init__(self, grid: Grid, settings: Settings, rows: int) -> None:
        self._grid, self._settings, self._rows = grid, settings, rows
        self._history = _History()
        self._terms: list[list[float]] = []
        self._costs, self._unfavoured = grid.entry_costs(rows), grid.unfavoured
        self._typical_cost = float(np.median([c for c in self._costs.values() if c] or [1.0]))
        with quiet_optuna():
            self._history.create_new_study([optuna.study.StudyDirection.MINIMIZE], "proposals")

    def propose(
        self, number: int, history: Sequence[Trial], tried: Container[Recipe]
    ) -> Params | None:
        """Parameters of a recipe that is not in `tried`; None once the space is used up."""
        grid = self._grid
        if number < len(grid.presets):
            return grid.presets[number].params
        rng = np.random.default_rng([self._settings.seed, number])
        novelty = self._least_tried(history, number) if number % EXPLORE_EVERY == 0 else {}
        if self._settings.proposals == "tpe" and any(t.state == "complete" for t in history):
            params = self._guided(history, novelty, rng)
        else:
            params = self._drawn(_mutating({}, 1.0, rng), novelty, rng)
        for attempt in range(_ATTEMPTS):
            if grid.recipe(params) not in tried:
                return params
            kept = novelty if attempt < _FAITHFUL_ATTEMPTS else {}
            params = self._drawn(_mutating(params, 0.04 * (1 + attempt), rng), kept, rng)
        return None

    def _drawn(self, draw: Draw, kept: Params, rng: np.random.Generator) -> Params:
        structure = self._drop_costly_learners(draw(self._grid.structure), kept, rng)
        return self._grid.complete(structure, draw)

    def _guided(self, history: Sequence[Trial], kept: Params, rng: np.random.Generator) -> Params:
        """TPE draws the structure, and the settings of one of its components.

        The others keep the settings of the best trial that has them, so that fits are shared.
        """
        grid, values = self._grid, self._scalarise(history, int(rng.integers(len(AIMS))))
        ranked = [at for at in np.argsort(values, kind="stable") if history[at].state != "failed"]
        shown = sorted({*ranked[:_BEST], *(at for at in ranked if at >= len(history) - _LATEST)})
        self._history.shown = [_frozen(history[at], values[at]) for at in shown]
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=0,
            multivariate=True,
            constant_liar=False,
            seed=int(rng.integers(2**31)),
        )
        study = optuna.Study("proposals", self._history, sampler)

        def draw(distributions: Distributions) -> Params:
            free = {name: values for name, values in distributions.items() if not values.single()}
            drawn = sampler.sample_relative(study, self._history.shown[-1], free)
            return _mutating(drawn, 0.0, rng)(distributions)

        def inherit(distributions: Distributions) -> Params:
            known = (history[at].params for at in ranked)
            best = next((own for own in known if distributions.keys() <= own.keys()), None)
            return (
                {name: best[name] for name in distributions}
                if best
                else first_values(distributions)
            )

        leaders = [history[at].params for at in ranked[:_BEST]]
        structure = self._thin_unproven(draw(grid.structure), leaders, rng)
        params = grid.complete(self._drop_costly_learners(structure, kept, rng), inherit)
        groups = [grid.settings[prefix] for prefix in grid.prefixes(params)]
        if tunable := [own for own in groups if not all(v.single() for v in own.values())]:
            params |= draw(tunable[rng.integers(len(tunable))])
        return params

    def _scalarise(self, history: Sequence[Trial], aim: int) -> list[float]:
        """Each trial's loss in standard errors of the best, with the aim and the prior added."""
        best = min((trial for trial in history if trial.state == "complete"), key=loss_of)
        unit = max(standard_error(best.jackknife), 1e-6)
        for trial in history[len(self._terms) :]:
            self._terms.append([self._prior(trial) + self._aim(trial, each) for each in AIMS])
        pairs = zip(history, self._terms, strict=False)
        return [loss_of(trial) / unit + terms[aim] for trial, terms in pairs]

    def _prior(self, trial: Trial) -> float:
        unfavoured = self._unfavoured.intersection(trial.params.items())
        return UNFAVOURED * len(unfavoured) + _DOUBLING_THE_COST * log2(trial.cost)

    def _thin_unproven(
        self, structure: Params, leaders: Sequence[Params], rng: np.random.Generator
    ) -> Params:
        """Swap some unfavoured entries for the leading trial's, unless leading trials have them.

        Among so many choices TPE draws several at random each time, and one poor entry spoils a
        recipe. A costly entry needs more support than a cheap one.
        """
        thinned = dict(structure)
        for name, value in structure.items():
            if (name, value) in self._unfavoured:
                support = sum(leader[name] == value for leader in leaders)
                cheapness = min(1.0, self._typical_cost / max(self._costs[name, value], 1e-9))
                if rng.random() >= _UNPROVEN_SHARE * cheapness + support / _FULL_SUPPORT:
                    thinned[name] = leaders[0][name]
        return thinned

    def _aim(self, trial: Trial, aim: Aim) -> float:
        term = (
            aim.halving * log2(max(len(trial.features), 1)) - aim.stability * trial.stability_score
        )
        if not trial.recipe.additive:
            term += aim.additive
        if trial.price is not None and (most := self._grid.budgets[-1]):
            term += aim.halving_price * log2(_CHEAP + trial.price / most)
        return term

    def _least_tried(self, history: Sequence[Trial], number: int) -> Params:
        """An entry of the space with the fewest turns, cheap ones first, so that each gets some."""
        turns = Counter(entry for trial in history for entry in trial.params.items())
        waiting = sorted(self._costs, key=lambda entry: (turns[entry], self._costs[entry]))
        # Trials that are still running have taken the first ones.
        running = (number - len(history)) // EXPLORE_EVERY
        return dict([waiting[running % len(waiting)]])

    def _drop_costly_learners(
        self, structure: Params, kept: Params, rng: np.random.Generator
    ) -> Params:
        """Drop learners at random, costly ones first, until the set fits a random allowance."""
        grid = self._grid
        structure = {name: kept.get(name, value) for name, value in structure.items()}
        width = grid.width(structure.get("backbone"))
        columns = width if structure["selector"] == "none" else structure["feature_count"]
        costs = {
            name: LEARNERS[name].seconds(self._rows, columns, {}) for name in grid.space.learners
        }
        allowance = 2 * np.median(list(costs.values())) * rng.lognormal()
        most = grid.space.max_learners or len(costs)
        learners = grid.learners(structure) or [str(rng.choice(list(costs)))]
        while len(learners) > 1:
            odds = np.array([costs[name] * (f"use.{name}" not in kept) for name in learners])
            fits = not odds.any() or sum(costs[name] for name in learners) <= allowance
            if fits and len(learners) <= most:
                break
            odds += 1e-12
            learners.pop(rng.choice(len(learners), p=odds / odds.sum()))
        return structure | {f"use.{name}": name in learners for name in costs}


def _frozen(trial: Trial, value: float) -> FrozenTrial:
    return FrozenTrial(
        number=trial.number,
        state=TrialState.COMPLETE,
        value=value,
        datetime_start=None,
        datetime_complete=None,
        params=trial.params,
        distributions={},
        user_attrs={},
        system_attrs={},
        intermediate_values={},
        trial_id=trial.number,
    )


def _mutating(params: Params, rate: float, rng: np.random.Generator) -> Draw:
    """Keep the values of `params`, but draw each anew with chance `rate`, and any that it lacks."""
    return lambda distributions: {
        name: params[name] if name in params and rng.random() >= rate else _uniform(values, rng)
        for name, values in distributions.items()
    }


def _uniform(distribution: Any, rng: np.random.Generator) -> Any:
    if isinstance(distribution, optuna.distributions.CategoricalDistribution):
        return distribution.choices[rng.integers(len(distribution.choices))]
    whole = isinstance(distribution, optuna.distributions.IntDistribution)
    ends = np.array([distribution.low - whole / 2, distribution.high + whole / 2])
    value = np.exp(rng.uniform(*np.log(ends))) if distribution.log else rng.uniform(*ends)
    return (round if whole else float)(np.clip(value, distribution.low, distribution.high))
