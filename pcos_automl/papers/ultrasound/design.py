"""The ultrasound paper, set up for any images."""

from collections.abc import Iterator, Sequence

import pandas as pd

from pcos_automl.components.registry import LEARNERS
from pcos_automl.data.audit.findings import require_searchable
from pcos_automl.data.images.backbones import parse_backbone
from pcos_automl.data.images.cohort import ScanCohort
from pcos_automl.data.images.matching import one_thread
from pcos_automl.data.images.network import WeightsError
from pcos_automl.data.schema import Backbone
from pcos_automl.engine.tasks import Work
from pcos_automl.errors import OptionError
from pcos_automl.papers.definition import UltrasoundPaper
from pcos_automl.papers.protocol import PROTOCOLS
from pcos_automl.papers.runner import Entry
from pcos_automl.papers.scores import Scored
from pcos_automl.papers.tables import Findings, OtherTable, summary
from pcos_automl.papers.ultrasound.classical import pixel_squares
from pcos_automl.papers.ultrasound.techniques import (
    CNN,
    NO_BACKBONE,
    STACK,
    ScanBench,
    Technique,
    backbone_maps,
)

_SMALLEST_SIZE = 8
_HEADLINE_SEEDS = 3


def check_size(paper: UltrasoundPaper, size: int) -> None:
    if not _SMALLEST_SIZE <= size <= paper.side:
        raise OptionError(f"--size must be from {_SMALLEST_SIZE} to {paper.side}, not {size}.")


def chosen_backbones(paper: UltrasoundPaper, weights: Sequence[str]) -> dict[str, Backbone]:
    """The paper's backbones, with the local weights that are given as NAME=FILE."""
    usual = {name: parse_backbone(name) for name in paper.published[CNN] if name != NO_BACKBONE}
    given = {backbone.name: backbone for backbone in map(parse_backbone, weights)}
    if unknown := given.keys() - usual.keys():
        raise OptionError(f"The paper does not use {min(unknown)}. It uses {', '.join(usual)}.")
    return usual | given


class UltrasoundDesign:
    """`size` is the side of the pixel squares. A backbone without weights is skipped."""

    def __init__(
        self,
        paper: UltrasoundPaper,
        scan_cohort: ScanCohort,
        backbones: dict[str, Backbone],
        size: int,
        *,
        quick: bool,
    ) -> None:
        self.paper, self.dataset, self.quick = paper, scan_cohort.dataset, quick
        require_searchable(self.dataset)
        loaded, self._skipped = {}, {}
        for name in [paper.stack_backbone] if quick else backbones:
            try:
                # Fills the cache, so that the workers do not each compute the maps.
                backbone_maps(paper, backbones[name], scan_cohort.scans)
                loaded[name] = backbones[name]
            except WeightsError as error:
                if backbones[name].weights:
                    raise
                self._skipped[name] = f"Skipped {name}. {error}"
        with one_thread():
            squares = pixel_squares([] if quick else scan_cohort.scans, paper.side, size)
        labels, groups = self.dataset.labels, self.dataset.groups
        self.bench = ScanBench(paper, labels, groups, scan_cohort.scans, loaded, *squares)
        shown = {STACK: [paper.headline]} if quick else paper.published
        self._grid = {(t, model): self._entry(t, model) for t in shown for model in shown[t]}
        self.entries: Sequence[Entry] = list(self._grid.values())
        self.headline = self._grid[STACK, paper.headline]

    def runs(self, protocol: str) -> Iterator[Work[dict[Entry, Scored]]]:
        metas = tuple(model for table, model in self._grid if table == STACK)
        for name in self.bench.backbones:
            if name == self.paper.stack_backbone:
                for seed in range(_HEADLINE_SEEDS):
                    yield self._run(Technique(CNN, protocol, seed, name, metas))
            else:
                yield self._run(Technique(CNN, protocol, 0, name))
        for table in () if self.quick else self.paper.tables:
            if table != STACK:
                yield self._run(Technique(table, protocol, 0))

    def remarks(self) -> Findings:
        records = [
            {
                "table": self.paper.tables[table],
                "model": entry.labels["model"],
                "published": self.paper.published[table][model][-1],
                **{p: summary([own.seconds for own in entry.scored[p]])[0] for p in PROTOCOLS},
            }
            for (table, model), entry in self._grid.items()
        ]
        note = "Ours are on one thread or a GPU, and leave out the backbone, whose maps are cached."
        title, frame = "Seconds to train and predict", pd.DataFrame(records)
        times = OtherTable("seconds", title, frame, note, long=True)
        return Findings([times], notes=list(self._skipped.values()))

    def _run(self, technique: Technique) -> Work[dict[Entry, Scored]]:
        (results,) = yield [technique]
        return {self._grid[key]: scored for key, scored in results.items() if key in self._grid}

    def _entry(self, table: str, model: str) -> Entry:
        paper, backbone = self.paper, None
        if table == CNN:
            title, backbone = "CNN alone" if model == NO_BACKBONE else f"CNN on {model}", model
        elif table == STACK:
            backbone = paper.stack_backbone
            title = f"{backbone}, CNN, stack under {LEARNERS[model].title}"
        else:
            title = LEARNERS[model].title
        if backbone in self._skipped:
            title += " (skipped)"
        published = dict(zip(paper.metrics, paper.published[table][model], strict=False))
        return Entry(table, {"model": title}, published, paper.tables[table])
