"""What the report and the dashboard both draw from a study's trials."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pcos_automl.data.schema import is_image_feature
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.search.choice import completed
from pcos_automl.study.study import Study

IMAGE = "The image"
NOT_PERFORMANCE = "Search scores rank the trials. They overstate performance: do not report them."
_MOST_FEATURES = 25


@dataclass(frozen=True)
class Frequency:
    """How often a feature was selected.

    Attributes
    ----------
    trials
        Its share of the completed trials that select features.
    folds
        Its share of the estimate's outer folds; None without an estimate.
    """

    name: str
    trials: float
    folds: float | None
    chosen: bool


def score_title(study: Study) -> str:
    metric = METRICS[study.settings.metric]
    better = "higher" if metric.higher_is_better else "lower"
    return f"Search score ({metric.title}; {better} is better)"


def feature_frequencies(study: Study) -> list[Frequency]:
    """The features that were selected most, in that order; none if no trial selects."""
    selections = [trial.features for trial in completed(study.trials) if trial.recipe.selects]
    if not selections:
        return []
    backbones = {trial.recipe.backbone for trial in study.trials} - {None}

    def merged(names: Iterable[str]) -> list[str]:
        own = (IMAGE if any(is_image_feature(n, b) for b in backbones) else n for n in names)
        return list(dict.fromkeys(own))

    def shares(sets: Sequence[Sequence[str]]) -> dict[str, float]:
        counts = Counter(name for names in sets for name in merged(names))
        return {name: count / len(sets) for name, count in counts.items()}

    trials, chosen = shares(selections), set(merged(study.chosen().features))
    folds = shares(study.estimate.outer_features) if study.estimate else {}
    names = sorted(trials | folds, key=lambda name: (-trials.get(name, 0), -folds.get(name, 0)))
    return [
        Frequency(name, trials.get(name, 0), folds.get(name, 0) if folds else None, name in chosen)
        for name in names[:_MOST_FEATURES]
    ]
