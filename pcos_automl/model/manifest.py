"""recipe.json: all that a model is, apart from its fitted parameters."""

from dataclasses import dataclass, field
from typing import Literal

from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.schema import Schema
from pcos_automl.measures.intervals import Interval
from pcos_automl.measures.outcome.decision import SensitivityTable
from pcos_automl.pipeline.recipe import Recipe

FORMAT = 2
ThresholdRule = Literal["kept", "sensitivity", "fixed"]
_SAME_AT_ANY_PREVALENCE = {"roc_auc", "sensitivity", "specificity", "balanced_accuracy"}
_SAME_AT_ANY_THRESHOLD = {
    "roc_auc", "average_precision", "log_loss", "brier", "calibration_slope",
    "calibration_intercept",
}  # fmt: skip


@dataclass(frozen=True)
class Origin:
    """Where a recipe came from.

    `estimate` is the study's, and None unless this is the pipeline that the study's rule chose.
    `selection` says how stable the choice of columns is. `readable` says, for a model that is not
    additive, how to get a calculator and at what cost. `rivals` are additive recipes that the
    search might have chosen on another cohort.
    """

    study: str = ""
    trial: int | None = None
    seed: int = 0
    data_options: DataOptions = NO_OPTIONS
    stability: float | None = None
    estimate: dict[str, Interval] | None = None
    verdicts: tuple[str, ...] = ()
    selection: tuple[str, ...] = ()
    readable: str = ""
    rivals: tuple[Recipe, ...] = ()


@dataclass(frozen=True)
class Recalibration:
    """One run of `recalibrate`.

    Attributes
    ----------
    method
        What moved the risks: new log odds = `intercept` + `slope` * former log odds.
    rule, sensitivity
        Where the threshold comes from. "kept" calls the same patients positive as before.
    prevalence
        The share with the outcome that the risks now assume.
    rows, positives
        The labelled rows that were used; 0 if there were none.
    performance
        On those rows, each scored by a recalibration that was fitted without it.
    """

    method: Literal["none", "prevalence", "intercept", "intercept and slope"]
    intercept: float
    slope: float
    rule: ThresholdRule
    sensitivity: float | None
    prevalence: float
    rows: int = 0
    positives: int = 0
    performance: dict[str, Interval] | None = None

    def describe(self) -> list[str]:
        """What was done, in sentences."""
        rows = f"{self.rows:,} new rows, {self.positives:,} of them positive"
        line = f"new log odds = {self.intercept:.3f} + {self.slope:.3f} x former log odds"
        risks = {
            "none": "The risks were not changed.",
            "prevalence": f"The risks were moved to a prevalence of {100 * self.prevalence:.3g}% "
            f"({line}). This assumes that patients with the outcome, and those without, resemble "
            "their counterparts in the former population.",
            "intercept": f"The intercept was fitted again on {rows} ({line}).",
            "intercept and slope": f"The intercept and slope were fitted again on {rows} ({line}).",
        }
        source = "the new rows" if self.rows else "the table of thresholds that the model stores"
        threshold = {
            "kept": "The threshold moved with the risks, so that a complete row gets the same "
            "decision as before.",
            "sensitivity": f"The threshold was set for a sensitivity of {self.sensitivity}, from "
            f"{source}.",
            "fixed": "The threshold was set by the user.",
        }
        return [risks[self.method], threshold[self.rule]]


@dataclass(frozen=True)
class Manifest:
    """A model's description.

    Attributes
    ----------
    schema
        Lists only the columns that the model needs.
    probe
        The risks of a few made-up patients, which loading checks.
    digest
        The SHA-256 of pipeline.skops.
    population
        The training cohort, in words.
    sensitivity_table
        The thresholds for other sensitivities. Format 1 has none.
    recalibrations
        What `recalibrate` did, oldest first.
    """

    recipe: Recipe
    schema: Schema
    origin: Origin
    threshold: float
    rows: int
    positives: int
    synthetic: bool
    caveats: tuple[str, ...]
    versions: dict[str, str] = field(default_factory=dict)
    probe: tuple[float, ...] = ()
    digest: str = ""
    population: str = ""
    sensitivity_table: SensitivityTable | None = None
    recalibrations: tuple[Recalibration, ...] = ()
    format: int = FORMAT

    @property
    def prevalence(self) -> float:
        """The share with the outcome that the risks assume."""
        if self.recalibrations:
            return self.recalibrations[-1].prevalence
        return self.positives / self.rows

    @property
    def expected(self) -> dict[str, Interval]:
        """The figures of performance that hold for the model as it is now."""
        figures = self.origin.estimate or {}
        for change in self.recalibrations:
            if change.performance:
                figures = change.performance
                continue
            kept = set(figures)
            if change.method != "none":
                kept &= _SAME_AT_ANY_PREVALENCE
            if change.rule != "kept":
                kept &= _SAME_AT_ANY_THRESHOLD
            figures = {name: figure for name, figure in figures.items() if name in kept}
        return figures
