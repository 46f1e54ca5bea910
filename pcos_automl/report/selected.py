"""The selected pipeline in words, without the steps that had nothing to act on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcos_automl.components.registry import LEARNERS, NONE, REFERENCE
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
        if self.is_stack:
            return f"a stack of {joined(learners)}, combined on out-of-fold predictions by {meta}"
        if len(learners) > 1:
            return f"{meta} of {joined(learners)}"
        article = "an" if learners[0][0] in "aeiouAEIOUX" else "a"
        return f"{article} {learners[0].removesuffix(' model')} model"

    @property
    def is_stack(self) -> bool:
        return self._recipe.meta.name in LEARNERS

    def reference(self) -> str:
        if not self._recipe.needs_reference:
            return ""
        said = f"The reference model was a {LEARNERS[REFERENCE.name].title} on all candidates"
        if self._recipe.distilled:
            return f"{said}, and the additive model was fitted to its risks [@projection]."
        return f"{said} [@projection]."

    def calibration(self) -> str:
        combiner = self.subject.model.classifier.pipeline_["combine"]
        if (combiner.intercept_, combiner.slope_) == (0, 1):
            return "Its risks were not recalibrated."
        shrunk = "a shrunken form of " if self._recipe.calibration == "shrunk" else ""
        return f"Its risks were calibrated on out-of-fold scores by {shrunk}Platt scaling [@platt]."

    def imputation(self) -> str:
        model, dataset = self.subject.model, self.subject.study.dataset
        gaps = np.isnan(training_rows(model, dataset, np.arange(len(dataset.labels))))
        filled = []
        if gaps[:, self._measured].any():
            filled.append(f"measurements were filled by {self._titles('imputer')[0]}")
        if gaps[:, ~self._measured].any():
            filled.append("categories were filled with the commonest one")
        if not filled:
            return ""
        return (
            f"For fitting, missing {' and missing '.join(filled)}. A new patient's risk is "
            "averaged over the values that an empty cell could hold."
        )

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
