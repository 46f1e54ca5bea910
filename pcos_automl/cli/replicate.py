"""`pcos-automl replicate`."""

from pathlib import Path
from typing import Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.cli.data_options import with_data_options
from pcos_automl.data.options import DataOptions
from pcos_automl.papers import PAPERS


@with_data_options
def replicate(
    paper: Annotated[str, typer.Argument(metavar="PAPER", help=", ".join(PAPERS) + ".")],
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
    from pcos_automl.api.papers import replicate_paper
    from pcos_automl.cli.findings import counting, show_replication
    from pcos_automl.cli.output import err, print_json
    from pcos_automl.papers.folder import default_folder, require_folder

    name = f"replicate-{paper}"
    require_folder("replicate", output or default_folder(name, force=force), force=force)
    with counting(f"Replicating {paper}") as progress:
        result = replicate_paper(
            paper,
            data,
            quick=quick,
            size=size,
            backbones=backbone or (),
            options=data_options,
            jobs=jobs,
            progress=progress,
        )
    if as_json:
        print_json(result.as_json())
    else:
        show_replication(result)
    # Chosen again, as another run may have taken the folder meanwhile.
    folder = output or default_folder(name, force=force)
    result.save(folder, force=force)
    err.print(f"Tables, figures and the guesses that the paper forced are in {folder}.")
