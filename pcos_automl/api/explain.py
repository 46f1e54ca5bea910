"""Explain a model's risks, for one patient or for all together."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pcos_automl.data.dataset import Finding
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.output import Writer
from pcos_automl.explain.case import Case, explain_patient
from pcos_automl.explain.shapley import Explanation, affordable_rows, explain
from pcos_automl.model.background import load_background
from pcos_automl.model.folder import load_model
from pcos_automl.model.images import read_for_model
from pcos_automl.model.manifest import Manifest
from pcos_automl.report.pages import PAGE_SUFFIXES

if TYPE_CHECKING:
    from pcos_automl.explain.heat_maps import HeatMap


@dataclass(frozen=True, eq=False)
class ModelExplanation:
    """What `explain_model` found.

    Attributes
    ----------
    explanation
        The SHAP values: of one patient, or of a sample of the file's `rows`.
    case
        That patient's risk, notes and LIME weights; None if all were explained together.
    """

    explanation: Explanation
    case: Case | None
    rows: int
    heat_maps: Sequence["HeatMap"]
    caveats: list[str]
    findings: tuple[Finding, ...]

    def as_json(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        document = self.case.as_json() if self.case else self._overview()
        if maps := [{"row": m.row, "log_odds": m.cells.tolist()} for m in self.heat_maps]:
            document["heat_maps"] = maps
        return document | {"caveats": self.caveats}

    def _overview(self) -> dict[str, Any]:
        found = self.explanation
        sizes = zip(found.predictors, found.importance.tolist(), strict=True)
        return {
            "rows": self.rows,
            "rows_explained": len(found.risks),
            "base_value": found.base,
            "importance": [{"feature": p.name, "mean_abs_shap": size} for p, size in sizes],
        }


def explain_model(
    model: str | Path,
    data: str | Path | pd.DataFrame,
    *,
    row: int | None = None,
    output: str | Path | None = None,
    force: bool = False,
    allow_scale_shift: bool = False,
    options: DataOptions = NO_OPTIONS,
) -> ModelExplanation:
    """Explain the risks that the model in a folder gives to the patients in a file or a frame.

    `row` counts from 1, and without it all patients are explained together. `output` is an HTML
    file for the plots, and `force` lets it replace a file that this function did not write.
    """
    folder, page = Path(model), None if output is None else Path(output)
    writer = Writer("explain", force)
    writer.check(page, PAGE_SUFFIXES)
    loaded = load_model(folder)
    background = load_background(folder, loaded)
    patients = read_for_model(
        data, loaded.manifest.schema, allow_scale_shift=allow_scale_shift, options=options
    )
    rows = len(patients.values)
    if row is None and len(patients.images) == 1:
        row = 1
    if row is None:
        sample = patients.values[affordable_rows(loaded, background, patients.values)]
        case, explanation = None, explain(loaded, background, sample)
    else:
        case = explain_patient(loaded, background, patients, row)
        explanation = case.explanation
    maps: Sequence[HeatMap] = ()
    if patients.images:
        from pcos_automl.explain.heat_maps import heat_maps

        maps = heat_maps(loaded, background, patients, row)
    caveats = [*loaded.manifest.caveats, *(f.message for f in patients.findings if f.caveat)]
    result = ModelExplanation(explanation, case, rows, maps, caveats, patients.findings)
    if page:
        writer.write(page, _page(loaded.manifest, result))
    return result


def _page(manifest: Manifest, result: ModelExplanation) -> str:
    # Each is imported only when it is needed, as Matplotlib is slow to load.
    scans = []
    if result.heat_maps:
        from pcos_automl.report.heat_maps import heat_map_section

        scans = [heat_map_section(result.heat_maps)]
    if result.case:
        from pcos_automl.report.patient import patient_page

        return patient_page(manifest.schema, result.case, result.caveats, scans)
    from pcos_automl.report.overview import overview_page

    return overview_page(manifest, result.explanation, result.rows, result.caveats, scans)
