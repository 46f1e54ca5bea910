"""A study's results in the terminal."""

from collections.abc import Sequence

from pcos_automl.cli.output import out, print_json, table
from pcos_automl.data.wording import quoted
from pcos_automl.measures.outcome.marker import MarkerComparison
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.search.choice import best_by_count, pareto_front
from pcos_automl.search.estimate import Estimate
from pcos_automl.search.trial import Trial
from pcos_automl.study.scores import NOT_PERFORMANCE
from pcos_automl.study.study import Study

_SITE_METRICS = ("roc_auc", "calibration_intercept", "sensitivity", "specificity")
_HOLD_OUT_METRICS = ("roc_auc", "log_loss", "calibration_slope", *_SITE_METRICS[1:])


def show_study(study: Study, *, as_json: bool) -> None:
    if as_json:
        print_json(study.summary())
        return
    header, counts = study.header, study.counts()
    out.print(f"Study {study.name}: {study.dataset.size}, {header.positives:,} positive")
    out.print("Trials: " + ", ".join(f"{count} {state}" for state, count in counts.items()))
    if failed := [trial for trial in study.trials if trial.state == "failed"]:
        out.print(f"The last failure, trial {failed[-1].number}: {failed[-1].reason}")
    if counts["complete"]:
        _trials("Pareto front", pareto_front(study.trials), study)
        _trials("What each feature count buys", best_by_count(study.trials), study)
        out.print(f"\n{NOT_PERFORMANCE}")
        _chosen(study)
    if study.estimate:
        _estimate(study.estimate, study.settings.metric)
    else:
        out.print(f"\nThere is no estimate of performance. `{study.estimate_command}` makes one.")
    if study.drift and not study.drift.found:
        out.print(study.drift.describe())
    if study.marker:
        show_marker(study.marker)
    if header.held_out:
        _hold_out(study)
    for caveat in study.caveats:
        out.print(f"\n{caveat}", style="bold")


def _trials(title: str, trials: Sequence[Trial], study: Study) -> None:
    metric = study.settings.metric
    out.print(f"\n{title}", style="bold")
    table(
        ("Trial", f"Search score ({metric})", "Stability", "Features", "Selector", "Learners"),
        [
            (
                trial.number,
                f"{trial.metrics[metric]:.4f}",
                f"{trial.stability_score:.2f}" if trial.stability else "-",
                len(trial.features),
                trial.recipe.selector.name,
                ", ".join(learner.name for learner in trial.recipe.learners),
            )
            for trial in trials
        ],
    )


def _chosen(study: Study) -> None:
    trial = study.chosen()
    out.print(
        f"\nChosen by the rule `{study.header.goal.choose}`: trial {trial.number}", style="bold"
    )
    out.print(f"Pipeline: {trial.recipe.describe()}")
    count = len(trial.features)
    out.print(f"Features ({count}): {trial.recipe.list_features(trial.features)}")
    if trial.stability:
        out.print(f"Stability: {trial.stability_score:.2f} (0 is chance, 1 is perfect)")
    if note := study.criteria_note:
        out.print(note)


def _estimate(estimate: Estimate, metric: str) -> None:
    out.print("\nPerformance to expect on new patients, with 95% intervals", style="bold")
    out.print(f"Nested estimate: {estimate.design()}.")
    table(
        ("Measure", "This search", "Plain logistic regression", "Difference"),
        [
            (METRICS[name].title, figure, estimate.baseline[name], estimate.difference[name])
            for name, figure in estimate.metrics.items()
        ],
    )
    if estimate.sites:
        out.print()
        table(
            ("Site", "Rows", "Positive", *(METRICS[name].title for name in _SITE_METRICS)),
            [
                (site.name, site.rows, site.positives, *map(site.metrics.get, _SITE_METRICS))
                for site in estimate.sites
            ],
        )
    out.print(f"\n{estimate.verdict(metric)}\n{estimate.sample_verdict()}")


def show_marker(found: MarkerComparison) -> None:
    out.print(f"\nAgainst {quoted(found.name)}", style="bold")
    table(
        ("Measure", "Model", found.name, "Difference"),
        [
            (METRICS[name].title, figure, found.marker[name], found.difference[name])
            for name, figure in found.model.items()
        ],
    )
    out.print(found.describe())


def _hold_out(study: Study) -> None:
    if not (found := study.hold_out):
        out.print(f"\nThe hold-out is not scored yet. `{study.estimate_command}` scores it.")
        return
    out.print(f"\nPerformance on {found.design()}", style="bold")
    table(
        ("Measure", "Selected model (95% interval)"),
        [(METRICS[name].title, found.metrics[name]) for name in _HOLD_OUT_METRICS],
    )
    if found.marker:
        out.print(found.marker.describe())
