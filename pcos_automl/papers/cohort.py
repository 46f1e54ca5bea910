"""A table as a paper would have used it."""

from dataclasses import dataclass

from pcos_automl.data.audit.findings import require_searchable
from pcos_automl.data.dataset import Dataset
from pcos_automl.data.infer.known import known_name
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.papers.definition import TabularPaper


@dataclass(frozen=True, eq=False)
class PaperCohort:
    """Real rows, with each one's outcome and patient.

    Attributes
    ----------
    levels
        What the selectors are told of each column; see `RankingSelector.fit`.
    shrinkage
        What a paper's feature counts are multiplied by.
    """

    names: tuple[str, ...]
    values: Floats
    levels: tuple[int, ...]
    labels: Ints
    groups: Ints
    shrinkage: float = 1.0

    def count(self, published: int) -> int:
        """The feature count, or rank threshold, that stands for the paper's on this table."""
        return max(1, round(published * self.shrinkage))


def whole_table(dataset: Dataset) -> PaperCohort:
    """Every column as it was read. Refuses what a search would refuse."""
    if dataset.schema.imaging:
        raise DataError(
            "This takes a table of measurements, and DATA holds images. "
            "For those, run `pcos-automl replicate ultrasound`."
        )
    require_searchable(dataset)
    block = dataset.features()
    return PaperCohort(
        tuple(block.names), block.values, block.levels, dataset.labels, dataset.groups
    )


def cohort_for(paper: TabularPaper, dataset: Dataset) -> PaperCohort:
    """The table less the columns that the paper drops, with categories as numbers, as it has them.

    Where the table is too narrow for the paper's feature counts, they shrink in proportion.
    """
    whole = whole_table(dataset)
    kept = [at for at, name in enumerate(whole.names) if known_name(name) not in paper.drop]
    if not kept:
        raise DataError(f"The paper {paper.name} drops every column of this table. Try another.")
    selections = [experiment.selection for experiment in paper.experiments]
    largest = max(selection.count or selection.threshold or 0 for selection in selections)
    return PaperCohort(
        tuple(whole.names[at] for at in kept),
        whole.values[:, kept],
        tuple(2 if whole.levels[at] == 2 else 0 for at in kept),
        whole.labels,
        whole.groups,
        shrinkage=1.0 if len(kept) > largest else len(kept) / paper.width,
    )
