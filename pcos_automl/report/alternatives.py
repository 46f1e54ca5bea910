"""What another rule, a shorter list or a lower price would give on held-out rows."""

from collections.abc import Iterator, Sequence
from functools import partial

from matplotlib.figure import Figure

from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.report.canvas import Chart
from pcos_automl.report.document import Row, Tabulation
from pcos_automl.report.performance_charts import plot_aucs
from pcos_automl.search.choice import RULES
from pcos_automl.search.estimate import Capped, Estimate
from pcos_automl.search.trial import Trial
from pcos_automl.study.study import Study

_MOST_NAMED = 8
_WITHHELD = "Rows without a risk"


def alternative_tables(study: Study, estimate: Estimate) -> Iterator[Tabulation]:
    measures = list(dict.fromkeys(["roc_auc", "log_loss", study.settings.metric]))
    titles = [METRICS[name].title for name in measures]
    if estimate.rules:
        rows = [
            Row(
                [
                    rule,
                    len(study.chosen(rule).features),
                    found.sizes(),
                    *(found.metrics[name] for name in measures),
                    found.agreement,
                    found.withheld,
                ],
                "strong" if rule == estimate.choose else "plain",
            )
            for rule, found in estimate.rules.items()
        ]
        headers = ["Rule", "Predictors", "Outer models", *titles, "Agreement", _WITHHELD]
        aims = "; ".join(f"{rule} at {RULES[rule].description}" for rule in estimate.rules)
        note = (
            f"The rules aim as follows: {aims}. "
            "Brackets hold 95% intervals. The study's rule is in bold. Predictors are those of the "
            "model that the rule takes from the whole cohort. Agreement is that of the outer "
            "models' lists: 0 is chance and 1 is perfect."
        )
        yield _table("rules", "Held-out performance of each rule", headers, rows, note)
    for name, limit, capped in _limits(estimate):
        rows = [_limit_row(found, study.trials[found.trial], measures) for found in capped]
        headers = [f"{limit} at most", "Predictors on the whole cohort", *titles, _WITHHELD]
        note = (
            "Brackets hold 95% intervals. Each outer search took its best pipeline within the "
            "limit, so its predictors may differ from those named."
        )
        yield _table(name, f"Held-out performance by {limit.lower()}", headers, rows, note)


def alternative_charts(estimate: Estimate) -> list[Chart]:
    caption = "Bars are 95% intervals. Where the line flattens, more buys little."
    return [
        Chart(name, f"Held-out AUC by {limit.lower()}", caption, partial(_draw, capped, limit))
        for name, limit, capped in _limits(estimate)
    ]


def _limits(estimate: Estimate) -> list[tuple[str, str, Sequence[Capped]]]:
    """Each kind of limit under which there is more than one model to compare."""
    kinds = [
        ("by_count", "Number of predictors", estimate.by_count),
        ("by_price", "Price", estimate.by_price),
    ]
    return [(name, limit, capped) for name, limit, capped in kinds if len(capped) > 1]


def _limit_row(found: Capped, trial: Trial, measures: Sequence[str]) -> Row:
    names = trial.recipe.list_features(trial.features, _MOST_NAMED)
    return Row([f"{found.limit:.12g}", names, *map(found.metrics.get, measures), found.withheld])


def _table(name: str, title: str, headers: list[str], rows: list[Row], note: str) -> Tabulation:
    """The table, without its last column if every row of the data got a risk."""
    if not any(row.cells[-1] for row in rows):
        headers, rows = headers[:-1], [Row(row.cells[:-1], row.style) for row in rows]
    return Tabulation(name, title, headers, rows, note, 3)


def _draw(capped: Sequence[Capped], limit: str, figure: Figure) -> None:
    aucs = {found.limit: found.metrics["roc_auc"] for found in capped}
    plot_aucs(figure, aucs, f"{limit}, at most")
