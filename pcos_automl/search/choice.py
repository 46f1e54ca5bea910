"""The Pareto front, and which trial to take from a study."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log, log2, sqrt
from operator import le

import numpy as np

from pcos_automl.errors import StudyError
from pcos_automl.measures.folds import FOLDS
from pcos_automl.measures.intervals import refit_widening, standard_error
from pcos_automl.search.objectives import PRICE, SIZE, STABILITY, Objective
from pcos_automl.search.trial import Trial, loss_of

# Without a default: a noisy rival has a wide paired error, which must not excuse it, so its gap is
# also held to this share of the best score's own standard error.
WIDEST_GAP = 1 / 3
# Where the signal is weak, even that can be most of what the best model knows.
LARGEST_SHARE_OF_GAIN = 0.05
# In paired standard errors: the lead that counts among trials that all beat the default.
SECOND_BAR = refit_widening(FOLDS)


@dataclass(frozen=True)
class Rule:
    """A way to choose. Each worth is a share of the default's gain over the outcome rate.

    Attributes
    ----------
    description
        What it takes, for a reader.
    stability, halving, additive, price
        The worth of full stability over none, of half the features, of an additive model, and of
        saving the default's whole price.
    order
        In a study without a default: how the trials that are as good as the best are sorted.
    """

    description: str
    stability: float = 0.0
    halving: float = 0.0
    additive: float = 0.0
    price: float = 0.0
    only_additive: bool = False
    order: Callable[[Trial], tuple[float, ...]] | None = None


def _stable_first(trial: Trial) -> tuple[float, ...]:
    return -trial.stability_score, len(trial.features)


RULES = {
    "stable": Rule(
        "a short and stable list, with an additive model whenever that is as good",
        stability=0.03,
        halving=0.01,
        additive=0.02,
        price=0.05,
        order=_stable_first,
    ),
    "score": Rule("the best search score"),
    "small": Rule(
        "the fewest features that score about as well",
        halving=0.08,
        price=0.05,
        order=lambda trial: (len(trial.features), -trial.stability_score),
    ),
    "readable": Rule(
        "the best additive model",
        stability=0.03,
        halving=0.01,
        price=0.05,
        only_additive=True,
    ),
}


def completed(trials: Sequence[Trial]) -> list[Trial]:
    """The completed trials, best score first."""
    return sorted((trial for trial in trials if trial.state == "complete"), key=loss_of)


def _front(trials: Sequence[Trial], others: Sequence[Objective]) -> list[Trial]:
    """Walk down the scores, and keep each trial that no better one matches on all the others."""
    losses = {t.number: [other.loss(t) for other in others] for t in completed(trials)}
    kept: list[Trial] = []
    for trial in sorted(completed(trials), key=lambda t: (loss_of(t), losses[t.number])):
        own = losses[trial.number]
        if not any(all(map(le, losses[better.number], own)) for better in kept):
            kept.append(trial)
    return kept


def pareto_front(trials: Sequence[Trial]) -> list[Trial]:
    """The trials that none beats on score, stability and price together, best score first."""
    return _front(trials, [STABILITY, PRICE])


def best_by_count(trials: Sequence[Trial]) -> list[Trial]:
    """The trials that no smaller one beats, smallest first."""
    return _front(trials, [SIZE])[::-1]


def evidence_bar(number: int) -> float:
    """By how many paired standard errors a trial must beat the default.

    The luckiest of n equal trials leads by about √(2 ln n) true ones (Donoho and Johnstone 1994),
    and a jackknife of the rows leaves out the variation from refitting. It goes by the trial's own
    number, so that a longer search sets an earlier winner no higher bar.
    """
    return refit_widening(FOLDS) * sqrt(2 * log(2 + number))


def eligible(trials: Sequence[Trial], rule: str) -> list[Trial]:
    """The completed trials that a rule may take, best score first."""
    only_additive = RULES[rule].only_additive
    return [trial for trial in completed(trials) if trial.recipe.additive or not only_additive]


def choose(
    trials: Sequence[Trial], rule: str, within: Callable[[Trial], bool] = lambda trial: True
) -> Trial:
    """Apply one of `RULES` to the trials that are `within` some limit."""
    if not completed(trials):
        reasons = [trial.reason for trial in trials if trial.state == "failed"]
        cause = f"The last failure: {reasons[-1]}" if reasons else "Run `pcos-automl resume`."
        raise StudyError(f"The study has no completed trial. {cause}")
    ranked = [trial for trial in eligible(trials, rule) if within(trial)]
    if not ranked:
        raise StudyError(
            "The study has no completed trial with an additive model. Take another --choose, or "
            "search a space that has the learner `additive` or `logistic`, such as the default."
        )
    if not any(trial.default_for for trial in trials):
        order = RULES[rule].order
        return min(_indistinguishable(ranked), key=order) if order else ranked[0]
    return _challenge(ranked, _default(ranked, rule), RULES[rule])


def _default(ranked: Sequence[Trial], rule: str) -> Trial:
    """The rule's latest default, or else the best preset, or else the best trial.

    Each backbone has a latest default of its own, and the best of those counts.
    """
    named = sorted((t for t in ranked if rule in t.default_for), key=lambda t: t.number)
    if latest := {trial.recipe.backbone: trial for trial in named}:
        return min(latest.values(), key=loss_of)
    return next((trial for trial in ranked if trial.preset), ranked[0])


def _challenge(ranked: Sequence[Trial], default: Trial, rule: Rule) -> Trial:
    """The default, unless another's advantage is more than luck would give among so many.

    Trials that beat it on score alone have no record on other tables to tell them apart. So if one
    of them wins, the others need only lead that one by `SECOND_BAR`.
    """
    gain = max(default.gain or 0.0, standard_error(default.jackknife))

    def credited(trial: Trial) -> float:
        cost = rule.halving * log2(len(trial.features)) - rule.stability * trial.stability_score
        if not trial.recipe.additive:
            cost += rule.additive
        if trial.price and default.price:
            cost += rule.price * trial.price / default.price
        return loss_of(trial) + gain * cost

    def best(trials: Sequence[Trial], doubt: Callable[[Trial], float]) -> Trial:
        return min(trials, key=lambda t: (round(credited(t) + doubt(t), 9), t.number))

    luck = {t.number: evidence_bar(t.number) * _paired_error(t, default) for t in ranked}
    winner = best(ranked, lambda trial: luck[trial.number])
    clearly_better = [t for t in ranked if loss_of(t) + luck[t.number] < loss_of(default)]
    if winner not in clearly_better:
        return winner
    return best(clearly_better, lambda trial: SECOND_BAR * _paired_error(trial, winner))


def _paired_error(trial: Trial, other: Trial) -> float:
    return standard_error(np.subtract(trial.jackknife, other.jackknife))


def _indistinguishable(ranked: Sequence[Trial]) -> list[Trial]:
    """The trials within one paired standard error of the best score, best first."""
    best = ranked[0]
    gain = max(best.gain or 0.0, 0.0)
    widest = min(WIDEST_GAP * standard_error(best.jackknife), LARGEST_SHARE_OF_GAIN * gain)
    return [t for t in ranked if loss_of(t) - loss_of(best) <= min(widest, _paired_error(t, best))]
