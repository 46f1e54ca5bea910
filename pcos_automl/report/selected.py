"""The selected pipeline in words, without the steps that had nothing to act on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcos_automl.components.registry import AVERAGE, NONE
from pcos_automl.measures.arrays import Mask
from pcos_automl.model.background import training_rows
from pcos_automl.pipeline.recipe import PROJECTION, Recipe
from pcos_automl.pipeline.stages import STAGES
from pcos_automl.report.prose import joined
from pcos_automl.report.subject import Subject


@dataclass(frozen=True)
class SelectedPipeline:
    """Each method gives a phrase or a sentence, which is empty if there is nothing to say."""

    subject: Subject

    @property
    def _recipe(self) -> Recipe:
        return self.subject.trial.recipe

    @cached_property
    def _measured(self) -> Mask:
        return np.array([not c.levels for c in self.subject.model.manifest.schema.columns])

    def _titles(self, stage: str) -> list[str]:
        steps = [step for step in self._recipe.steps(stage) if step != NONE]
        return [STAGES[stage].components[step.name].title for step in steps]

    def selector(self) -> str:
        return self._titles("selector")[0] if self._recipe.selects else ""

    def learners(self) -> str:
        """Such as "a weighted average of logistic regression and LightGBM"."""
        learners, (meta,) = self._titles("learners"), self._titles("meta")
        if self._recipe.meta == AVERAGE:
            return (
                f"{meta} of {joined(learners)}" if learners[1:] else f"one learner, {learners[0]}"
            )
        return f"a stack of {joined(learners)}, combined on out-of-fold predictions by {meta}"

    def imputation(self) -> str:
        model, dataset = self.subject.model, self.subject.study.dataset
        gaps = np.isnan(training_rows(model, dataset, np.arange(len(dataset.labels)))).any(axis=0)
        filled = []
        if gaps[self._measured].any():
            filled.append(f"measurements were filled by {self._titles('imputer')[0]}")
        if gaps[~self._measured].any():
            filled.append("categories were filled with the commonest one")
        return f"For fitting, missing {' and missing '.join(filled)}." if filled else ""

    def preparation(self) -> str:
        columns, said = self.subject.model.manifest.schema.columns, []
        if self._measured.any() and (steps := self._titles("outliers") + self._titles("scaler")):
            said.append(f"Measurements went through {joined(steps)}.")
        if any(column.levels > 2 for column in columns):
            said.append("Categories were one-hot encoded.")
        if self._recipe.selector.name == PROJECTION:
            said.append(f"The learners saw {self._recipe.feature_count} principal components.")
        if self._recipe.augment:
            said.append("Augmented copies of the images were trained on, and never scored.")
        return " ".join(said)

    def resampling(self) -> str:
        samplers = self._titles("sampler")
        return f"Training rows alone were rebalanced by {samplers[0]}." if samplers else ""
