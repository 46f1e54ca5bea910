"""What a model does over many patients: the page of the global explanation."""

from collections.abc import Sequence
from pathlib import Path

from pcos_automl.explain.shapley import Explanation
from pcos_automl.model.fitted import Model
from pcos_automl.report.canvas import Chart
from pcos_automl.report.pages import write_page
from pcos_automl.report.shap_charts import shap_charts


def write_overview_page(
    path: Path,
    model: Model,
    explanation: Explanation,
    rows: int,
    caveats: list[str],
    heat_maps: Sequence[Chart] = (),
) -> None:
    positive = explanation.risks >= model.manifest.threshold
    cohorts = {"Predicted negative": ~positive, "Predicted positive": positive}
    write_page(
        path,
        "overview.html",
        manifest=model.manifest,
        caveats=caveats,
        explanation=explanation,
        rows=rows,
        heat_maps=heat_maps,
        shap_charts=shap_charts(explanation, cohorts),
    )
