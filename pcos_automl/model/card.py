"""MODEL_CARD.md: what a model needs, and what to expect of it."""

from collections.abc import Iterable, Iterator

from pcos_automl.components.registry import LEARNERS
from pcos_automl.data.schema import Column
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.model import statements
from pcos_automl.model.calculator.calculator import MOST_INPUTS, Calculator
from pcos_automl.model.calculator.curves import CAPTION, CURVES
from pcos_automl.model.calculator.fields import short_number
from pcos_automl.model.calculator.points import POINT_HEADERS, RISK_HEADERS
from pcos_automl.model.equation import HEADERS
from pcos_automl.model.fitted import Model
from pcos_automl.model.images import WEIGHTS
from pcos_automl.model.manifest import Manifest
from pcos_automl.model.markdown import markdown_table, markdown_text

_COLUMN_HEADERS = ("Column", "Unit", "Values", "Counts as not measured", "Optional: computed from")


def model_card(model: Model, calculator: Calculator | None) -> str:
    manifest = model.manifest
    sections = {
        "Population": _population(manifest),
        "Recalibration": _paragraphs(statements.recalibrations(manifest)),
        "Performance to expect": _performance(manifest),
        "Columns": _columns(manifest),
        "Use": _use(manifest, calculator),
        **(_additive_sections(calculator) if calculator else {}),
        "Pipeline": _paragraphs(_pipeline(manifest)),
    }
    target = manifest.schema.target
    blocks = [
        "# Model card",
        statements.RESEARCH_ONLY,
        *(
            f"**{markdown_text(caveat)}**"
            for caveat in (*manifest.caveats, *statements.criteria(manifest))
        ),
        markdown_text(
            f"It gives the risk that {target.name} is {' or '.join(target.positive)}. "
            + statements.decision(manifest)
        ),
    ]
    for heading, section in sections.items():
        if own := list(section):
            blocks += [f"## {heading}", *own]
    return "\n\n".join(blocks) + "\n"


def _paragraphs(texts: Iterable[str]) -> list[str]:
    return [markdown_text(text) for text in texts]


def _population(manifest: Manifest) -> Iterator[str]:
    yield markdown_text(statements.fitted_on(manifest))
    yield (
        "Where the outcome is rarer or commoner than that, the risks are too high or too low, and "
        "`pcos-automl recalibrate` corrects them."
    )


def _performance(manifest: Manifest) -> Iterator[str]:
    original, expected = manifest.origin.estimate or {}, manifest.expected
    remeasured = any(change.performance for change in manifest.recalibrations)
    if expected:
        rows = [(METRICS[name].title, figure) for name, figure in expected.items()]
        yield f"From {statements.source_of_figures(manifest)}."
        yield markdown_table(("Measure", "Estimate (95% interval)"), rows)
    elif not original:
        yield (
            "There is no cross-validated estimate for this model: one holds only for a pipeline "
            "that a rule chose, in a study that made its estimate. `pcos-automl evaluate` measures "
            "it on an outside cohort."
        )
    if original and remeasured:
        yield "The study's own estimate was for the former population, and no longer applies."
    elif lost := [METRICS[name].title for name in original if name not in expected]:
        yield (
            f"These figures of the study no longer apply: {', '.join(lost)}. "
            "`pcos-automl evaluate` measures them on a labelled cohort."
        )
    yield from _paragraphs(statements.study_verdicts(manifest))


