"""MODEL_CARD.md: what a model needs, and what to expect of it."""

from pcos_automl.data.schema import Column
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.model.calculator.calculator import Calculator
from pcos_automl.model.equation import HEADERS
from pcos_automl.model.fitted import Model
from pcos_automl.model.images import WEIGHTS
from pcos_automl.model.markdown import markdown_table, markdown_text


def _values(column: Column) -> str:
    if column.spread:
        return f"{column.spread.minimum:g} to {column.spread.maximum:g}"
    return ", ".join(column.labels)


def model_card(model: Model, calculator: Calculator | None) -> str:
    manifest, origin = model.manifest, model.manifest.origin
    target, rule = manifest.schema.target, manifest.recipe.threshold.params
    chosen_by = (
        f"a sensitivity of {rule['at_least']:g}" if rule.get("at_least") else "Youden's index"
    )
    lines = [
        "# Model card",
        "A research model, not a medical device.",
        *(f"**{markdown_text(caveat)}**" for caveat in manifest.caveats),
        markdown_text(
            f"It gives the risk that {target.name} is {' or '.join(target.positive)}. It was "
            f"fitted on {manifest.rows} rows, {manifest.positives} of them positive. A risk of "
            f"{manifest.threshold:.4f} or more counts as positive; that threshold was chosen on "
            f"training folds by {chosen_by}."
        ),
        "## Pipeline",
        markdown_text(manifest.recipe.describe()) + ". recipe.json has every setting.",
        *(
            [markdown_text(f"Trial {origin.trial} of study {origin.study}.")]
            if origin.study
            else []
        ),
        "## Columns",
    ]
    if record := [
        (c.name, c.kind, _values(c), ", ".join(c.sources)) for c in manifest.schema.record
    ]:
        headers = ("Column", "Kind", "Seen in training", "Optional: computed from")
        lines.append(markdown_table(headers, record))
    if imaging := manifest.schema.imaging:
        lines.append(
            markdown_text(
                f"It reads an image, from a folder or from a path in the column {imaging.column}, "
                f"through {imaging.backbones[0].architecture}, whose weights are in {WEIGHTS}."
            )
        )
    if origin.stability is not None:
        lines.append(
            f"Stability of the selection: {origin.stability:.2f} (0 is chance, 1 is perfect)."
        )
    if calculator:
        linear = calculator.equation
        steps = map(markdown_text, linear.instructions())
        lines += ["## Equation", *steps, markdown_table(HEADERS, linear.rows())]
    lines.append("## Performance to expect")
    if origin.estimate:
        rows = [(METRICS[name].title, figure) for name, figure in origin.estimate.items()]
        lines += [
            "From nested cross-validation of the whole search, on rows that it never saw.",
            markdown_table(("Measure", "Estimate (95% interval)"), rows),
            *map(markdown_text, origin.verdicts),
        ]
    else:
        lines.append(
            "There is no estimate for this model: an estimate holds only for the pipeline that a "
            "study's own rule chose. `pcos-automl evaluate` measures it on an outside cohort."
        )
    lines += [
        "## Use",
        "    pcos-automl predict THIS_FOLDER patients.csv -o risks.csv",
        "A k-nearest-neighbours or support vector learner keeps scaled training rows, because it "
        "predicts from them. If the pipeline has one, treat this folder as patient data.",
    ]
    return "\n\n".join(lines) + "\n"
