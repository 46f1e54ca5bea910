"""Rerun a paper's experiment, and compare how steadily selectors choose."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pcos_automl.api.dataset import load_dataset
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.errors import EXTRAS, import_library
from pcos_automl.papers.analyses import ANALYSES
from pcos_automl.papers.cohort import whole_table
from pcos_automl.papers.definition import UltrasoundPaper, load_paper
from pcos_automl.papers.replication import Replication
from pcos_automl.papers.runner import PaperDesign, replicate
from pcos_automl.papers.stability import (
    StabilityDesign,
    chosen_counts,
    chosen_selectors,
    measure_stability,
)
from pcos_automl.papers.stability_tables import SelectorStability
from pcos_automl.papers.tabular import FULL, QUICK, TabularDesign
from pcos_automl.papers.workers import OnProgress, open_workers


def replicate_paper(
    paper: str,
    data: str | Path,
    *,
    quick: bool = False,
    size: int = 64,
    backbones: Sequence[str] = (),
    options: DataOptions = NO_OPTIONS,
    jobs: int | None = None,
    progress: OnProgress | None = None,
) -> Replication:
    """Rerun a paper on `data`, as published and leak-free. The result's `save` writes a folder.

    Parameters
    ----------
    paper
        smoteenn, swiss, pca-stack or eefoa for a table; ultrasound for images.
    quick
        Only the headline row.
    size, backbones
        For ultrasound: the side of the flattened images, and local weights as NAME=FILE.
    jobs
        Worker processes; -1 for one a core, or None for this process itself.
    progress
        Called with the steps done and the steps in all.
    """
    stated = load_paper(paper)
    if isinstance(stated, UltrasoundPaper):
        on_images = _ultrasound_design(stated, Path(data), options, size, backbones, quick=quick)
        return replicate(on_images, (), jobs, progress)
    # The papers took every number as it was typed, codes and wild values included.
    dataset = load_dataset(data, replace(options, verbatim=True), embed=False)
    design = TabularDesign(stated, dataset, QUICK if quick else FULL)
    analyses = [] if quick else [ANALYSES[name] for name in stated.analyses]
    return replicate(design, analyses, jobs, progress)


def _ultrasound_design(
    paper: UltrasoundPaper,
    data: Path,
    options: DataOptions,
    size: int,
    weights: Sequence[str],
    *,
    quick: bool,
) -> PaperDesign:
    for library in EXTRAS["torch"]:
        import_library(library)
    from pcos_automl.data.images.cohort import read_scan_cohort
    from pcos_automl.data.images.source import read_source
    from pcos_automl.papers.ultrasound.design import UltrasoundDesign, check_size, chosen_backbones

    check_size(paper, size)
    backbones = chosen_backbones(paper, weights)
    scan_cohort = read_scan_cohort(data, read_source(data, options), options)
    return UltrasoundDesign(paper, scan_cohort, backbones, size, quick=quick)


def compare_selectors(
    data: str | Path,
    *,
    selectors: Sequence[str] = (),
    features: Sequence[int] = (),
    over: str = "folds",
    runs: int = 5,
    repeats: int = 3,
    intersect: bool = False,
    seed: int = 0,
    options: DataOptions = NO_OPTIONS,
    jobs: int | None = None,
    progress: OnProgress | None = None,
) -> SelectorStability:
    """Rank perturbed samples of a table with each selector, and measure how well they agree.

    The options are those of `pcos-automl stability`; `jobs` and `progress` are as in
    `replicate_paper`. The result's `save` writes a folder.
    """
    steps = chosen_selectors([selectors] if isinstance(selectors, str) else selectors)
    dataset = load_dataset(data, options, embed=False)
    cohort = whole_table(dataset)
    counts = chosen_counts(features, len(cohort.names))
    design = StabilityDesign(steps, counts, over, runs, repeats, seed, intersect)
    with open_workers(cohort, jobs, progress) as workers:
        agreements = measure_stability(cohort, design, workers)
    return SelectorStability(design, agreements, cohort.names, dataset.name, dataset.caveats)
