"""Rerun the ultrasound paper on any images."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from pcos_automl.data.audit.findings import require_searchable
from pcos_automl.data.images.backbones import parse_backbone
from pcos_automl.data.images.cohort import Album
from pcos_automl.data.images.matching import one_thread
from pcos_automl.data.images.network import WeightsError
from pcos_automl.data.schema import Backbone
from pcos_automl.errors import OptionError
from pcos_automl.papers.result import Replication
from pcos_automl.papers.spreading import Pool
from pcos_automl.papers.ultrasound import techniques
from pcos_automl.papers.ultrasound.classical import pixel_squares
from pcos_automl.papers.ultrasound.definition import CNN, NO_BACKBONE, STACK, UltrasoundPaper
from pcos_automl.papers.ultrasound.protocol import PROTOCOLS, Split
from pcos_automl.papers.ultrasound.tables import Results, tabulate
from pcos_automl.papers.ultrasound.techniques import REDUCERS, Fits

SMALLEST_SIZE = 8
HEADLINE_SEEDS = 3


@dataclass(frozen=True)
class Scope:
    """What to run. `size` is the side of the pixel squares, and `weights` holds NAME=FILE."""

    quick: bool = False
    size: int = 64
    weights: Sequence[str] = ()


@dataclass(frozen=True)
class _Experiment:
    run: Callable[[Split], Fits]
    seeds: int = 1


def check_scope(paper: UltrasoundPaper, scope: Scope) -> None:
    """Refuse wrong options, before any work is done."""
    if not SMALLEST_SIZE <= scope.size <= paper.side:
        raise OptionError(f"--size must be from {SMALLEST_SIZE} to {paper.side}, not {scope.size}.")
    _backbones(paper, scope)


def replicate_ultrasound(
    paper: UltrasoundPaper, album: Album, scope: Scope, pool: Pool
) -> Replication:
    """Run the four techniques under both protocols; if `quick`, only the headline row."""
    dataset = album.dataset
    require_searchable(dataset)
    experiments, skipped = [], []
    for backbone in _backbones(paper, scope):
        try:
            # Fills the cache, so that the workers do not each compute the maps.
            techniques.backbone_maps(paper, backbone, album.scans)
        except WeightsError as error:
            if backbone.weights:
                raise
            skipped.append(f"Skipped {backbone.name}. {error}")
        else:
            experiments.append(_on_backbone(paper, backbone, album, scope))
    if not scope.quick:
        experiments += _on_pixels(paper, album, scope.size)
    jobs = [
        (protocol, experiment, split(dataset.labels, dataset.groups, paper.test_tenths, seed))
        for experiment in experiments
        for seed in range(experiment.seeds)
        for protocol, split in PROTOCOLS.items()
    ]
    results: Results = defaultdict(list)
    for (protocol, *_), fits in zip(jobs, pool.map(_run, jobs), strict=True):
        for (table, model), fit in fits.items():
            results[table, model, protocol].append(fit)
    return tabulate(paper, dataset, results, skipped, quick=scope.quick)


def _backbones(paper: UltrasoundPaper, scope: Scope) -> list[Backbone]:
    usual = {name: parse_backbone(name) for name in paper.published[CNN] if name != NO_BACKBONE}
    given = {backbone.name: backbone for backbone in map(parse_backbone, scope.weights)}
    if unknown := given.keys() - usual.keys():
        raise OptionError(f"The paper does not use {min(unknown)}. It uses {', '.join(usual)}.")
    return [(usual | given)[name] for name in ([paper.stack_backbone] if scope.quick else usual)]


def _on_backbone(
    paper: UltrasoundPaper, backbone: Backbone, album: Album, scope: Scope
) -> _Experiment:
    run = partial(techniques.on_backbone, paper, backbone, album.scans)
    if backbone.name != paper.stack_backbone:
        return _Experiment(partial(run, []))
    metas = [paper.headline] if scope.quick else list(paper.published[STACK])
    return _Experiment(partial(run, metas), HEADLINE_SEEDS)


def _on_pixels(paper: UltrasoundPaper, album: Album, size: int) -> Iterator[_Experiment]:
    with one_thread():
        raw, marked = pixel_squares(album.scans, paper.side, size)
    yield _Experiment(partial(techniques.on_no_backbone, paper, raw))
    for table, squares in {"raw": raw, **dict.fromkeys(["processed", *REDUCERS], marked)}.items():
        yield _Experiment(partial(techniques.on_pixels, paper, table, squares))


def _run(job: tuple[str, _Experiment, Split]) -> Fits:
    _, experiment, split = job
    return experiment.run(split)
