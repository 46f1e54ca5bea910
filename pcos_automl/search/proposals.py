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
from pcos_automl.space.grid import STAGES, Distributions, Draw, Grid, Params


@dataclass(frozen=True)
class Aim:
    """A direction along the front: standard errors of loss worth paying for each gain."""

    stability: float
    halving: float


# Proposals take these in turn. Each is one number to TPE, which then needs no sorting of fronts.
AIMS = (Aim(0, 0), Aim(1.5, 0.15), Aim(0, 0.4), Aim(1.0, 0.3))
_HALVING_THE_COST = 0.04
# TPE sees the best trials and the latest, so a proposal costs the same however long the study.
_BEST, _LATEST = 12, 100
_EXPLORE_EVERY = 5
_FAVOURED_SHARE, _SMALL_TABLE = 0.9, 2000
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
        self._portfolio = list({grid.recipe(start): start for start in grid.portfolio()}.values())
        self._history = _History()
        with quiet_optuna():
            self._history.create_new_study([optuna.study.StudyDirection.MINIMIZE], "proposals")

    def propose(
        self, number: int, history: Sequence[Trial], tried: Container[Recipe]
    ) -> Params | None:
        """Parameters of a recipe that is not in `tried`; None once the space is used up."""
        if number < len(self._portfolio):
            return self._portfolio[number]
        grid = self._grid
        rng = np.random.default_rng([self._settings.seed, number])
        guided = self._settings.proposals == "tpe" and any(t.state == "complete" for t in history)
        draw = self._tpe(number, history, rng) if guided else _mutating({}, 1.0, rng)
        structure = draw(grid.structure)
        novelty = self._least_tried(history, rng) if number % _EXPLORE_EVERY == 0 else {}
        kept = self._favoured(rng) | novelty
        params = grid.complete(self._drop_costly_learners(structure, kept, rng), draw, kept)
        for attempt in range(_ATTEMPTS):
            if grid.recipe(params) not in tried:
                return params
            draw = _mutating(params, 0.06 * (1 + attempt), rng)
            kept = kept if attempt < _FAITHFUL_ATTEMPTS else {}
            params = grid.complete(
                self._drop_costly_learners(draw(grid.structure), kept, rng), draw, kept
            )
        return None

    def _tpe(self, number: int, history: Sequence[Trial], rng: np.random.Generator) -> Draw:
        values = _scalarise(history, AIMS[number % len(AIMS)])
        best = np.argsort(values, kind="stable")[:_BEST].tolist()
        shown = sorted({*best, *range(max(0, len(history) - _LATEST), len(history))})
        self._history.shown = [
            _frozen(history[at], values[at]) for at in shown if history[at].state != "failed"
        ]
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

        return draw

    def _favoured(self, rng: np.random.Generator) -> Params:
        """The space's favoured entries, each with chance `_FAVOURED_SHARE`.

        On a small table TPE climbs on luck, and erratic recipes have the most of it. Luck
        fades with the root of the rows, and so does the favour.
        """
        space, first = self._grid.space, self._grid.first_settings
        learners = [name for name in space.favoured.learners if name in space.learners]
        wishes: list[Params] = [
            {f"use.{name}": True for name in learners},
            {key: value for name in learners for key, value in first(f"base.{name}").items()},
        ]
        for stage in STAGES:
            if (name := getattr(space.favoured, stage, None)) in space.choices(stage):
                wishes.append({stage: name} | first(f"{stage}.{name}"))
        share = _FAVOURED_SHARE * min(1, (_SMALL_TABLE / self._rows) ** 0.5)
        granted = [wish for wish in wishes if rng.random() < share]
        return {key: value for wish in granted for key, value in wish.items()}

    def _least_tried(self, history: Sequence[Trial], rng: np.random.Generator) -> Params:
        """The entry of the space that has had the fewest turns, so that each gets some."""
        turns = Counter(entry for trial in history for entry in trial.params.items())
        structure: dict[str, Any] = self._grid.structure
        entries = [(stage, name) for stage in STAGES for name in structure[stage].choices]
        entries += [(f"use.{name}", True) for name in self._grid.space.learners]
        return dict(
            [min((entries[at] for at in rng.permutation(len(entries))), key=turns.__getitem__)]
        )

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
        allowance = 3 * np.median(list(costs.values())) * rng.lognormal()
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


def _scalarise(history: Sequence[Trial], aim: Aim) -> list[float]:
    best = min((trial for trial in history if trial.state == "complete"), key=loss_of)
    unit = max(standard_error(best.jackknife), 1e-6)
    return [
        loss_of(trial) / unit
        - aim.stability * trial.stability_score
        + aim.halving * log2(max(len(trial.features), 1))
        + _HALVING_THE_COST * log2(trial.cost)
        for trial in history
    ]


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
