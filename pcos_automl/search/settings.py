"""A search's options, in three groups: what makes the study, how far it goes, and where it runs."""

from collections.abc import Collection
from dataclasses import dataclass
from numbers import Integral, Real

from pcos_automl.components.registry import Step
from pcos_automl.errors import OptionError
from pcos_automl.measures.outcome.metrics import OBJECTIVES
from pcos_automl.pipeline.plan import SCHEME, Scheme
from pcos_automl.pipeline.recipe import YOUDEN
from pcos_automl.pipeline.selection import Prices
from pcos_automl.search.choice import RULES
from pcos_automl.search.objectives import PRICE, STABILITY, Objective, score
from pcos_automl.space.definition import Space

ESTIMATES = ("full", "nested", "none")
DEFAULT_TRIALS = 200


def check_choice(option: str, value: object, allowed: Collection[str]) -> None:
    if value not in allowed:
        raise OptionError(f"--{option} must be one of {', '.join(allowed)}, not {value!r}.")


def _check_whole(option: str, value: object, least: int) -> None:
    if value is not None and not (isinstance(value, Integral) and least <= int(value) < 2**31):
        raise OptionError(f"--{option} must be a whole number from {least}, not {value!r}.")


@dataclass(frozen=True)
class Settings:
    """What decides the sequence of trials. A study never changes these."""

    space: Space
    metric: str = "log_loss"
    stability: bool = True
    max_features: int | None = None
    require: tuple[str, ...] = ()
    sensitivity: float | None = None
    seed: int = 0
    window: int = 8
    pruning: bool = True
    proposals: str = "tpe"
    prices: Prices = ()
    max_price: float | None = None
    scheme: Scheme = SCHEME

    def __post_init__(self) -> None:
        check_choice("metric", self.metric, OBJECTIVES)
        check_choice("proposals", self.proposals, ("tpe", "random"))
        _check_whole("max-features", self.max_features, 1)
        _check_whole("seed", self.seed, 0)
        _check_whole("window", self.window, 1)
        if self.sensitivity is not None and not 0 < self.sensitivity <= 1:
            raise OptionError("--sensitivity is a share above 0 and at most 1, such as 0.9.")
        if self.max_price is not None and not self.max_price >= 0:
            raise OptionError(f"--max-price must be a number from 0, not {self.max_price!r}.")

    @property
    def objectives(self) -> list[Objective]:
        objectives = [score(self.metric)]
        if self.stability:
            objectives.append(STABILITY)
        if self.prices:
            objectives.append(PRICE)
        return objectives

    @property
    def threshold(self) -> Step:
        return Step("sensitivity", {"at_least": self.sensitivity}) if self.sensitivity else YOUDEN


@dataclass(frozen=True)
class Goal:
    """How far a study goes and what it reports. Each run may set these anew.

    With neither `trials` nor `time_limit`, a search runs `DEFAULT_TRIALS`.
    """

    trials: int | None = None
    time_limit: float | None = None
    choose: str = "stable"
    estimate: str = "full"

    def __post_init__(self) -> None:
        _check_whole("trials", self.trials, 1)
        check_choice("choose", self.choose, RULES)
        check_choice("estimate", self.estimate, ESTIMATES)
        limit = self.time_limit
        if limit is not None and not (isinstance(limit, Real) and 0 < limit < float("inf")):
            raise OptionError(f"--time must be a number of seconds above 0, not {limit!r}.")

    @property
    def budget(self) -> int | None:
        return self.trials or (None if self.time_limit else DEFAULT_TRIALS)


@dataclass(frozen=True)
class Resources:
    """Where tasks run. No result depends on these.

    `jobs` is a number of worker processes, -1 for one a core, or None for this process itself.
    """

    jobs: int | None = None
    cluster: str | None = None
    task_timeout: float = 900.0

    def __post_init__(self) -> None:
        if self.jobs == 0:
            raise OptionError("--jobs must be at least 1, or -1 for all cores.")
        if not self.task_timeout > 0:
            raise OptionError("--task-timeout must be a number of seconds above 0.")
