"""Charts of a study's trials. All of their scores are search scores."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from pcos_automl.colours import BLUE, GREY, ORANGE
from pcos_automl.measures.outcome.metrics import as_loss
from pcos_automl.pipeline.stages import STAGES, Stage
from pcos_automl.report.canvas import HALF, Chart, height_for, name_rows
from pcos_automl.search.choice import best_by_count, completed, pareto_front
from pcos_automl.search.objectives import PRICE, STABILITY, Objective
from pcos_automl.search.trial import Trial, loss_of
from pcos_automl.study.scores import Frequency, feature_frequencies, score_title
from pcos_automl.study.study import Study

_COMPARED = ("selector", "learners", "sampler", "meta")


def choice_charts(study: Study) -> list[Chart]:
    """What the chosen trial was chosen among."""
    charts, settings = [], study.settings
    front = "No trial beats one on the front in every objective."
    if study.chosen() not in pareto_front(study.trials):
        front += " The selected trial is off it, as its rule also weighs luck and simplicity."
    if settings.stability:
        charts.append(
            Chart(
                "pareto_front",
                "Search score against stability: the Pareto front",
                f"{front} Stability is how well the selected features repeat in a separate sample "
                "of the patients: 0 is chance and 1 is perfect.",
                partial(_front, study, STABILITY),
            )
        )
    if settings.prices:
        draw = partial(_front, study, PRICE)
        charts.append(Chart("price_front", "Search score against price", front, draw))
    charts.append(
        Chart(
            "feature_count",
            "Search score against feature count",
            "Where the line flattens, more measurements buy little.",
            partial(_counts, study),
        )
    )
    if frequencies := feature_frequencies(study):
        charts.append(
            Chart(
                "feature_frequency",
                "How often each feature was selected",
                "The selected model's features are in bold. These models share most of their "
                "patients, so they agree more than those of new samples would.",
                partial(_frequency, frequencies),
                (HALF, 0.2 + height_for(len(frequencies), 0.19)),
            )
        )
    return charts


def component_charts(study: Study) -> list[Chart]:
    """How each component fared, at the stages where there was a choice."""
    stages = {key: _scores_by(study, STAGES[key]) for key in _COMPARED}
    return [
        Chart(
            f"search_{key}",
            f"Search scores by {STAGES[key].title.lower()}",
            f"The best median: {next(iter(scores))}.",
            partial(_components, study, scores),
            (HALF, height_for(len(scores), 0.19)),
        )
        for key, scores in stages.items()
        if len(scores) > 1
    ]


def history_chart(study: Study) -> Chart:
    caption = "Each trial's search score, in the order that they ran."
    if study.counts()["pruned"]:
        caption += " A pruned trial was stopped early, so its score is a rough one."
    draw = partial(_history, study)
    return Chart("search_history", "Optimisation history", caption, draw, (HALF, 2.8))


def _scores(study: Study, trials: Sequence[Trial]) -> list[float]:
    # Turning a loss back into a score is the same change of sign.
    return [as_loss(study.settings.metric, loss_of(trial)) for trial in trials]


def _scored(study: Study) -> list[Trial]:
    return [trial for trial in study.trials if np.isfinite(loss_of(trial))]


def _scores_by(study: Study, stage: Stage) -> dict[str, list[float]]:
    """The scores of the trials that hold each component, best median first."""
    trials: dict[str, list[Trial]] = defaultdict(list)
    for trial in _scored(study):
        for step in trial.recipe.steps(stage.key):
            trials[stage.components[step.name].title].append(trial)
    ranked = sorted(trials, key=lambda title: np.median([loss_of(t) for t in trials[title]]))
    return {title: _scores(study, trials[title]) for title in ranked}


def _trade_off(
    study: Study,
    axes: Axes,
    front: Sequence[Trial],
    across: Callable[[Trial], float],
    style: str = "o-",
) -> None:
    def points(trials: Sequence[Trial]) -> tuple[list[float], list[float]]:
        return [across(trial) for trial in trials], _scores(study, trials)

    axes.plot(*points(completed(study.trials)), ".", color=GREY, alpha=0.6, label="Completed")
    axes.plot(*points(front), style, color=BLUE, markersize=5, label="Unbeaten")
    axes.plot(*points([study.chosen()]), "*", color=ORANGE, markersize=14, label="Selected")
    axes.set_ylabel(score_title(study).replace(" (", "\n("))
    axes.grid()
    axes.figure.legend(loc="outside upper right", ncols=3)


def _front(study: Study, objective: Objective, figure: Figure) -> None:
    axes = figure.subplots()
    # With three objectives the front is a surface, and a line through it would zigzag.
    style = "o" if len(study.settings.objectives) > 2 else "o-"
    _trade_off(study, axes, pareto_front(study.trials), objective.value, style)
    axes.set_xlabel(objective.title.capitalize())


def _counts(study: Study, figure: Figure) -> None:
    axes = figure.subplots()
    _trade_off(study, axes, best_by_count(study.trials), lambda trial: len(trial.features))
    axes.set(xscale="log", xlabel="Features")
    ticks: list[int] = []
    counts = sorted({len(trial.features) for trial in completed(study.trials)})
    for count in counts:
        if not ticks or count >= ticks[-1] * (counts[-1] / counts[0]) ** (1 / 8):
            ticks.append(count)
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())


def _frequency(frequencies: Sequence[Frequency], figure: Figure) -> None:
    axes, places = figure.subplots(), range(len(frequencies))
    shares = [found.trials for found in frequencies]
    axes.barh(places, shares, 0.7, color=BLUE, label="Completed trials that select features")
    if folds := [found.folds for found in frequencies if found.folds is not None]:
        label = "Models chosen in the outer folds"
        axes.plot(folds, places, "D", color=ORANGE, markersize=5, clip_on=False, label=label)
    name_rows(axes, [found.name for found in frequencies])
    for tick, found in zip(axes.get_yticklabels(), frequencies, strict=True):
        tick.set_fontweight("bold" if found.chosen else "normal")
    axes.set_xlim(-0.01, 1.01)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper right")


def _reach(study: Study) -> tuple[float, float]:
    """The range of scores to draw. A few hopeless trials would squeeze the rest into a line."""
    losses = [loss_of(trial) for trial in _scored(study)]
    low, high = np.percentile(losses, [25, 75])
    ends = min(losses), min(max(losses), high + 3 * (high - low))
    first, last = sorted(as_loss(study.settings.metric, end) for end in ends)
    return first, last


def _components(study: Study, scores: Mapping[str, list[float]], figure: Figure) -> None:
    axes, (low, high) = figure.subplots(), _reach(study)
    for at, own in enumerate(scores.values()):
        axes.plot(np.clip(own, low, high), np.full(len(own), at), ".", color=GREY, alpha=0.45)
    medians = np.clip([np.median(own) for own in scores.values()], low, high)
    axes.plot(medians, range(len(scores)), "D", color=BLUE, markersize=5)
    name_rows(axes, [f"{title} ({len(own)})" for title, own in scores.items()])
    margin = 0.05 * (high - low) or 0.01
    axes.set_xlim(low - margin, high + margin)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.set_xlabel(score_title(study), loc="right")


def _history(study: Study, figure: Figure) -> None:
    axes, trials = figure.subplots(), _scored(study)
    for state, colour in (("pruned", GREY), ("complete", BLUE)):
        if own := [trial for trial in trials if trial.state == state]:
            scores = np.clip(_scores(study, own), *_reach(study))
            axes.plot([t.number for t in own], scores, ".", color=colour, label=state.capitalize())
    losses = [loss_of(t) if t.state == "complete" else np.nan for t in study.trials]
    best = [as_loss(study.settings.metric, loss) for loss in np.fmin.accumulate(losses)]
    axes.step(range(len(best)), best, where="post", color=ORANGE, label="Best so far")
    axes.set(xlabel="Trial", ylabel=score_title(study).replace(" (", "\n("))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid()
    figure.legend(loc="outside upper right", ncols=3)
