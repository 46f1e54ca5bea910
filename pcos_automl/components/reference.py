"""The reference model, whose risks guide the projection selector and a distilled learner."""

from collections.abc import Sequence

from pcos_automl.components.learners import fit_learner, learner_scores
from pcos_automl.components.registry import REFERENCE
from pcos_automl.components.robust import robust_copy
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.outcome.calibration import expit


def reference_risks(X: Floats, y: Ints, levels: Sequence[int], seed: int) -> Floats:
    """The reference model's risks for the rows that it was fitted on, from all their columns."""
    Z = robust_copy(X, levels)
    return expit(learner_scores(REFERENCE.name, fit_learner(REFERENCE, Z, y, seed), Z))
