"""The figures that we add to a study's History page in optuna-dashboard."""

import html
import warnings
from collections.abc import Sequence
from typing import Any

import optuna
import plotly.graph_objects as go
from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances
from optuna.trial import TrialState
from optuna_dashboard import save_plotly_graph_object

from pcos_automl.colours import BLUE, GREY, ORANGE
from pcos_automl.pipeline.stages import SINGLE, STAGES
from pcos_automl.search.choice import completed
from pcos_automl.search.objectives import SIZE, Objective
from pcos_automl.search.trial import Trial
from pcos_automl.study.scores import feature_frequencies, score_title
from pcos_automl.study.study import Study

# As many labels as fit the dashboard's frame.
_MOST_BARS = 15
# PED-ANOVA compares the best tenth of the trials with the rest.
_FEWEST_FOR_IMPORTANCE = 10
_CHOICES = {
    **{stage.key: stage.title for stage in SINGLE},
    **{f"use.{name}": f"With {each.title}" for name, each in STAGES["learners"].components.items()},
    "feature_count": "Feature count",
    "backbone": "Backbone",
    "augment": "Augmentation",
}


def save_figures(study: Study, view: optuna.Study) -> None:
    """The study must have a completed trial."""
    first, *others = study.settings.objectives[1:] or [SIZE]
    figures = {
        "front": _front(study, first),
        **{f"front-{objective.name}": _front(study, objective) for objective in others},
        "features": _features(study),
        "importance": _importance(study, view),
    }
    for name, figure in figures.items():
        if figure is not None:
            save_plotly_graph_object(view, figure, graph_object_id=name)


def _front(study: Study, across: Objective) -> go.Figure:
    """The score against another objective."""
    score, chosen = study.settings.objectives[0], study.chosen()

    def points(name: str, trials: Sequence[Trial], mode: str, **marker: Any) -> go.Scatter:
        return go.Scatter(
            name=name,
            mode=mode,
            x=[round(across.value(trial), 4) for trial in trials],
            y=[round(score.value(trial), 5) for trial in trials],
            hovertext=[f"Trial {t.number}, {len(t.features)} features" for t in trials],
            marker=marker,
        )

    front: list[Trial] = []
    for trial in sorted(completed(study.trials), key=lambda t: (score.loss(t), across.loss(t))):
        if not front or across.loss(trial) < across.loss(front[-1]):
            front.append(trial)
    star = {"color": ORANGE, "size": 17, "symbol": "star"}
    return _figure(
        study,
        "Pareto front",
        [
            points("Completed", completed(study.trials), "markers", color=GREY),
            points("Front", front, "lines+markers", color=BLUE, size=9),
            points(f"Selected: trial {chosen.number}", [chosen], "markers", **star),
        ],
        xaxis={"title": across.title.capitalize()},
        yaxis={"title": score_title(study)},
    )


def _features(study: Study) -> go.Figure | None:
    frequencies = feature_frequencies(study)
    if not frequencies:
        return None
    series = [("Trials that select", BLUE, [found.trials for found in frequencies])]
    if study.estimate:
        series.append(("Outer folds", ORANGE, [found.folds or 0 for found in frequencies]))
    places = list(range(len(frequencies)))
    return _figure(
        study,
        "How often each feature was selected",
        [go.Bar(name=name, x=places, y=y, marker_color=colour) for name, colour, y in series],
        xaxis={
            "tickvals": places,
            "ticktext": [_as_text(found.name) for found in frequencies],
            "tickangle": -45,
            "automargin": True,
        },
        yaxis={"tickformat": ".0%"},
    )


def _importance(study: Study, view: optuna.Study) -> go.Figure | None:
    """The dashboard's own chart has a bar for every setting, and room to name a third of them."""
    trials = view.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
    varied = [name for name in _CHOICES if len({trial.params.get(name) for trial in trials}) > 1]
    if len(trials) < _FEWEST_FOR_IMPORTANCE or not varied:
        return None
    # With a target, PED-ANOVA takes low values as good, and warns that it does.
    sign = -1 if study.settings.objectives[0].maximise else 1
    with warnings.catch_warnings(action="ignore"):
        shares = get_param_importances(
            view,
            evaluator=PedAnovaImportanceEvaluator(),
            params=varied,
            target=lambda trial: sign * trial.values[0],
        )
    names = list(shares)[:_MOST_BARS]
    bars = go.Bar(
        x=[round(shares[name], 4) for name in names],
        y=[_CHOICES[name] for name in names],
        orientation="h",
        marker_color=BLUE,
    )
    return _figure(
        study,
        "Which choices set the best trials apart",
        [bars],
        xaxis={
            "title": "Importance for the search score (PED-ANOVA)",
            "tickformat": ".0%",
        },
        yaxis={"autorange": "reversed", "automargin": True, "dtick": 1},
    )


def _figure(study: Study, title: str, traces: Sequence[Any], **axes: dict[str, Any]) -> go.Figure:
    title += f", after {len(study.trials):,} trials"
    if study.header.synthetic:
        title += " (synthetic)"
    # Plotly's default template is several times the size of our data.
    return go.Figure(traces, {"title": title, "template": {}, "margin": {"t": 60}, **axes})


def _as_text(name: str) -> str:
    """Plotly reads tags in a label, and TeX between dollar signs."""
    return html.escape(name, quote=False).replace("$", "&#36;")
