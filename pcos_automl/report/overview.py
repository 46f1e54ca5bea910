"""What a model does over many patients: the global explanation, and its own page."""

from collections.abc import Mapping, Sequence

from pcos_automl.explain.shapley import Explanation
from pcos_automl.measures.arrays import Mask
from pcos_automl.model.manifest import Manifest
from pcos_automl.report.document import Document, Gallery, Paragraph, Part, Section
from pcos_automl.report.pages import html_page
from pcos_automl.report.prose import outcome, percent, without_advice
from pcos_automl.report.shap_charts import shap_charts


def overview_parts(explanation: Explanation, rows: int, cohorts: Mapping[str, Mask]) -> list[Part]:
    """`rows` is how many the explained ones were drawn from, and `cohorts` names two groups."""
    explained = len(explanation.risks)
    sample = f"{explained:,} of the" if explained < rows else "all"
    drawn = ", drawn at random from those that get a risk" if explained < rows else ""
    return [
        Paragraph(
            "SHAP shares out the distance between a patient's risk and the base risk of "
            f"{percent(explanation.base)} among the predictors. These plots cover the whole "
            f"pipeline on {sample} {rows:,} rows{drawn}. They say what the model does, not what "
            "causes the outcome, and predictors that carry the same information share the credit."
        ),
        Gallery(shap_charts(explanation, cohorts)),
    ]


def overview_page(
    manifest: Manifest,
    explanation: Explanation,
    rows: int,
    caveats: Sequence[str],
    sections: Sequence[Section] = (),
) -> str:
    """The page, with any further `sections` above the plots."""
    positive = explanation.risks >= manifest.threshold
    cohorts = {"Predicted negative": ~positive, "Predicted positive": positive}
    shap = Section("explanations", "SHAP values", overview_parts(explanation, rows, cohorts))
    return html_page(
        Document(
            f"What drives the risk that {outcome(manifest.schema)}",
            f"Pipeline: {manifest.recipe.describe()}.",
            [without_advice(caveat) for caveat in caveats],
            [*sections, shap],
        )
    )
