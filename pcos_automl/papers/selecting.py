"""Narrow a part to the columns that an experiment keeps."""

from dataclasses import replace

import numpy as np

from pcos_automl.components.registry import NONE
from pcos_automl.measures.arrays import Mask
from pcos_automl.papers.cohort import Cohort
from pcos_automl.papers.definition import Selection
from pcos_automl.papers.protocol import Part
from pcos_automl.papers.ranking import within
from pcos_automl.pipeline.classifier import prepare
from pcos_automl.pipeline.recipe import PROJECTION, Preparation

# EEFOASelector scores the columns of its best subset from here up.
_IN_BEST_SUBSET = 2


def ranks_columns(selection: Selection) -> bool:
    return selection.selector.name not in (NONE.name, PROJECTION)


def kept_columns(part: Part, selection: Selection, cohort: Cohort) -> Mask:
    if not ranks_columns(selection):
        return np.ones(len(cohort.names), dtype=bool)
    selector = part.rank(selection.selector)
    if selection.threshold:
        return within(selector, cohort.count(selection.threshold))
    if selection.count:
        return selector.ranking_ <= cohort.count(selection.count)
    return np.asarray((selector.scores_ >= _IN_BEST_SUBSET) | (selector.ranking_ == 1))


def narrowed(part: Part, selection: Selection, cohort: Cohort, seed: int) -> Part:
    if selection.selector.name == PROJECTION and selection.count:
        projection = Preparation(NONE, NONE, NONE, NONE, cohort.count(selection.count))
        steps, train, _ = prepare(
            projection, (0,) * len(cohort.names), part.train, part.labels, seed
        )
        return replace(part, train=train, test=dict(steps)["project"].transform(part.test))
    kept = kept_columns(part, selection, cohort)
    return replace(part, train=part.train[:, kept], test=part.test[:, kept])
