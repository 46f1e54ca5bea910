"""`pcos-automl compare`."""

from typing import Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.data.wording import named


def compare(
    first: Annotated[str, typer.Argument(metavar="STUDY", help="A study's name.")],
    second: Annotated[str, typer.Argument(metavar="STUDY", help="Another, of the same patients.")],
    sensitivity: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", help="Compare specificity here. Default: the studies' own, or 0.9."
        ),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="RISK", help="Compare net benefit here. Default: the outcome rate."),
    ] = None,
    storage: options.Storage = None,
    as_json: options.AsJson = False,
) -> None:
    """Give the paired differences between two studies of the same patients."""
    from pcos_automl.cli.output import out, print_json, table
    from pcos_automl.study.comparison import compare_studies
    from pcos_automl.study.study import open_study

    studies = open_study(first, storage), open_study(second, storage)
    found = compare_studies(*studies, sensitivity=sensitivity, threshold=threshold)
    if as_json:
        print_json(found.as_json())
        return
    out.print(f"Held-out performance on the same {found.rows:,} rows, with 95% intervals")
    for name, columns in zip((first, second), found.only_in.values(), strict=True):
        if columns:
            out.print(f"Only {name} could use {named(columns)}.")
    out.print()
    table(
        ("Measure", first, second, "Difference"),
        [
            (measure.title, *(own[key] for own in (*found.metrics.values(), found.difference)))
            for key, measure in found.measures.items()
        ],
    )
    out.print(f"\nA difference is {first} minus {second}. {found.verdict()}")
    for caveat in found.caveats:
        out.print(f"\n{caveat}", style="bold")
