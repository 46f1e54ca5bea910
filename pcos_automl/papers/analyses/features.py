"""What the selectors made of each feature."""

from math import isfinite

import pandas as pd

from pcos_automl.components.registry import SELECTORS
from pcos_automl.data.infer.known import known_name
from pcos_automl.papers.figures import bar_figure
from pcos_automl.papers.outcomes import PROTOCOL_TITLES, Rerun
from pcos_automl.papers.result import Findings, Listing, summary


def selector_scores(run: Rerun) -> Findings:
    """Each selector's scores on the first seed, for the experiments of the headline's table."""
    bars: dict[str, dict[str, dict[str, float]]] = {title: {} for title in PROTOCOL_TITLES.values()}
    for index, experiment in enumerate(run.paper.experiments):
        if experiment.table == run.paper.headline.table:
            for protocol, outcome in run.first(index).items():
                scores = {name: value for name, value in outcome.scores.items() if isfinite(value)}
                # Elimination scores a feature by minus its place; count up from the last instead.
                floor = min([0.0, *scores.values()])
                title = SELECTORS[experiment.selection.selector.name].title
                bars[protocol][title] = {name: value - floor for name, value in scores.items()}
    panels = {
        f"{selector}\n{protocol}, first seed": scores
        for protocol, selectors in bars.items()
        for selector, scores in selectors.items()
    }
    note = "An RFE score is the number of features that were eliminated before this one."
    frame = pd.DataFrame(
        {"protocol": protocol, "selector": selector, "feature": name, "score": value}
        for protocol, selectors in bars.items()
        for selector, scores in selectors.items()
        for name, value in scores.items()
    )
    if frame.empty:
        return Findings()
    table = Listing("selector-scores", "The selectors' scores, first seed", frame, note, long=True)
    return Findings([table], {table.name: bar_figure(panels)})


def feature_lists(run: Rerun) -> Findings:
    """The kept features beside the paper's lists of the same length, and how many they share."""
    lists: dict[str, list[str]] = {}
    overlaps = []
    for index, experiment in enumerate(run.paper.experiments):
        selection = experiment.selection
        published = run.paper.lists.get(selection.selector.name, [])
        if len(published) != selection.count:
            continue
        title = SELECTORS[selection.selector.name].title
        for protocol, shown in PROTOCOL_TITLES.items():
            kept = [outcome.kept for outcome in run.outcomes[index, protocol]]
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
    note = "A star marks a feature that the paper's list lacks."
    return Findings(
        [
            Listing("lists", "The kept features, first seed", ranked, note),
            Listing(
                "overlap",
                "Features shared with the paper's lists",
                pd.DataFrame(overlaps, columns=columns),
            ),
        ]
    )
