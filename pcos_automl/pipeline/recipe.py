"""A frozen description of one pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pcos_automl.components.registry import (
    AVERAGE,
    LEARNERS,
    META_LEARNERS,
    NONE,
    SELECTORS,
    Step,
)
from pcos_automl.data.schema import is_image_feature
from pcos_automl.data.wording import listed
from pcos_automl.pipeline.selection import Prices
from pcos_automl.pipeline.stages import PREPARATION

Calibration = Literal["sigmoid", "shrunk", "none"]
YOUDEN = Step("youden")
_MEDIAN, _ZSCORE = Step("median"), Step("zscore")
PROJECTION = "pca_projection"


@dataclass(frozen=True)
class Preparation:
    """What happens to the chosen columns before any learner sees them."""

    imputer: Step
    outliers: Step
    scaler: Step
    sampler: Step
    components: int | None


@dataclass(frozen=True)
class Recipe:
    """One pipeline, from the user's columns to a risk and a decision.

    Attributes
    ----------
    feature_count
        How many columns are kept at most, `required` ones included; for PCA projection, how many
        components.
    rank_after_sampling
        Rank the resampled training rows, as the papers do, instead of the real ones.
    backbone, augment
        The block of image features, and whether its augmented copies are trained on.
    threshold
        `Step("youden")`, `Step("sensitivity", {"at_least": 0.9})` or
        `Step("fixed", {"risk": 0.5})`.
    distilled
        The additive learner is fitted to the reference model's risks, and not to the labels. That
        needs the real rows as they are, so it goes with no sampler and no augmentation.
    prices, budget
        For each test, its name, price and columns; and the most that the kept columns may cost.
    """

    learners: tuple[Step, ...]
    meta: Step = AVERAGE
    imputer: Step = _MEDIAN
    outliers: Step = NONE
    scaler: Step = _ZSCORE
    sampler: Step = NONE
    selector: Step = NONE
    feature_count: int | None = None
    required: tuple[str, ...] = ()
    rank_after_sampling: bool = False
    backbone: str | None = None
    augment: bool = False
    calibration: Calibration = "sigmoid"
    threshold: Step = YOUDEN
    distilled: bool = False
    prices: Prices = ()
    budget: float | None = None

    @property
    def selects(self) -> bool:
        """Whether the pipeline needs only some of the columns."""
        return self.selector.name not in (NONE.name, PROJECTION)

    @property
    def additive(self) -> bool:
        """Whether the log odds are a sum of one term a column, which a calculator can hold."""
        return (
            len(self.learners) == 1
            and LEARNERS[self.learners[0].name].additive
            and self.meta == AVERAGE
            and self.imputer.name != "ppca"
            and self.scaler.name != "quantile"
            and self.selector.name != PROJECTION
            and self.backbone is None
        )

    @property
    def needs_reference(self) -> bool:
        return self.distilled or SELECTORS[self.selector.name].follows_reference

    @property
    def ranking_sampler(self) -> Step:
        return self.sampler if self.rank_after_sampling else NONE

    @property
    def preparation(self) -> Preparation:
        components = self.feature_count if self.selector.name == PROJECTION else None
        return Preparation(self.imputer, self.outliers, self.scaler, self.sampler, components)

    def steps(self, stage: str) -> tuple[Step, ...]:
        """What the recipe has at a stage: one step, or for `learners` several."""
        return self.learners if stage == "learners" else (getattr(self, stage),)

    def list_features(self, names: Sequence[str], most: int = 50) -> str:
        """Features in words: the table's by name, and the image's, which have none, by count."""
        shown = [name for name in names if not is_image_feature(name, self.backbone)]
        if count := len(names) - len(shown):
            shown.insert(0, f"the image ({count:,} features from {self.backbone})")
        return listed(shown, len(shown), most)

    def describe(self) -> str:
        """The pipeline in words, without its hyperparameters."""
        selection = SELECTORS[self.selector.name].title
        learners = " + ".join(LEARNERS[learner.name].title for learner in self.learners)
        if self.distilled:
            learners += " (fitted to the reference model's risks)"
        if self.feature_count and self.selector.params.get("retained", 1) < 1:
            selection += (
                f", as many as retain {self.selector.params['retained'] * 100:g}% of its gain"
            )
        elif self.feature_count:
            selection += f", top {self.feature_count}"
        if self.budget is not None:
            selection += f", at a price of at most {self.budget:g}"
        if self.meta != AVERAGE or len(self.learners) > 1:
            learners += f", combined by {META_LEARNERS[self.meta.name].title}"
        steps = [(stage, getattr(self, stage.key)) for stage in PREPARATION]
        return "; ".join(
            [
                *([f"{self.backbone} features"] if self.backbone else []),
                *(["augmented images"] if self.augment else []),
                selection,
                *(stage.components[step.name].title for stage, step in steps if step != NONE),
                learners,
            ]
        )
