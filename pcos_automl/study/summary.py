"""A study's results as the document that `--json` prints."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from pcos_automl.search.choice import best_by_count, pareto_front
from pcos_automl.search.trial import Trial
from pcos_automl.serial import to_plain

if TYPE_CHECKING:
    from pcos_automl.study.study import Study


def study_summary(study: "Study") -> dict[str, Any]:
    header, metric = study.header, study.settings.metric
    return {
        "study": study.name,
        "storage": study.database.label,
        "synthetic": header.synthetic,
        "caveats": study.caveats,
        "rows": header.rows,
        "positives": header.positives,
        "groups": header.patients,
        "metric": metric,
        "trials": study.counts(),
        "chosen": _chosen(study) if study.has_choice else None,
        "front": [_search_scores(trial, metric) for trial in pareto_front(study.trials)],
        "by_feature_count": [_search_scores(t, metric) for t in best_by_count(study.trials)],
        "estimate": _estimate(study),
        "hold_out": study.hold_out.as_json() if study.hold_out else None,
        "versions": study.versions,
    }


def _search_scores(trial: Trial, metric: str) -> dict[str, Any]:
    scores = {
        "trial": trial.number,
        "score": trial.metrics[metric],
        "stability": trial.stability.corrected if trial.stability else None,
        "feature_count": len(trial.features),
    }
    return scores if trial.price is None else scores | {"price": trial.price}


def _chosen(study: "Study") -> dict[str, Any]:
    trial, estimate = study.chosen(), study.estimate
    times_chosen = estimate and {name: estimate.times_chosen(name) for name in trial.features}
    return _search_scores(trial, study.settings.metric) | {
        "price": trial.price,
        "features": list(trial.features),
        "times_chosen": times_chosen,
        "rule": study.header.goal.choose,
        "recipe": to_plain(trial.recipe),
        "pipeline": trial.recipe.describe(),
        "criteria_note": study.criteria_note,
    }


def _estimate(study: "Study") -> dict[str, Any] | None:
    if not study.estimate or not study.drift:
        return None
    marker = asdict(study.marker) if study.marker else None
    checks = {"drift": asdict(study.drift), "marker": marker}
    return study.estimate.as_json(study.settings.metric) | checks
