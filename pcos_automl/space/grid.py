"""A space fitted to one dataset: Optuna distributions in, a recipe out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, inf, log, sqrt
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from pcos_automl.components.registry import AVERAGE, LEARNERS, NONE, Step
from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.errors import OptionError
from pcos_automl.pipeline.recipe import PROJECTION, YOUDEN, Recipe
from pcos_automl.pipeline.selection import Prices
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
_PRESETS_BEFORE_BUDGETS = 3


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


def first_values(distributions: Distributions) -> Params:
    """The first of each list, and the middle of each range."""
    return {name: _first_value(values) for name, values in distributions.items()}


@dataclass(frozen=True)
class Preset:
    """A recipe to try before any proposal, and the rules that take it unless it is beaten."""

    params: Params
    default_for: tuple[str, ...] = ()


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
    prices: Prices = ()
    budgets: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if self.max_features is not None and self.max_features < len(self.required):
            raise OptionError("--max-features is below the number of --require columns. Raise it.")
        if not self.selectors:
            raise OptionError(
                "This space has no selector, so it cannot keep to --max-features or "
                "--max-price. Add a selector to the space, or leave the option out."
            )

    def width(self, backbone: str | None) -> int:
        """How many candidate columns a recipe on this backbone has."""
        return self._widths[TABLE] + (self._widths[backbone] if backbone else 0)

    @cached_property
    def _widths(self) -> dict[str, int]:
        blocks = self.dataset.blocks.items()
        return {name: len({column.feature for column in block.columns}) for name, block in blocks}

    @cached_property
    def _full_price(self) -> float:
        return round(sum(price for _, price, _ in self.prices), 9)

    @cached_property
    def _widest(self) -> int:
        return max(map(self.width, [None, *self.dataset.backbones]))

    @cached_property
    def _capped(self) -> bool:
        return self.max_features is not None and self.max_features < self._widest

    @cached_property
    def selectors(self) -> list[str]:
        too_dear = bool(self.budgets) and self.budgets[-1] < self._full_price
        needs_all = (NONE.name, PROJECTION) if self._capped or too_dear else ()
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
        if self.space.distil:
            choices["distilled"] = [False, True]
        if self.budgets:
            choices["budget"] = list(self.budgets[::-1])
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

    def entry_costs(self, rows: int) -> dict[tuple[str, Any], float]:
        """The predicted seconds of a fit of each entry, by its parameter's name and value."""
        costs: dict[tuple[str, Any], float] = {}
        for stage in SINGLE:
            columns = len(self.space.learners) if stage.key == "meta" else self._widest
            for name in (
                self.selectors if stage.key == "selector" else self.space.choices(stage.key)
            ):
                parts = [name, *stage.components[name].members]
                costs[stage.key, name] = sum(
                    stage.components[part].seconds(rows, columns, {}) for part in parts
                )
        for name in self.space.learners:
            costs[f"use.{name}", True] = LEARNERS[name].seconds(rows, self._widest, {})
        return costs

    @cached_property
    def unfavoured(self) -> frozenset[tuple[str, Any]]:
        """The entries that the space passes over where it favours another that it has."""
        entries: list[tuple[str, Any]] = []
        for stage in (*STAGES, "learners"):
            favoured, offered = getattr(self.space.favoured, stage), self.space.choices(stage)
            if not offered.keys().isdisjoint(favoured):
                others = [name for name in offered if name not in favoured]
                entries += [
                    (f"use.{n}", True) if stage == "learners" else (stage, n) for n in others
                ]
        return frozenset(entries)

    def learners(self, params: Mapping[str, Any]) -> list[str]:
        return [name for name in self.space.learners if params[f"use.{name}"]]

    def prefixes(self, params: Mapping[str, Any]) -> list[str]:
        """The keys in `settings` of a structure's components."""
        stages = [f"{stage}.{params[stage]}" for stage in STAGES]
        return stages + [f"base.{name}" for name in self.learners(params)]

    def complete(self, structure: Params, draw: Draw) -> Params:
        """Add the settings of the structure's components."""
        params = dict(structure)
        width = self.width(params.get("backbone"))
        counts = [count for count in self.counts if count <= width] or self.counts[:1]
        params["feature_count"] = min(counts, key=lambda c: abs(log(c / params["feature_count"])))
        for prefix in self.prefixes(params):
            params |= draw(self.settings[prefix])
        return params

    def recipe(self, params: Mapping[str, Any]) -> Recipe:
        def step(role: str, name: str) -> Step:
            prefix = f"{role}.{name}"
            return Step(
                name, {key[len(prefix) + 1 :]: params[key] for key in self.settings[prefix]}
            )

        steps: dict[str, Any] = {stage: step(stage, params[stage]) for stage in STAGES}
        learners = tuple(step("base", name) for name in self.learners(params))
        nothing_to_weigh = len(learners) == 1 and params["meta"] in ("weighted_average", "blend")
        if nothing_to_weigh:
            steps["meta"] = AVERAGE
        as_they_are = steps["sampler"] == NONE and not params.get("augment", False)
        can_follow = as_they_are and any(LEARNERS[step.name].follows_reference for step in learners)
        selects = params["selector"] not in (NONE.name, PROJECTION)
        limited = selects and params.get("budget", inf) < self._full_price
        return Recipe(
            learners=learners,
            **steps,
            feature_count=None if steps["selector"] == NONE else params["feature_count"],
            required=self.required,
            rank_after_sampling=self.space.rank_after_sampling,
            backbone=params.get("backbone"),
            augment=params.get("augment", False),
            # Resampling shifts the risks for certain, so nothing is gained by doubting it.
            calibration=self.space.calibration if steps["sampler"] == NONE else "sigmoid",
            threshold=self.threshold,
            distilled=can_follow and params.get("distilled", False),
            prices=self.prices if limited else (),
            budget=params["budget"] if limited else None,
        )

    @cached_property
    def presets(self) -> list[Preset]:
        """The space's portfolio as far as it applies, once for each backbone, without repeats.

        With prices, the first selecting recipe is also tried on each smaller budget.
        """
        presets = self._presets_of(self.space.portfolio)
        presets = presets or self._presets_of([Start(learners=[next(iter(self.space.learners))])])
        if first := next((p for p in presets if self.recipe(p.params).selects), None):
            after = min(len(presets), _PRESETS_BEFORE_BUDGETS)
            presets[after:after] = [Preset(first.params | {"budget": b}) for b in self.budgets[:-1]]
        distinct: dict[Recipe, Preset] = {}
        for preset in presets:
            earlier = distinct.setdefault(recipe := self.recipe(preset.params), preset)
            rules = dict.fromkeys(earlier.default_for + preset.default_for)
            distinct[recipe] = Preset(earlier.params, tuple(rules))
        return list(distinct.values())

    def _presets_of(self, starts: Sequence[Start]) -> list[Preset]:
        return [
            Preset(params, tuple(start.default_for))
            for start in starts
            for backbone in [*self.dataset.backbones] or (None,)
            if (params := self._start(start, backbone))
        ]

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
        return self.complete(structure, draw)


def _allows(distribution: Any, wanted: Params, name: str) -> bool:
    if name not in wanted:
        return False
    if isinstance(distribution, CategoricalDistribution):
        return wanted[name] in distribution.choices
    return bool(distribution.low <= wanted[name] <= distribution.high)