def _columns(manifest: Manifest) -> Iterator[str]:
    schema, origin = manifest.schema, manifest.origin
    if schema.record:
        rows = [_column_row(column) for column in schema.record]
        filled = [at for at in range(len(_COLUMN_HEADERS)) if any(row[at] for row in rows)]
        headers, *body = ([row[at] for at in filled] for row in (_COLUMN_HEADERS, *rows))
        yield markdown_table(headers, body)
        yield (
            "A cell may be empty, and a value that is not among those listed for a coded column "
            "counts as empty. The risk then allows for what is unknown. When too little is known, "
            "no risk is given."
        )
    for feature in dict.fromkeys(column.feature for column in schema.record if column.part):
        yield markdown_text(f"The parts of {feature} are read from the one column of that name.")
    if imaging := schema.imaging:
        yield markdown_text(
            f"It reads an image, from a folder or from a path in the column {imaging.column}, "
            f"through {imaging.backbones[0].architecture}, whose weights are in {WEIGHTS}."
        )
    yield from _paragraphs(origin.selection)
    if origin.stability is not None:
        yield (
            f"The stability that the search optimised is {origin.stability:.2f} (0 is chance, 1 is "
            "perfect). That is a search score, which flatters the selected model."
        )


def _column_row(column: Column) -> tuple[str, ...]:
    values, refused = ", ".join(level.shown for level in column.allowed), ""
    if (spread := column.spread) and not column.allowed:
        low, high, median = map(short_number, (spread.low, spread.high, spread.median))
        values = f"median {median}; 90% from {low} to {high}"
        least, most = column.plausible
        codes = [f"{code:g}" for code in column.missing_values if least <= code <= most]
        refused = f"under {short_number(least)} or over {short_number(most)}"
        refused += f"; exactly {', '.join(codes)}" if codes else ""
    return column.title, column.measured_in, values, refused, ", ".join(column.sources)


def _use(manifest: Manifest, calculator: Calculator | None) -> Iterator[str]:
    yield "    pcos-automl predict THIS_FOLDER patients.csv -o risks.csv"
    # The note may end with a command, which is safe in an indented block of its own.
    note, _, command = calculator_note(manifest, additive=bool(calculator)).partition("`")
    yield markdown_text(note)
    if command:
        yield "    " + " ".join(command.removesuffix("`").split())
    if calculator and calculator.variation:
        yield f"`--interval` adds an interval to each risk. {statements.INTERVAL_MEANING}"
    if any(LEARNERS[learner.name].keeps_rows for learner in manifest.recipe.learners):
        yield (
            "**A learner of this pipeline keeps values of training rows, because it predicts from "
            "them. Treat this folder as patient data.**"
        )


def calculator_note(manifest: Manifest, *, additive: bool) -> str:
    """Which calculators a model has, or how to get them."""
    columns = len(manifest.schema.columns)
    if columns > MOST_INPUTS and (additive or manifest.recipe.additive):
        table = "terms.csv is the model as a table. " if additive else ""
        return (
            f"{table}A calculator takes at most {MOST_INPUTS} columns, and this model has "
            f"{columns:,}. Search with --max-features for a shorter one."
        )
    if additive:
        return (
            "calculator.html (in a browser) and calculator.xlsx (in a spreadsheet) give its risks "
            "without Python, and each works alone. terms.csv is the model as a table."
        )
    return manifest.origin.readable or (
        "This model is not additive, so it has no calculator. A search with --choose readable "
        "finds one that is, and estimates its performance."
    )


def _additive_sections(calculator: Calculator) -> dict[str, list[str]]:
    found, sections = calculator.equation, {}
    if chart := calculator.chart:
        sections["Points chart"] = [
            *_paragraphs(chart.sentences()),
            markdown_table(POINT_HEADERS, chart.point_rows(found)),
            markdown_table(RISK_HEADERS, chart.risk_rows(found)),
        ]
    if calculator.fits_a_form:
        sections["Curves"] = [f"![A curve for each column]({CURVES})", CAPTION]
    table = markdown_table(HEADERS, found.rows())
    return sections | {"Equation": [*_paragraphs(found.instructions()), table]}


def _pipeline(manifest: Manifest) -> Iterator[str]:
    yield f"Steps: {manifest.recipe.describe()}. recipe.json has every setting."
    if manifest.origin.study:
        yield f"Trial {manifest.origin.trial} of study {manifest.origin.study}."
