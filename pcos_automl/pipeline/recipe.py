"""A frozen description of one pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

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
from pcos_automl.measures.arrays import Ints
from pcos_automl.pipeline.stages import PREPARATION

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
        How many columns are kept, `required` ones included; for PCA projection, how many
        components.
    rank_after_sampling
        Rank the resampled training rows, as the papers do, instead of the real ones.
    backbone, augment
        The block of image features, and whether its augmented copies are trained on.
    threshold
        `Step("youden")`, `Step("sensitivity", {"at_least": 0.9})` or
        `Step("fixed", {"risk": 0.5})`.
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
    calibration: Literal["sigmoid", "none"] = "sigmoid"
    threshold: Step = YOUDEN

    @property
    def selects(self) -> bool:
        """Whether the pipeline needs only some of the columns."""
        return self.selector.name not in (NONE.name, PROJECTION)

    @property
    def additive(self) -> bool:
        """Whether the log odds are a sum of one term a column, which a calculator can hold."""
        return (
            len(self.learners) == 1
            and self.learners[0].name in ("additive", "logistic")
            and self.meta == AVERAGE
            and self.imputer.name != "ppca"
            and self.scaler.name != "quantile"
            and self.selector.name != PROJECTION
            and self.backbone is None
        )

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
        if self.meta != AVERAGE or len(self.learners) > 1:
            learners += f", combined by {META_LEARNERS[self.meta.name].title}"
        steps = [(stage, getattr(self, stage.key)) for stage in PREPARATION]
        return "; ".join(
            [
                *([f"{self.backbone} features"] if self.backbone else []),
                *(["augmented images"] if self.augment else []),
                f"{selection}, top {self.feature_count}" if self.feature_count else selection,
                *(stage.components[step.name].title for stage, step in steps if step != NONE),
                learners,
            ]
        )


def chosen_columns(order: Ints, required: Sequence[int], count: int | None) -> Ints:
    """The required columns and the best of the rest, `count` in all, in the table's order."""
    ranked = np.concatenate([np.array(required, dtype=int), order[~np.isin(order, required)]])
    return np.sort(ranked[:count])
