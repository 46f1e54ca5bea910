"""What a study optimises. Every objective is a search score, and none is performance."""

from collections.abc import Callable
from dataclasses import dataclass

from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.search.trial import Trial


@dataclass(frozen=True)
class Objective:
    """`name` is the key in JSON, and `title` the label on an axis or in Optuna's view."""

    name: str
    title: str
    maximise: bool
    value: Callable[[Trial], float]

    def loss(self, trial: Trial) -> float:
        """The value, signed so that lower is better."""
        return -self.value(trial) if self.maximise else self.value(trial)


def score(metric: str) -> Objective:
    higher = METRICS[metric].higher_is_better
    return Objective("score", f"{metric} (search score)", higher, lambda t: t.metrics[metric])


STABILITY = Objective("stability", "stability (search score)", True, lambda t: t.stability_score)
PRICE = Objective("price", "price", False, lambda t: t.price or 0.0)
SIZE = Objective("feature_count", "feature count", False, lambda t: len(t.features))
