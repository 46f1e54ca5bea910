"""What the selectors made of each feature."""

from math import isfinite

import pandas as pd

from pcos_automl.components.registry import SELECTORS
from pcos_automl.data.infer.known import known_name
from pcos_automl.papers.charts import bar_chart
from pcos_automl.papers.protocol import PROTOCOLS
from pcos_automl.papers.scores import Scored
from pcos_automl.papers.stability import SAMPLES, StabilityDesign, measure_stability, with_members
from pcos_automl.papers.stability_tables import SelectorStability
from pcos_automl.papers.tables import Findings, OtherTable, summary
from pcos_automl.papers.tabular import TabularDesign
from pcos_automl.papers.workers import Workers


def _by_seed(design: TabularDesign, experiment: int, protocol: str) -> list[Scored]:
    """An experiment's models share their columns, so the one with the most seeds stands for all."""
    return max((entry.scored[protocol] for entry in design.grid[experiment].values()), key=len)


def selector_scores(design: TabularDesign, workers: Workers) -> Findings:
    """Each selector's scores on the first seed, for the experiments of the headline's table."""
    panels, records = {}, []
    for protocol, shown in PROTOCOLS.items():
        for at, experiment in enumerate(design.paper.experiments):
            runs = _by_seed(design, at, protocol)
            if experiment.table != design.headline.table or not runs:
                continue
            scores = {name: own for name, own in runs[0].selector_scores.items() if isfinite(own)}
            # Elimination scores a feature by minus its place; count up from the last instead.
            floor = min([0.0, *scores.values()])
            scores = {name: own - floor for name, own in scores.items()}
            title = SELECTORS[experiment.selection.selector.name].title
            panels[f"{title}\n{shown}, first seed"] = scores
            records += [(shown, title, *item) for item in scores.items()]
    if not records:
        return Findings()
    frame = pd.DataFrame(records, columns=["protocol", "selector", "feature", "score"])
    note = "An RFE score is the number of features that were eliminated before this one."
    table = OtherTable(
        "selector-scores", "The selectors' scores, first seed", frame, note, long=True
    )
    return Findings([table], [bar_chart(table.name, table.title, panels)])


def feature_lists(design: TabularDesign, workers: Workers) -> Findings:
    """The kept features beside the paper's lists of the same length, and how many they share."""
    lists: dict[str, list[str]] = {}
    overlaps = []
    for at, experiment in enumerate(design.paper.experiments):
        selection = experiment.selection
        published = design.paper.lists.get(selection.selector.name, [])
        if len(published) != selection.count:
            continue
        title = SELECTORS[selection.selector.name].title
        for protocol, shown in PROTOCOLS.items():
            kept = [scored.kept for scored in _by_seed(design, at, protocol)]
            shared = [len({*map(known_name, names)} & {*published}) for names in kept]
            overlaps.append((title, shown, len(published), len(kept), *summary(shared)))
            lists[f"{title}, {shown}"] = [
                name + ("" if known_name(name) in published else " *")
                for names in kept[:1]
                for name in names
            ]
    ranked = pd.DataFrame({title: pd.Series(names, dtype=object) for title, names in lists.items()})
    ranked.insert(0, "rank", ranked.index + 1)
    columns = ["selector", "protocol", "listed", "seeds", "shared", "fewest", "most"]
    overlap = pd.DataFrame(overlaps, columns=columns)
    note = "A star marks a feature that the paper's list lacks."
    return Findings(
        [
            OtherTable("lists", "The kept features, first seed", ranked, note),
            OtherTable("overlap", "Features shared with the paper's lists", overlap),
        ]
    )


def thresholds(design: TabularDesign, workers: Workers) -> Findings:
    """The stability of two ensembles and their members at the paper's rank thresholds."""
    stated, cohort = design.paper.stability, design.bench
    assert stated is not None
    counts = [cohort.count(threshold) for threshold in stated.thresholds]
    selectors, findings = with_members(stated.ensembles), Findings()
    # The table has a row for each threshold within each selector.
    kept = [size for step in selectors for size in stated.kept.get(step.name, [None] * len(counts))]
    shares = [round(value / 100, 6) for step in selectors for value in stated.published[step.name]]
    for over in SAMPLES:
        runs, name = (stated.runs, design.seeds.others), f"stability-{over}"
        compared = StabilityDesign(selectors, counts, over, *runs, intersect=True)
        agreements = measure_stability(cohort, compared, workers)
        found = SelectorStability(compared, agreements, cohort.names, design.dataset.name, ())
        table = found.table(name)
        table.frame.insert(3, "published", shares)
        table.frame.insert(3, "published_kept", pd.Series(kept, dtype=object))
        findings += Findings([table], [found.chart(name)])
    return findings
