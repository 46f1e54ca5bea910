"""Any of the four tabular papers, set up for any table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pcos_automl.data.dataset import Dataset
from pcos_automl.data.wording import counted, named
from pcos_automl.engine.tasks import Work
from pcos_automl.papers.cohort import cohort_for
from pcos_automl.papers.definition import Experiment, TabularPaper, model_title
from pcos_automl.papers.experiment import Method
from pcos_automl.papers.protocol import PROTOCOLS
from pcos_automl.papers.runner import Entry
from pcos_automl.papers.scores import Scored
from pcos_automl.papers.tables import Findings
from pcos_automl.papers.tasks import STEP_TITLES
from pcos_automl.space.definition import load_space
from pcos_automl.space.grid import Grid


@dataclass(frozen=True)
class Seeds:
    """How many seeds, counted from 0, the headline row gets, and how many the other rows."""

    headline: int
    others: int


FULL, QUICK = Seeds(headline=20, others=3), Seeds(headline=5, others=0)


class TabularDesign:
    """`methods` and `grid` follow the paper's experiments; `grid` has their entries by model."""

    def __init__(self, paper: TabularPaper, dataset: Dataset, seeds: Seeds) -> None:
        self.paper, self.dataset, self.seeds = paper, dataset, seeds
        self.bench, self.quick = cohort_for(paper, dataset), not seeds.others
        # A learner is tuned within the settings of the paper's search space.
        settings = Grid(load_space(paper.name), dataset).settings
        ranges = {
            name: {key.rpartition(".")[2]: own for key, own in settings[f"base.{name}"].items()}
            for name in paper.training.tuning.learners
        }
        self.methods = [
            Method(self.bench, each.steps, each.selection, paper.training, ranges)
            for each in paper.experiments
        ]
        self.grid = [
            {model: _entry(paper, each, model) for model in each.published}
            for each in paper.experiments
        ]
        self.entries: Sequence[Entry] = [entry for row in self.grid for entry in row.values()]
        self.headline = self.grid[paper.leading][paper.headline.model]

    def runs(self, protocol: str) -> Iterator[Work[dict[Entry, Scored]]]:
        for seed in range(self.seeds.others):
            for at, entries in enumerate(self.grid):
                yield self._run(at, list(entries), protocol, seed)
        for seed in range(self.seeds.others, self.seeds.headline):
            yield self._run(self.paper.leading, [self.paper.headline.model], protocol, seed)

    def _run(
        self, at: int, models: Sequence[str], protocol: str, seed: int
    ) -> Work[dict[Entry, Scored]]:
        tenths = range(self.paper.experiments[at].test_tenths)
        scored = yield from self.methods[at].score(models, protocol, tenths, seed)
        return {self.grid[at][model]: own for model, own in scored.items()}

    def remarks(self) -> Findings:
        cohort, notes = self.bench, []
        if dropped := [name for name in self.dataset.features().names if name not in cohort.names]:
            notes.append(f"Left out, as in the paper: {named(dropped)}.")
        if cohort.shrinkage != 1:
            notes.append(
                f"This table has {counted(len(cohort.names), 'feature')} where the paper has "
                f"{self.paper.width}, so its feature counts and thresholds shrink in proportion: "
                f"what is labelled 20 is {cohort.count(20)} here."
            )
        due = dict.fromkeys(self.entries, self.seeds.others) | {self.headline: self.seeds.headline}
        if any(len(entry.scored[key]) < seeds for entry, seeds in due.items() for key in PROTOCOLS):
            notes.append(
                "On some seeds the paper's preparation left too few rows of one class. "
                'Those are left out, and a row with none shows "-".'
            )
        return Findings(notes=notes)


def _entry(paper: TabularPaper, experiment: Experiment, model: str) -> Entry:
    """Its labels are what sets the experiment apart from the paper's others."""
    labels, tenths, features = {}, experiment.test_tenths, experiment.selection.describe()
    if any(other.test_tenths != tenths for other in paper.experiments):
        labels["split"] = f"{100 - 10 * tenths}:{10 * tenths}"
    if any(other.steps != experiment.steps for other in paper.experiments):
        own = [s for s in experiment.steps if any(s not in e.steps for e in paper.experiments)]
        labels["preparation"] = ", ".join(STEP_TITLES[step.name] for step in own) or "plain"
    labels |= {"features": features, "model": model_title(model)}
    percentages = zip(paper.metrics, experiment.published[model], strict=False)
    shares = {metric: round(value / 100, 6) for metric, value in percentages if value is not None}
    return Entry(experiment.table, labels, shares, features if experiment.curves else None)
