"""`pcos-automl explain`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.cli.data_options import with_some_data_options
from pcos_automl.data.options import DataOptions

if TYPE_CHECKING:
    from pcos_automl.explain.shapley import Explanation
    from pcos_automl.report.heat_maps import HeatMap
    from pcos_automl.report.patient import Case

_BAR = 24


@with_some_data_options("sheet", "separator", "decimal", "encoding")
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
    allow_scale_shift: options.AllowScaleShift = False,
    as_json: options.AsJson = False,
    *,
    data_options: DataOptions,
) -> None:
    """Explain a model's risks with SHAP and LIME, in the table's own columns."""
    from pcos_automl.cli.output import err, out, print_json
    from pcos_automl.explain import shapley
    from pcos_automl.model.background import load_background
    from pcos_automl.model.folder import load_model
    from pcos_automl.model.images import read_for_model
    from pcos_automl.report import overview
    from pcos_automl.report.pages import require_page_path
    from pcos_automl.report.patient import explain_patient, write_patient_page

    require_page_path(output)
    loaded = load_model(model)
    background = load_background(model, loaded)
    patients = read_for_model(
        data, loaded.manifest.schema, allow_scale_shift=allow_scale_shift, options=data_options
    )
    caveats = [*loaded.manifest.caveats, *(f.message for f in patients.findings if f.caveat)]
    if row is None and len(patients.images) == 1:
        row = 1
    case = None if row is None else explain_patient(loaded, background, patients, row)
    maps: Sequence[HeatMap] = ()
    if patients.images and (output or as_json):
        from pcos_automl.report.heat_maps import heat_maps

        maps = heat_maps(loaded, background, patients, row)
    if case is None:
        rows = len(patients.values)
        sample = patients.values[shapley.affordable_rows(loaded, background, rows)]
        explanation = shapley.explain(loaded, background, sample)
        document = overview.overview_document(explanation, rows)
        if output:
            overview.write_overview_page(output, loaded, explanation, rows, caveats, maps)
        if not as_json:
            _show_overview(explanation, rows)
    else:
        document = case.document()
        if output:
            write_patient_page(output, loaded, case, caveats, maps)
        if not as_json:
            _show_patient(case)
    if as_json:
        if maps:
            document["heat_maps"] = [{"row": m.row, "log_odds": m.cells.tolist()} for m in maps]
        print_json(document | {"caveats": caveats})
    else:
        out.print("\nThese say what the model does, not what causes the outcome.")
        for caveat in caveats:
            out.print(caveat, style="bold")
    for finding in patients.findings:
        if not finding.caveat:
            err.print(finding.message)
    if output or not as_json:
        err.print(f"Wrote {output}" if output else "-o FILE.html draws the plots.")


def _bar(size: float, largest: float, mark: str = "") -> str:
    return (mark or "+-"[size < 0]) * round(_BAR * abs(size) / (largest or 1))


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
    from pcos_automl.report.pages import percent, points
    from pcos_automl.report.patient import MOST_SHOWN

    out.print(
        f"Patient {case.row} ({case.who}): risk {percent(case.risk)}, "
        f"{'positive' if case.positive else 'negative'} at a threshold of {percent(case.threshold)}"
    )
    if case.notes:
        out.print(f"Notes: {case.notes}")
    out.print(f"\nSHAP: from the base risk of {percent(case.explanation.base)}", style="bold")
    pushes = case.waterfall()
    largest = max(abs(push.change) for push in pushes)
    table(
        ("Predictor", "Value", "Points", "Running sum", ""),
        [
            (p.name, p.value, points(p.change), f"{p.end:.1%}", _bar(p.change, largest))
            for p in pushes
        ],
    )
    rules, fit = case.surrogate.rules[:MOST_SHOWN], case.surrogate.fit
    out.print(f"\nLIME: a linear stand-in near this patient (R squared {fit:.2f})", style="bold")
    table(
        ("Predictor", "Condition", "Points", ""),
        [
            (r.feature, r.condition, points(r.weight), _bar(r.weight, abs(rules[0].weight)))
            for r in rules
        ],
    )
