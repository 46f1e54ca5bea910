"""The stages of a pipeline, in the order that a recipe lists them."""

from collections.abc import Mapping
from dataclasses import dataclass

from pcos_automl.components import registry
from pcos_automl.components.component import Component


@dataclass(frozen=True)
class Stage:
    """A place in a pipeline. `key` names it in a recipe, in a space and in a trial's parameters."""

    key: str
    title: str
    components: Mapping[str, Component]


# These turn the measurements into numbers that a learner can take, one after another.
TRANSFORMS = (
    Stage("imputer", "Imputer", registry.IMPUTERS),
    Stage("outliers", "Outliers", registry.OUTLIERS),
    Stage("scaler", "Scaler", registry.SCALERS),
)
PREPARATION = (*TRANSFORMS, Stage("sampler", "Sampler", registry.SAMPLERS))
# A recipe takes one entry of each of these, and any set of the base learners.
SINGLE = (
    *PREPARATION,
    Stage("selector", "Selector", registry.SELECTORS),
    Stage("meta", "Meta-learner", registry.META_LEARNERS),
)
STAGES = {stage.key: stage for stage in (*SINGLE, Stage("learners", "Learner", registry.LEARNERS))}
