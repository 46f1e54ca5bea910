"""`pcos-automl stability`."""

from pathlib import Path
from typing import Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.cli.data_options import with_data_options
from pcos_automl.data.options import DataOptions

_SELECTOR = (
    "A selector, as a space names it. Repeatable. Default: both ensembles and their members."
)
_FEATURES = "A feature count. Repeatable. Default: 2, 5, 10, 20 and 30."
_INTERSECT = (
    "Read the counts as thresholds: an ensemble keeps what all its members rank within one."
)


@with_data_options
def stability(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A table.")],
    selector: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_SELECTOR)] = None,
    features: Annotated[list[int] | None, typer.Option(metavar="N", help=_FEATURES)] = None,
    over: Annotated[str, typer.Option(metavar="folds|bootstraps", help="The samples.")] = "folds",
    runs: Annotated[
        int, typer.Option(metavar="N", help="How many samples. Two folds are disjoint halves.")
    ] = 5,
    repeats: Annotated[int, typer.Option(metavar="N", help="Seeds to average over.")] = 3,
    intersect: Annotated[bool, typer.Option("--intersect", help=_INTERSECT)] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="The first seed.")] = 0,
    output: options.ResultFolder = None,
    force: options.ReplaceResults = False,
    jobs: options.Jobs = -1,
    as_json: options.AsJson = False,
    *,
    data_options: DataOptions,
) -> None:
    """Compare how steadily selectors choose the same features."""
    from pcos_automl.api.papers import compare_selectors
    from pcos_automl.cli.findings import counting, show_findings
    from pcos_automl.cli.output import err, print_json
    from pcos_automl.papers.folder import default_folder, require_folder

    require_folder("stability", output or default_folder("stability", force=force), force=force)
    with counting("Ranking") as progress:
        result = compare_selectors(
            data,
            selectors=selector or (),
            features=features or (),
            over=over,
            runs=runs,
            repeats=repeats,
            intersect=intersect,
            seed=seed,
            options=data_options,
            jobs=jobs,
            progress=progress,
        )
    if as_json:
        print_json(result.as_json())
    else:
        show_findings(result.findings.tables, result.caveats)
    folder = output or default_folder("stability", force=force)
    result.save(folder, force=force)
    err.print(f"The plot, and the frequencies at every count, are in {folder}.")
