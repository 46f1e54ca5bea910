"""What is kept of a trial."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pcos_automl.pipeline.crossfit import Stability
from pcos_automl.pipeline.recipe import Recipe


@dataclass(frozen=True)
class Trial:
    """One recipe, and how far it got. Its figures are search scores: they flatter the winners.

    Attributes
    ----------
    features
        The columns that the recipe keeps on all of the search's rows.
    metrics
        Out-of-fold metrics; for a pruned trial, those of the last round that it ran.
    loss
        The objective, signed so that lower is better; an estimate if the trial was pruned.
    gain
        For a completed trial: how far its loss is below that of giving everyone the outcome rate.
    rounds, gaps
        For each round of the race that it ran: its rough loss, and that less its rival's.
    jackknife
        The objective with each block of patients left out, from which standard errors come.
    price
        What the tests for its features cost, in a study with prices.
    preset, default_for
        Whether it came from the space's portfolio, and the rules that take it unless it is beaten.
    """

    number: int
    params: dict[str, Any]
    recipe: Recipe
    cost: float
    state: Literal["complete", "pruned", "failed"] = "failed"
    reason: str | None = None
    features: tuple[str, ...] = ()
    stability: Stability | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    loss: float | None = None
    gain: float | None = None
    rounds: tuple[float, ...] = ()
    gaps: tuple[float | None, ...] = ()
    jackknife: tuple[float, ...] = ()
    price: float | None = None
    preset: bool = False
    default_for: tuple[str, ...] = ()

    @property
    def stability_score(self) -> float:
        """The stability objective, or 0 in a study without one."""
        return self.stability.corrected if self.stability else 0.0


def loss_of(trial: Trial) -> float:
    """The loss, for sorting: a trial without one comes last."""
    return float("inf") if trial.loss is None else trial.loss
