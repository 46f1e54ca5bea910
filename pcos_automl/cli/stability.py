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
    from pcos_automl.api.dataset import load_dataset
    from pcos_automl.cli.findings import counting, show_findings
    from pcos_automl.cli.output import err, print_json
    from pcos_automl.papers.cohort import whole_table
    from pcos_automl.papers.folder import choose_folder, write_stability
    from pcos_automl.papers.spreading import Pool
    from pcos_automl.papers.stability import (
        Design,
        chosen_counts,
        chosen_selectors,
        measure_stability,
    )
    from pcos_automl.papers.stability_findings import stability_document, stability_findings

    selectors = chosen_selectors(selector or ())
    choose_folder(output, "stability", force=force)
    dataset = load_dataset(data, data_options, embed=False)
    cohort = whole_table(dataset)
    counts = chosen_counts(features or (), len(cohort.names))
    design = Design(selectors, counts, over, runs, repeats, seed, intersect)
    with counting("Ranking") as progress:
        agreements = measure_stability(cohort, design, Pool(jobs, progress))
    findings = stability_findings(design, cohort.names, agreements)
    if as_json:
        document = stability_document(design, cohort.names, agreements)
        print_json({"data": dataset.name, **document, "caveats": dataset.caveats})
    else:
        show_findings(findings.tables, dataset.caveats)
    folder = choose_folder(output, "stability", force=force)
    write_stability(findings, folder, dataset.name, dataset.caveats)
    err.print(f"The plot, and the frequencies at every count, are in {folder}.")
