"""A study's results in the terminal. The headline comes last, where it stays on the screen."""

from collections.abc import Iterable, Sequence

from pcos_automl.cli.output import out, print_json, table
from pcos_automl.data.wording import quoted
from pcos_automl.measures.outcome.marker import MarkerComparison
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.search.choice import best_by_count, eligible, pareto_front
from pcos_automl.search.estimate import Capped, Estimate, Figures
from pcos_automl.search.trial import Trial
from pcos_automl.study.scores import NOT_PERFORMANCE
from pcos_automl.study.study import Study

_SITE_METRICS = ("roc_auc", "calibration_intercept", "sensitivity", "specificity")
_HEADLINE_METRICS = (
    *("roc_auc", "log_loss", "brier", "calibration_slope", "calibration_intercept"),
    *("accuracy", "sensitivity", "specificity", "ppv", "npv"),
)
_MOST_TRIALS = 10
_MOST_COUNTED_FEATURES = 50


def show_study(study: Study, *, as_json: bool) -> None:
    if as_json:
        print_json(study.summary())
        return
    counts, estimate = study.counts(), study.estimate
    out.print(f"Study {study.name}: {study.dataset.size}, {study.header.positives:,} positive")
    out.print("Trials: " + ", ".join(f"{count} {state}" for state, count in counts.items()))
    if failed := [trial for trial in study.trials if trial.state == "failed"]:
        out.print(f"The last failure, trial {failed[-1].number}: {failed[-1].reason}")
    if counts["complete"]:
        _search_scores("Pareto front", pareto_front(study.trials), study)
        if not (estimate and estimate.by_count):
            _search_scores("What each feature count buys", best_by_count(study.trials), study)
        out.print(NOT_PERFORMANCE)
    if estimate and estimate.rules:
        _alternatives(study, estimate)
    if study.has_choice:
        _chosen(study)
    if estimate:
        _estimate(study, estimate)
    else:
        out.print(f"\nThere is no estimate of performance. `{study.estimate_command}` makes one.")
    if study.marker:
        show_marker(study.marker)
    if study.header.held_out:
        _hold_out(study)
    for caveat in study.caveats:
        out.print(f"\n{caveat}", style="bold")
    if estimate and estimate.shorter:
        out.print(f"\n`{study.estimate_command}` makes the estimate of the whole search.")


def _heading(title: str) -> None:
    out.print(f"\n{title}", style="bold")


def _search_scores(title: str, trials: Sequence[Trial], study: Study) -> None:
    objectives = study.settings.objectives
    formats = {"score": ".4f", "stability": ".2f", "price": ",.10g"}
    _heading(title)
    table(
        ("Trial", *(each.title for each in objectives), "Features", "Selector", "Learners"),
        [
            (
                trial.number,
                *(format(each.value(trial), formats[each.name]) for each in objectives),
                len(trial.features),
                trial.recipe.selector.name,
                ", ".join(learner.name for learner in trial.recipe.learners),
            )
            for trial in trials[:_MOST_TRIALS]
        ],
    )
    if len(trials) > _MOST_TRIALS:
        out.print(f"and {len(trials) - _MOST_TRIALS} more; --json lists them all.")


def _alternatives(study: Study, estimate: Estimate) -> None:
    """Held-out performance under each rule, and under each limit on the features or the price."""
    names = list(dict.fromkeys(["roc_auc", "log_loss", study.settings.metric]))
    priced = ["Price"] if study.settings.prices else []

    def show(title: str, key: str, rows: Iterable[tuple[str, Trial, Figures]]) -> None:
        _heading(f"{title}, on held-out patients")
        table(
            (key, "Trial", "Features", *priced, *(METRICS[name].title for name in names)),
            [
                (
                    *(label, trial.number, len(trial.features)),
                    *(f"{trial.price:,.10g}" for _ in priced),
                    *(figures[name] for name in names),
                )
                for label, trial, figures in rows
            ],
        )

    def under(limits: Sequence[Capped]) -> list[tuple[str, Trial, Figures]]:
        return [(f"{each.limit:,.10g}", study.trials[each.trial], each.metrics) for each in limits]

    rules = [rule for rule in estimate.rules if eligible(study.trials, rule)]
    by_rule = [(rule, study.chosen(rule), estimate.rules[rule].metrics) for rule in rules]
    show("What each rule gives", "--choose", by_rule)
    if estimate.by_count:
        show("What each feature count buys", "At most", under(estimate.by_count))
    if estimate.by_price:
        show("What each price buys", "At most", under(estimate.by_price))
    out.print("Choose among these by what you need: the best of many figures is too high by luck.")


def _chosen(study: Study) -> None:
    trial, estimate = study.chosen(), study.estimate
    _heading(f"Chosen by the rule `{study.header.goal.choose}`: trial {trial.number}")
    out.print(f"Pipeline: {trial.recipe.describe()}")
    count = len(trial.features)
    can_count = count <= _MOST_COUNTED_FEATURES and not trial.recipe.backbone
    if estimate and can_count and len({*estimate.outer_features, trial.features}) > 1:
        out.print(f"Features ({count}), and how many of the outer models chose each:")
        out.print(", ".join(f"{name} [{estimate.times_chosen(name)}]" for name in trial.features))
    else:
        out.print(f"Features ({count}): {trial.recipe.list_features(trial.features)}")
    if trial.price is not None:
        out.print(f"Price of its tests: {trial.price:,.10g}")
    if estimate:
        out.print(estimate.agreement_verdict())
    if note := study.criteria_note:
        out.print(note)


def _estimate(study: Study, estimate: Estimate) -> None:
    metric = study.settings.metric
    _heading("Performance to expect on new patients, with 95% intervals")
    out.print(f"From {estimate.design()}.")
    figures = estimate.metrics, estimate.baseline, estimate.difference
    table(
        ("Measure", "Selected model", estimate.comparator_title.capitalize(), "Difference"),
        [
            (METRICS[name].title, *(each[name] for each in figures))
            for name in dict.fromkeys([*_HEADLINE_METRICS, metric])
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
    if study.drift and not study.drift.found:
        out.print(study.drift.describe())


def show_marker(found: MarkerComparison) -> None:
    _heading(f"Against {quoted(found.name)}")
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
        out.print("\nThe hold-out is not scored yet. `pcos-automl resume` scores it.")
        return
    _heading(f"Performance on {found.design()}")
    table(
        ("Measure", "Selected model (95% interval)"),
        [(METRICS[name].title, found.metrics[name]) for name in _HEADLINE_METRICS],
    )
    if found.marker:
        out.print(found.marker.describe())
