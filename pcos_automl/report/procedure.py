"""How a study's trials were proposed, scored and chosen among, in words."""

from pcos_automl.components.elastic_net import MIXES, STRENGTHS
from pcos_automl.measures.outcome.calibration import CALIBRATION_BAR
from pcos_automl.pipeline.plan import make_plan
from pcos_automl.report.prose import joined
from pcos_automl.search.choice import (
    LARGEST_SHARE_OF_GAIN,
    RULES,
    SECOND_BAR,
    WIDEST_GAP,
    evidence_bar,
)
from pcos_automl.search.comparator import MOST_COLUMNS, MOST_ROWS
from pcos_automl.search.proposals import EXPLORE_EVERY, UNFAVOURED
from pcos_automl.space.definition import Favoured
from pcos_automl.space.grid import Grid
from pcos_automl.study.study import Study


def preset_count(study: Study) -> int:
    """How many of the trials, which are the first ones, came from the space's portfolio."""
    if not study.is_format_1:
        return sum(trial.preset for trial in study.trials)
    settings, required = study.settings, study.trials[0].recipe.required
    grid = Grid(settings.space, study.dataset, settings.max_features, required, settings.threshold)
    return min(len(grid.presets), len(study.trials))


def proposals_in_words(study: Study) -> str:
    presets = preset_count(study)
    if presets == len(study.trials):
        return "All were presets of that space."
    first = "The first was a preset" if presets == 1 else f"The first {presets:,} were presets"
    if study.settings.proposals != "tpe":
        return f"{first}, and the rest were drawn at random."
    steered = ", steered to the options that the space favours" if _favours(study) else ""
    return (
        f"{first}, and the rest were proposed by Optuna's [@optuna] tree-structured Parzen "
        f"estimator (TPE) [@tpe]{steered}."
    )


def _favours(study: Study) -> bool:
    return study.settings.space.favoured != Favoured()


def _has_defaults(study: Study) -> bool:
    return any(trial.default_for for trial in study.trials)


def stability_in_words(study: Study) -> str:
    """Empty if stability played no part."""
    settings = study.settings
    if not (settings.stability and any(trial.recipe.selects for trial in study.trials)):
        return ""
    sets, pairs = make_plan(study.dataset, settings.seed, scheme=settings.scheme).halves
    return (
        "A second objective was the Jensen-Shannon stability [@stability] of the selected "
        f"predictors, corrected for chance, between {len(pairs)} pairs of disjoint samples of "
        f"about {round(sets[0].mean(), 1):.0%} of the rows."
    )


def choice_in_words(study: Study) -> str:
    name = study.header.goal.choose
    rule = RULES[name]
    if _has_defaults(study):
        chosen = study.chosen()
        origin = "a preset" if chosen.preset else "a proposed pipeline"
        return (
            f"Selection aimed at {rule.description}. A default pipeline was kept unless another "
            f"led it by more than chance gives among so many trials; the result was {origin}."
        )
    kind = "additive pipeline" if rule.only_additive else "pipeline"
    if rule.order is None:
        return f"The {kind} with the best search score was selected."
    taken = "most stable" if name == "stable" and study.settings.stability else "smallest"
    return f"The {taken} {kind} within one paired standard error of the best score was selected."


def procedure_in_full(study: Study) -> list[str]:
    """The details that the Methods leave to the appendix, a paragraph for each."""
    said = [_proposals_in_full(study), _choice_in_full(study), _comparator_in_full(study)]
    if study.chosen().recipe.calibration == "shrunk":
        said.append(
            "A calibration line was fitted to out-of-fold scores, and applied only as far as its "
            f"likelihood ratio statistic exceeded {CALIBRATION_BAR:g}."
        )
    return [paragraph for paragraph in said if paragraph]


def _proposals_in_full(study: Study) -> str:
    proposed, said = range(preset_count(study), len(study.trials)), []
    if not proposed:
        return ""
    if study.is_format_1:
        said.append("At regular intervals, a proposal had to take the option tried least so far.")
    elif any(number % EXPLORE_EVERY == 0 for number in proposed):
        said.append(f"One proposal in {EXPLORE_EVERY} had to take the option tried least so far.")
    if _favours(study) and study.is_format_1:
        until = " until the study was resumed with a later release" if study.versions else ""
        said.append(f"The favoured options were imposed on many proposals{until}.")
    elif _favours(study) and study.settings.proposals == "tpe":
        said.append(
            f"For each option that is not favoured, TPE saw a score {UNFAVOURED:g} standard errors "
            "worse than it was."
        )
    if study.counts()["pruned"]:
        said.append("A trial was stopped early if a rough score showed it well behind its rivals.")
    return " ".join(said)


def _choice_in_full(study: Study) -> str:
    rule = RULES[study.header.goal.choose]
    if not _has_defaults(study):
        if rule.order is None:
            return ""
        return (
            "To count as equal to the best, a search score also had to lie within "
            f"{WIDEST_GAP:.2g} times the best one's own standard error, and to lose at most "
            f"{LARGEST_SHARE_OF_GAIN:.0%} of its gain over predicting the outcome rate."
        )
    said = (
        "To replace the default, a trial had to lead it by a number of paired standard errors "
        f"that grew with the trial's number, up to {evidence_bar(len(study.trials) - 1):.1f}. "
        "If the winner did so on score alone, any other trial that also did needed to lead the "
        f"winner by only {SECOND_BAR:.1f}."
    )
    if not any(study.header.goal.choose in trial.default_for for trial in study.trials):
        said = f"The default was the preset with the best search score. {said}"
    worths = {
        "full stability": rule.stability if study.settings.stability else 0,
        "each halving of the predictors": rule.halving,
        "an additive model": rule.additive,
        "saving the default's whole price": rule.price if study.settings.prices else 0,
    }
    if credits := [f"{worth:.0%} for {what}" for what, worth in worths.items() if worth]:
        said += (
            " The lead included credits, as shares of the default's gain over predicting the "
            f"outcome rate: {joined(credits)}."
        )
    return said


def comparator_in_words(study: Study) -> str:
    assert study.estimate
    if study.estimate.comparator != "tuned":
        return (
            "The comparator was a ridge logistic regression on all candidates, in the same folds, "
            "whose penalty was not tuned."
        )
    return (
        "The comparator was an elastic-net logistic regression [@elastic_net], whose penalty and "
        "mix of lasso and ridge were tuned inside each outer fold."
    )


def _comparator_in_full(study: Study) -> str:
    if not study.estimate or study.estimate.comparator != "tuned":
        return ""
    dataset = study.dataset
    said = (
        f"The comparator took the lowest cross-validated log loss of {len(MIXES)} mixes and "
        f"{len(STRENGTHS)} penalties from {STRENGTHS[0]:g} to {STRENGTHS[-1]:g}, on standardised "
        "columns with their outliers clipped."
    )
    if len(dataset.labels) > MOST_ROWS:
        said += f" Each fit took at most {MOST_ROWS:,} rows."
    if len(dataset.features(next(iter(dataset.backbones), None)).columns) > MOST_COLUMNS:
        said += f" It was offered the best {MOST_COLUMNS:,} columns by ANOVA."
    return said
