"""What a model does over many patients: the global explanation, its page and its JSON."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pcos_automl.explain.shapley import Explanation
from pcos_automl.model.fitted import Model
from pcos_automl.report.pages import write_page


def overview_document(explanation: Explanation, rows: int) -> dict[str, Any]:
    sizes = zip(explanation.predictors, explanation.importance.tolist(), strict=True)
    return {
        "rows": rows,
        "rows_explained": len(explanation.risks),
        "base_value": explanation.base,
        "importance": [{"feature": p.name, "mean_abs_shap": size} for p, size in sizes],
    }


def write_overview_page(
    path: Path,
    model: Model,
    explanation: Explanation,
    rows: int,
    caveats: list[str],
    heat_maps: Sequence[object] = (),
) -> None:
    # Imported here, because the terminal and JSON forms can do without Matplotlib.
    from pcos_automl.report.shap_charts import shap_charts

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
