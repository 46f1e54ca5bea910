"""A study's results in the terminal."""

from collections.abc import Sequence

from pcos_automl.cli.output import out, print_json, table
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.search.choice import best_by_count, pareto_front
from pcos_automl.search.estimate import Estimate
from pcos_automl.search.trial import Trial
from pcos_automl.study.scores import NOT_PERFORMANCE
from pcos_automl.study.study import Study

_SITE_METRICS = ("roc_auc", "calibration_intercept", "sensitivity", "specificity")


def show_study(study: Study, *, as_json: bool) -> None:
    if as_json:
        print_json(study.summary())
        return
    header, counts = study.header, study.counts()
    out.print(f"Study {study.name}: {header.rows:,} rows, {header.positives:,} positive, ", end="")
    out.print(f"{header.patients:,} patient groups")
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
        # Under its stored time limit the study would grow, and might run out of time again.
        command = "resume" + f" --trials {len(study.trials)}" * bool(header.goal.time_limit)
        command += " --estimate nested" * (header.goal.estimate == "none")
        out.print(f"\nThere is no estimate of performance. `pcos-automl {command}` makes one.")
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
