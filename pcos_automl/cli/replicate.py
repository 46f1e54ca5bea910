"""`pcos-automl replicate`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.cli.data_options import with_data_options
from pcos_automl.data.options import DataOptions
from pcos_automl.errors import EXTRAS, OptionError, import_library

if TYPE_CHECKING:
    from pcos_automl.papers.result import Progress, Replication


@dataclass(frozen=True)
class _Request:
    paper: str
    data: Path
    data_options: DataOptions
    quick: bool
    jobs: int
    size: int
    weights: list[str]


def _on_a_table(request: _Request, progress: "Progress") -> "Replication":
    from pcos_automl.api.dataset import load_dataset
    from pcos_automl.papers.definition import load_paper
    from pcos_automl.papers.replicating import FULL, QUICK, replicate_paper

    dataset = load_dataset(request.data, request.data_options, embed=False)
    seeds = QUICK if request.quick else FULL
    return replicate_paper(load_paper(request.paper), dataset, seeds, request.jobs, progress)


def _on_images(request: _Request, progress: "Progress") -> "Replication":
    for library in EXTRAS["torch"]:
        import_library(library)
    from pcos_automl.data.images.cohort import read_album
    from pcos_automl.data.images.source import read_source
    from pcos_automl.papers.spreading import Pool
    from pcos_automl.papers.ultrasound.definition import load_paper
    from pcos_automl.papers.ultrasound.replicating import Scope, check_scope, replicate_ultrasound

    paper, scope = load_paper(), Scope(request.quick, request.size, request.weights)
    check_scope(paper, scope)
    pool, data, given = Pool(request.jobs, progress), request.data, request.data_options
    return replicate_ultrasound(
        paper, read_album(data, read_source(data, given), given), scope, pool
    )


_PAPERS: dict[str, Callable[[_Request, "Progress"], "Replication"]] = {
    "smoteenn": _on_a_table,
    "swiss": _on_a_table,
    "pca-stack": _on_a_table,
    "eefoa": _on_a_table,
    "ultrasound": _on_images,
}


@with_data_options
def replicate(
    paper: Annotated[str, typer.Argument(metavar="PAPER", help=", ".join(_PAPERS) + ".")],
    data: Annotated[Path, typer.Argument(metavar="DATA", help="The data to rerun it on.")],
    quick: Annotated[bool, typer.Option("--quick", help="Only the headline row.")] = False,
    size: Annotated[
        int, typer.Option(metavar="N", help="For ultrasound: the side of the flattened images.")
    ] = 64,
    backbone: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FILE", help="For ultrasound: local weights. Repeatable."),
    ] = None,
    output: options.ResultFolder = None,
    force: options.ReplaceResults = False,
    jobs: options.Jobs = -1,
    as_json: options.AsJson = False,
    *,
    data_options: DataOptions,
) -> None:
    """Rerun a paper's experiment, as published and leak-free."""
    if paper not in _PAPERS:
        raise OptionError(f"There is no paper {paper}. Give one of {', '.join(_PAPERS)}.")
    from pcos_automl.cli.findings import counting, show_replication
    from pcos_automl.cli.output import err, print_json
    from pcos_automl.papers.folder import choose_folder, write_replication

    name = f"replicate-{paper}"
    choose_folder(output, name, force=force)
    with counting(f"Replicating {paper}") as progress:
        request = _Request(paper, data, data_options, quick, jobs, size, backbone or [])
        result = _PAPERS[paper](request, progress)
    if as_json:
        print_json(result.document())
    else:
        show_replication(result)
    # Chosen again, as another run may have taken the folder meanwhile.
    folder = choose_folder(output, name, force=force)
    write_replication(result, folder)
    err.print(f"Tables, figures and the guesses that the paper forced are in {folder}.")
