"""A space fitted to one dataset: Optuna distributions in, a recipe out."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import ceil, log, sqrt
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from pcos_automl.components.registry import AVERAGE, NONE, Step
from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.errors import OptionError
from pcos_automl.pipeline.recipe import PROJECTION, YOUDEN, Recipe
from pcos_automl.pipeline.stages import SINGLE
from pcos_automl.space.definition import Range, Space, Start, Value

Params = dict[str, Any]
Distributions = dict[str, BaseDistribution]
Draw = Callable[[Distributions], Params]

STAGES = tuple(stage.key for stage in SINGLE)
# Feature counts come from a ladder, so that trials share base fits.
_LADDER = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200, 300, 500, 1000)
# Dropping only the last few columns is no selection, yet it can look perfectly stable.
_LARGEST_SHARE = 0.8


def _distribution(values: Range | list[Value]) -> BaseDistribution:
    if not isinstance(values, Range):
        return CategoricalDistribution(values)
    if isinstance(values.low, int) and isinstance(values.high, int):
        return IntDistribution(values.low, values.high, log=values.log)
    return FloatDistribution(values.low, values.high, log=values.log)


def _first_value(distribution: Any) -> Value:
    if isinstance(distribution, CategoricalDistribution):
        return distribution.choices[0]
    low, high = distribution.low, distribution.high
    middle: float = sqrt(low * high) if distribution.log else (low + high) / 2
    return round(middle) if isinstance(distribution, IntDistribution) else middle


@dataclass(frozen=True, eq=False)
class Grid:
    """The joint, conditional space of one study.

    A trial's parameters are its structure (`sampler`, `selector`, `feature_count`, `use.svm` and
    so on) and the settings of the components in it (`sampler.smote.k_neighbors`, `base.svm.C`).
    """

    space: Space
    dataset: Dataset
    max_features: int | None = None
    required: tuple[str, ...] = ()
    threshold: Step = YOUDEN

    def __post_init__(self) -> None:
        if self.max_features is not None and self.max_features < len(self.required):
            raise OptionError("--max-features is below the number of --require columns. Raise it.")
        if not self.selectors:
            raise OptionError(
                "This space has no selector, so it cannot keep to --max-features. "
                "Add a selector to the space, or leave the option out."
            )

    def width(self, backbone: str | None) -> int:
        """How many candidate columns a recipe on this backbone has."""
        return sum(len(self.dataset.blocks[name].columns) for name in {TABLE, backbone or TABLE})

    @cached_property
    def _widest(self) -> int:
        return max(map(self.width, [None, *self.dataset.backbones]))

    @cached_property
    def _capped(self) -> bool:
        return self.max_features is not None and self.max_features < self._widest

    @cached_property
    def selectors(self) -> list[str]:
        needs_all = (NONE.name, PROJECTION) if self._capped else ()
        return [name for name in self.space.selector if name not in needs_all]

    @cached_property
    def counts(self) -> list[int]:
        """The feature counts on offer."""
        most = min(self.max_features or self._widest, self._widest)
        least = min(len(self.required) + 1, most)
        if self.space.feature_count:
            wanted = self.space.feature_count
        else:
            wanted = [count for count in _LADDER if count <= _LARGEST_SHARE * self._widest]
            if self._capped or NONE.name not in self.selectors:
                wanted.append(most)
        return sorted({min(max(count, least), most) for count in wanted}) or [most]

    @cached_property
    def structure(self) -> Distributions:
        """The choices that every trial makes."""
        choices: dict[str, list[Any]] = {stage: [*self.space.choices(stage)] for stage in STAGES}
        choices["selector"] = self.selectors
        if self.dataset.backbones:
            choices["backbone"] = self.dataset.backbones
        if len(self.dataset.parents):
            choices["augment"] = [False, True]
        choices |= {f"use.{name}": [False, True] for name in self.space.learners}
        return {
            **{name: CategoricalDistribution(values) for name, values in choices.items()},
            "feature_count": IntDistribution(self.counts[0], self.counts[-1], log=True),
        }

    @cached_property
    def settings(self) -> dict[str, Distributions]:
        """Each component's own distributions, by its prefix."""
        keys = {**{stage: stage for stage in STAGES}, "base": "learners"}
        return {
            f"{role}.{name}": {
                f"{role}.{name}.{key}": _distribution(values) for key, values in settings.items()
            }
            for role, source in keys.items()
            for name, settings in self.space.choices(source).items()
        }

    @cached_property
    def distributions(self) -> Distributions:
        every = dict(self.structure)
        for group in self.settings.values():
            every |= group
        return every

    def learners(self, params: Mapping[str, Any]) -> list[str]:
        return [name for name in self.space.learners if params[f"use.{name}"]]

    def first_settings(self, prefix: str) -> Params:
        return {name: _first_value(d) for name, d in self.settings[prefix].items()}

    def complete(self, structure: Params, draw: Draw, fixed: Params) -> Params:
        """Add the settings of the structure's components, drawing those that are not `fixed`."""
        params = dict(structure)
        width = self.width(params.get("backbone"))
        counts = [count for count in self.counts if count <= width] or self.counts[:1]
        params["feature_count"] = min(counts, key=lambda c: abs(log(c / params["feature_count"])))
        prefixes = [f"{stage}.{params[stage]}" for stage in STAGES]
        for prefix in prefixes + [f"base.{name}" for name in self.learners(params)]:
            own = self.settings[prefix]
            params |= (
                {name: fixed[name] for name in own} if own.keys() <= fixed.keys() else draw(own)
            )
        return params

    def recipe(self, params: Mapping[str, Any]) -> Recipe:
        def step(role: str, name: str) -> Step:
            prefix = f"{role}.{name}"
            return Step(
                name, {key[len(prefix) + 1 :]: params[key] for key in self.settings[prefix]}
            )

        steps: dict[str, Any] = {stage: step(stage, params[stage]) for stage in STAGES}
        learners = tuple(step("base", name) for name in self.learners(params))
        nothing_to_weigh = len(learners) == 1 and params["meta"] == "weighted_average"
        if nothing_to_weigh:
            steps["meta"] = AVERAGE
        return Recipe(
            learners=learners,
            **steps,
            feature_count=None if steps["selector"] == NONE else params["feature_count"],
            required=self.required,
            rank_after_sampling=self.space.rank_after_sampling,
            backbone=params.get("backbone"),
            augment=params.get("augment", False),
            threshold=self.threshold,
        )

    def portfolio(self) -> Iterator[Params]:
        """The starting recipes that this space allows, once for each backbone."""
        for start in self.space.portfolio or [Start(learners=[next(iter(self.space.learners))])]:
            for backbone in [*self.dataset.backbones] or (None,):
                if params := self._start(start, backbone):
                    yield params

    def _start(self, start: Start, backbone: str | None) -> Params | None:
        if not self.space.learners.keys() >= set(start.learners):
            return None
        if len(start.learners) > (self.space.max_learners or len(start.learners)):
            return None

        def draw(distributions: Distributions) -> Params:
            wanted = start.settings | {stage: getattr(start, stage) for stage in STAGES}
            return {
                name: wanted[name] if _allows(values, wanted, name) else _first_value(values)
                for name, values in distributions.items()
            }

        structure = draw(self.structure) | {f"use.{name}": True for name in start.learners}
        half = ceil(self.width(backbone) / 2)
        count = min(start.feature_count, half) if start.feature_count else self.counts[-1]
        structure |= {"feature_count": count, **({"backbone": backbone} if backbone else {})}
        return self.complete(structure, draw, {})


def _allows(distribution: Any, wanted: Params, name: str) -> bool:
    if name not in wanted:
        return False
    if isinstance(distribution, CategoricalDistribution):
        return wanted[name] in distribution.choices
    return bool(distribution.low <= wanted[name] <= distribution.high)
