"""The one runner: every row of a paper's tables, under both protocols, beside the published."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from pcos_automl.data.dataset import Dataset
from pcos_automl.engine.tasks import Work
from pcos_automl.papers.charts import MODEL_CHARTS, comparison_chart
from pcos_automl.papers.definition import Paper
from pcos_automl.papers.protocol import PROTOCOLS
from pcos_automl.papers.replication import Replication, protocol_headings
from pcos_automl.papers.scores import ACCURACY, Scored
from pcos_automl.papers.tables import Findings, PaperRow, PaperTable
from pcos_automl.papers.workers import OnProgress, Workers, open_workers
from pcos_automl.report.canvas import Chart


@dataclass(frozen=True, eq=False)
class Entry:
    """A model in one of a paper's tables. The runner fills `scored`: by protocol, one a seed.

    Attributes
    ----------
    labels
        What is run, by column heading: {"features": "RFE, top 30", "model": "AdaBoost"}.
    published
        Shares from 0 to 1, by measure.
    panel
        The title of the panel that shows its curve, if the paper draws one.
    """

    table: str
    labels: Mapping[str, str]
    published: Mapping[str, float | None]
    panel: str | None = None
    scored: dict[str, list[Scored]] = field(default_factory=lambda: defaultdict(list))


class PaperDesign(Protocol):
    """A paper set up for one dataset. If `quick`, only the `headline` of its `entries` is run."""

    @property
    def paper(self) -> Paper: ...

    dataset: Dataset
    quick: bool
    entries: Sequence[Entry]
    headline: Entry

    @property
    def bench(self) -> object:
        """What each worker holds."""

    def runs(self, protocol: str) -> Iterable[Work[dict[Entry, Scored]]]:
        """The work that scores the entries, in the order of its seeds."""

    def remarks(self) -> Findings:
        """What must be added about this run, once the entries are scored."""


Design = TypeVar("Design", bound=PaperDesign)


def replicate(
    design: Design,
    analyses: Sequence[Callable[[Design, Workers], Findings]] = (),
    jobs: int | None = None,
    progress: OnProgress | None = None,
) -> Replication:
    """Score the design's entries, then run the `analyses` that the paper has besides."""
    paper, headline = design.paper, design.headline
    with open_workers(design.bench, jobs, progress) as workers:
        runs = [(protocol, run) for protocol in PROTOCOLS for run in design.runs(protocol)]
        results = workers.gather([run for _, run in runs])
        for (protocol, _), result in zip(runs, results, strict=True):
            for entry, scored in result.items():
                entry.scored[protocol].append(scored)
        extras = [analysis(design, workers) for analysis in analyses]

    def table(name: str, title: str, entries: Sequence[Entry]) -> PaperTable:
        rows = [_row(paper, entry, metric) for metric in paper.metrics for entry in entries]
        return PaperTable(name, title, rows)

    tables = [table("headline", "Headline", [headline])]
    if not design.quick:
        tables = [
            table(name, title, [entry for entry in design.entries if entry.table == name])
            for name, title in paper.tables.items()
        ]
    charts = [comparison_chart(each, protocol_headings(paper)) for each in tables]
    row = _row(paper, headline, ACCURACY)
    own = Findings(tables, [*charts, *_model_charts(design)], [*_reached(row), *paper.notes])
    findings = sum(extras, own + design.remarks())
    return Replication(paper, design.dataset.name, row, findings, design.dataset.caveats)


def _row(paper: Paper, entry: Entry, metric: str) -> PaperRow:
    leaky, safe = (
        tuple(scored.measure(metric, paper.average) for scored in entry.scored[protocol])
        for protocol in PROTOCOLS
    )
    return PaperRow(entry.labels, entry.published.get(metric), leaky, safe, metric)


def _model_charts(design: PaperDesign) -> list[Chart]:
    tables: dict[str, dict[str, dict[str, Scored]]] = defaultdict(lambda: defaultdict(dict))
    for entry in design.entries:
        for protocol, title in PROTOCOLS.items():
            if entry.panel and entry.scored[protocol]:
                panel = tables[entry.table][f"{entry.panel}\n{title}, first seed"]
                panel[entry.labels["model"]] = entry.scored[protocol][0]
    return [
        MODEL_CHARTS[kind](f"{table}-{kind}", panels)
        for kind in design.paper.charts
        for table, panels in tables.items()
    ]


def _reached(headline: PaperRow) -> list[str]:
    published = headline.published
    if published is None or not (headline.as_published or headline.leak_free):
        return []
    leaky, safe = (
        f"{len([value for value in values if value >= published])} of {len(values)}"
        for values in (headline.as_published, headline.leak_free)
    )
    return [
        f"Seeds that reach the published {100 * published:g}%: "
        f"{leaky} as published, and {safe} leak-free."
    ]
