"""`pcos-automl explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.cli.data_options import with_some_data_options
from pcos_automl.data.options import DataOptions

if TYPE_CHECKING:
    from pcos_automl.explain.case import Case
    from pcos_automl.explain.shapley import Explanation

_BAR = 24


@with_some_data_options("sheet", "separator", "decimal", "encoding", "no_header")
def explain(
    model: options.ModelFolder,
    data: Annotated[Path, typer.Argument(help="A table with the model's columns, or images.")],
    row: Annotated[
        int | None,
        typer.Option(metavar="N", help="One patient; the first is 1. Default: all together."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Also write the plots, as HTML."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace an -o that `explain` did not write.")
    ] = False,
    allow_scale_shift: options.AllowScaleShift = False,
    as_json: options.AsJson = False,
    *,
    data_options: DataOptions,
) -> None:
    """Explain a model's risks with SHAP and LIME, in the table's own columns."""
    from pcos_automl.api.explain import explain_model
    from pcos_automl.cli.output import err, out, print_json

    result = explain_model(
        model,
        data,
        row=row,
        output=output,
        force=force,
        allow_scale_shift=allow_scale_shift,
        options=data_options,
    )
    if as_json:
        print_json(result.as_json())
    else:
        if result.case:
            _show_patient(result.case)
        else:
            _show_overview(result.explanation, result.rows)
        out.print("\nThese say what the model does, not what causes the outcome.")
        for caveat in result.caveats:
            out.print(caveat, style="bold")
    for finding in result.findings:
        if not finding.caveat:
            err.print(finding.message)
    if output or not as_json:
        err.print(f"Wrote {output}" if output else "-o FILE.html draws the plots.")


def _bar(size: float, largest: float, mark: str = "") -> str:
    sign = "-" if size < 0 else "+"
    return (mark or sign) * round(_BAR * abs(size) / (largest or 1))


def _show_overview(explanation: "Explanation", rows: int) -> None:
    from pcos_automl.cli.output import out, table

    out.print(
        f"How far each predictor moves the risk on average, in {len(explanation.risks):,} of "
        f"{rows:,} rows (mean absolute SHAP value)\n"
    )
    sizes = explanation.importance
    table(
        ("Predictor", "Percentage points", ""),
        [
            (predictor.name, f"{100 * size:.1f}", _bar(size, sizes[0], "#"))
            for predictor, size in zip(explanation.predictors, sizes, strict=True)
        ],
    )


def _show_patient(case: "Case") -> None:
    from pcos_automl.cli.output import out, table
    from pcos_automl.explain.case import MOST_SHOWN
    from pcos_automl.report.prose import percent, points

    out.print(
        f"Patient {case.row} ({case.who}): risk {percent(case.risk)}, "
        f"{'positive' if case.positive else 'negative'} at a threshold of {percent(case.threshold)}"
    )
    if case.notes:
        out.print(f"Notes: {case.notes}")
    out.print(f"\nSHAP: from the base risk of {percent(case.explanation.base)}", style="bold")
    moves = case.waterfall()
    largest = max(abs(move.change) for move in moves)
    table(
        ("Predictor", "Value", "Percentage points", "Running sum", ""),
        [
            (p.name, p.value, points(p.change), f"{p.end:.1%}", _bar(p.change, largest))
            for p in moves
        ],
    )
    out.print("\nLIME: how much higher the risk is than with one value changed", style="bold")
    if rules := case.surrogate.rules[:MOST_SHOWN]:
        table(
            ("Predictor", "Condition", "Percentage points", ""),
            [
                (r.feature, r.condition, points(r.weight), _bar(r.weight, abs(rules[0].weight)))
                for r in rules
            ],
        )
    out.print(case.surrogate.verdict())
