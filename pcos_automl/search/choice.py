"""The Pareto front, and which trial to take from a study."""

from collections.abc import Callable, Sequence

import numpy as np

from pcos_automl.errors import StudyError
from pcos_automl.measures.intervals import standard_error
from pcos_automl.search.trial import Trial, loss_of

# A noisy rival has a wide paired error, which must not excuse it: the gap is also held to this
# share of the best score's own standard error.
_WIDEST_GAP = 1 / 3
# Where the signal is weak, even that can be most of what the best model knows.
_LARGEST_SHARE_OF_GAIN = 0.05


def completed(trials: Sequence[Trial]) -> list[Trial]:
    """The completed trials, best score first."""
    return sorted((trial for trial in trials if trial.state == "complete"), key=loss_of)


def _improving(trials: Sequence[Trial], gain: Callable[[Trial], float]) -> list[Trial]:
    """Walk down the scores, and keep each trial that gains on all that score better."""
    kept: list[Trial] = []
    for trial in sorted(completed(trials), key=lambda trial: (loss_of(trial), -gain(trial))):
        if not kept or gain(trial) > gain(kept[-1]):
            kept.append(trial)
    return kept


def pareto_front(trials: Sequence[Trial]) -> list[Trial]:
    """The trials that none beats on both score and stability, best score first."""
    return _improving(trials, lambda trial: trial.stability_score)


def best_by_count(trials: Sequence[Trial]) -> list[Trial]:
    """What each feature count buys: the trials that no smaller one beats, smallest first."""
    return _improving(trials, lambda trial: -len(trial.features))[::-1]


def indistinguishable(trials: Sequence[Trial]) -> list[Trial]:
    """The trials within one paired standard error of the best score, best first."""
    ranked = completed(trials)
    best = ranked[0]
    gain = max(best.gain or 0.0, 0.0)
    widest = min(_WIDEST_GAP * standard_error(best.jackknife), _LARGEST_SHARE_OF_GAIN * gain)
    return [
        trial
        for trial in ranked
        if loss_of(trial) - loss_of(best)
        <= min(widest, standard_error(np.subtract(trial.jackknife, best.jackknife)))
    ]


def choose(trials: Sequence[Trial], rule: str) -> Trial:
    """Apply a rule: `stable`, `score` or `small`. Ties go to the better score."""
    if not completed(trials):
        reasons = [trial.reason for trial in trials if trial.state == "failed"]
        cause = f"The last failure: {reasons[-1]}" if reasons else "Run `pcos-automl resume`."
        raise StudyError(f"The study has no completed trial. {cause}")
    if rule == "score":
        return completed(trials)[0]
    close = indistinguishable(trials)
    if rule == "small":
        return min(close, key=lambda trial: (len(trial.features), -trial.stability_score))
    return min(close, key=lambda trial: (-trial.stability_score, len(trial.features)))
