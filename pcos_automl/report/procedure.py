"""How a study's trials were proposed and chosen among, in words."""

from pcos_automl.search.choice import _LARGEST_SHARE_OF_GAIN, _WIDEST_GAP
from pcos_automl.space.grid import Grid
from pcos_automl.study.study import Study


def proposals_in_words(study: Study) -> str:
    settings, trials = study.settings, study.trials
    required = trials[0].recipe.required
    grid = Grid(settings.space, study.dataset, settings.max_features, required, settings.threshold)
    presets = len({grid.recipe(start) for start in grid.portfolio()})
    if len(trials) <= presets:
        return "All were presets of that space."
    proposer = "at random"
    if settings.proposals == "tpe":
        proposer = "by Optuna's [@optuna] tree-structured Parzen estimator [@tpe]"
    return f"The first {presets:,} were presets, and the rest were drawn {proposer}."


def choice_in_words(study: Study) -> str:
    rule = study.header.goal.choose
    if rule == "score":
        return "The pipeline with the best search score was selected."
    taken = "most stable" if rule == "stable" and study.settings.stability else "smallest"
    return (
        "Of the pipelines within one paired standard error of the best search score, within "
        f"{_WIDEST_GAP:.2g} of that score's own standard error, and losing at most "
        f"{_LARGEST_SHARE_OF_GAIN:.0%} of its gain over the outcome rate, the {taken} was selected."
    )
