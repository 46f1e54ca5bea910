"""The note and the figures that a study shows in optuna-dashboard.

They are written in the dashboard's own format, without importing it or Plotly: that would add a
second to every search.
"""

import html
import json
from collections.abc import Sequence
from typing import Any

from optuna.storages import BaseStorage

from pcos_automl.colours import BLUE, GREY, ORANGE
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.model.markdown import markdown_text
from pcos_automl.search.choice import best_by_count, completed, pareto_front
from pcos_automl.search.trial import Trial
from pcos_automl.study.scores import NOT_PERFORMANCE, feature_frequencies, score_title
from pcos_automl.study.study import Study

_NOTE, _VERSION, _FIGURE = "dashboard:note_str:", "dashboard:note_ver", "dashboard:plot_data:"
_OWN_TEXT = "*pcos-automl rewrites all above this line. What you write below it is kept.*"
_SEARCHING = (
    "A search is running, or was interrupted, so there is no estimate of performance to show. "
    "`pcos-automl show` says where the study stands."
)

Plotly = dict[str, Any]


def write_note(study: Study, storage: BaseStorage, *, searching: bool = False) -> None:
    """Bring the note and figures up to date; while `searching`, withdraw what would go stale."""
    with study.database.guard():
        try:
            key = storage.get_study_id_from_name(study.name)
        except KeyError:
            return  # Its first search has yet to begin, or the dashboard was used to delete it.
        stored = storage.get_study_system_attrs(key)
        before = "".join(stored[name] for name in _piece_names(stored, _NOTE))
        own = before.partition(_OWN_TEXT)[2] if _OWN_TEXT in before else f"\n\n{before}"
        body = "\n\n".join([*_paragraphs(study, searching), "---", _OWN_TEXT]) + own
        texts = {_NOTE: body}
        if not searching:
            texts |= {f"{_FIGURE}{name}:": json.dumps(f) for name, f in _figures(study).items()}
        if body != before:
            storage.set_study_system_attr(key, _VERSION, stored.get(_VERSION, 0) + 1)
        for prefix, text in texts.items():
            # The dashboard joins numbered pieces. All goes in the first, so that an open page
            # never reads half of a figure.
            pieces = dict.fromkeys(_piece_names(stored, prefix), "") | {f"{prefix}0": text}
            for name, piece in pieces.items():
                if stored.get(name) != piece:
                    storage.set_study_system_attr(key, name, piece)


def _piece_names(stored: dict[str, Any], prefix: str) -> list[str]:
    return [f"{prefix}{at}" for at in range(sum(name.startswith(prefix) for name in stored))]


def _paragraphs(study: Study, searching: bool) -> list[str]:
    header = study.header
    lines = [
        *(f"**{markdown_text(caveat)}**" for caveat in header.caveats),
        f"{header.rows:,} rows, {header.positives:,} positive. {NOT_PERFORMANCE}",
    ]
    if searching or not study.counts()["complete"]:
        return [*lines, _SEARCHING]
    trial, estimate = study.chosen(), study.estimate
    lines += [
        f"### Chosen after {len(study.trials):,} trials: trial {trial.number}",
        markdown_text(f"Pipeline: {trial.recipe.describe()}."),
        markdown_text(f"Features: {trial.recipe.list_features(trial.features)}."),
        "### Performance to expect on new patients",
    ]
    if not estimate:
        return [*lines, "There is no estimate for these trials yet."]
    rows = [
        f"- {METRICS[name].title}: **{figure}**, against {estimate.baseline[name]}"
        for name, figure in estimate.metrics.items()
    ]
    return [
        *lines,
        *map(markdown_text, estimate.caveats()),
        markdown_text(estimate.verdict(study.settings.metric)),
        markdown_text(estimate.sample_verdict()),
        "The nested estimate with its 95% interval, against a plain logistic regression:",
        "\n".join(rows),
    ]


def _figures(study: Study) -> dict[str, Plotly]:
    if not study.counts()["complete"]:
        return {}
    figures = {"front": _front(study)}
    if frequencies := feature_frequencies(study):
        series = [("Trials that select", BLUE, [found.trials for found in frequencies])]
        if study.estimate:
            series.append(("Outer folds", ORANGE, [found.folds or 0 for found in frequencies]))
        places = list(range(len(frequencies)))
        figures["features"] = _figure(
            study,
            "How often each feature was selected",
            [
                {"type": "bar", "name": name, "x": places, "y": shares, "marker": {"color": colour}}
                for name, colour, shares in series
            ],
            xaxis={
                "tickvals": places,
                "ticktext": [_as_text(found.name) for found in frequencies],
                "tickangle": -45,
                "automargin": True,
            },
            yaxis={"tickformat": ".0%"},
        )
    return figures


def _front(study: Study) -> Plotly:
    """Score against stability or, in a study without that objective, against feature count."""
    stable, metric = study.settings.stability, study.settings.metric

    def points(name: str, trials: Sequence[Trial], mode: str, **marker: Any) -> Plotly:
        return {
            "type": "scatter",
            "name": name,
            "mode": mode,
            "x": [round(t.stability_score, 4) if stable else len(t.features) for t in trials],
            "y": [round(t.metrics[metric], 5) for t in trials],
            "hovertext": [f"Trial {t.number}, {len(t.features)} features" for t in trials],
            "marker": marker,
        }

    front = (pareto_front if stable else best_by_count)(study.trials)
    return _figure(
        study,
        "Pareto front",
        [
            points("Completed", completed(study.trials), "markers", color=GREY),
            points("Front", front, "lines+markers", color=BLUE, size=9),
            points("Chosen", [study.chosen()], "markers", color=ORANGE, size=17, symbol="star"),
        ],
        xaxis={"title": {"text": "Stability (0 is chance)" if stable else "Features"}},
        yaxis={"title": {"text": score_title(study)}},
    )


def _figure(study: Study, title: str, traces: list[Plotly], **axes: Plotly) -> Plotly:
    title += f", after {len(study.trials):,} trials" + " (synthetic)" * study.header.synthetic
    return {"data": traces, "layout": {"title": {"text": title}, **axes}}


def _as_text(name: str) -> str:
    """Plotly reads tags in a label, and TeX between dollar signs."""
    return html.escape(name, quote=False).replace("$", "&#36;")
