"""A study's tables as CSV files, unrounded, for other software."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from pcos_automl.data.output import defused
from pcos_automl.measures.arrays import Ints
from pcos_automl.measures.intervals import Interval
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.pipeline.stages import STAGES
from pcos_automl.report import curves
from pcos_automl.report.document import Document, Tabulation
from pcos_automl.report.subject import Subject
from pcos_automl.study.hold_out import held_predictions, held_rows
from pcos_automl.study.scores import NOT_PERFORMANCE
from pcos_automl.study.study import Study

PREDICTIONS, CONTENTS = "predictions.csv", "CONTENTS.txt"
PATIENT_DATA = "patient-level data: do not publish"


def table_files(subject: Subject, document: Document) -> dict[str, bytes]:
    """Every titled table of the document, the data behind its curves, and a list of them all."""
    tables = {
        f"{table.name}.csv": (_frame(table), f"{table.title}. {table.note}")
        for table in document.tables()
    }
    tables["trials.csv"] = (_trials(subject), f"Every trial of the search. {NOT_PERFORMANCE}")
    private = "No file here holds a patient's row."
    if subject.held_out:
        tables["curves.csv"] = (_curves(subject), _CURVES)
    if scored := list(_scored_rows(subject.study)):
        rows = pd.concat(scored).sort_values("file_row", kind="stable").assign(note=PATIENT_DATA)
        tables[PREDICTIONS] = (rows, _PREDICTIONS)
        private = f"{PREDICTIONS} holds patients' rows: do not publish it. No other file here does."
    listed = [f"{name}\n    {about.strip()}" for name, (_, about) in tables.items()]
    contents = [f"{document.title}. {document.subtitle}", *document.caveats, private, *listed]
    texts = {name: defused(frame).to_csv(index=False) for name, (frame, _) in tables.items()}
    texts[CONTENTS] = "\n\n".join(contents) + "\n"
    return {name: text.encode(errors="replace") for name, text in texts.items()}


def _frame(table: Tabulation) -> pd.DataFrame:
    """The table with three columns for each that holds intervals."""
    columns = []
    for at, header in enumerate(table.headers):
        cells = [row.cells[at] for row in table.rows]
        if not any(isinstance(cell, Interval) for cell in cells):
            columns.append(pd.Series(cells, name=header))
            continue
        for field, suffix in (("value", ""), ("low", " low"), ("high", " high")):
            ends = [getattr(cell, field, None) for cell in cells]
            columns.append(pd.Series(ends, name=header + suffix, dtype=float))
    return pd.concat(columns, axis=1)


def _trials(subject: Subject) -> pd.DataFrame:
    study = subject.study

    def rows() -> Iterator[dict[str, Any]]:
        for trial in study.trials:
            recipe, complete = trial.recipe, trial.state == "complete"
            yield {
                "trial": trial.number,
                "state": trial.state,
                "selected": trial.number == subject.trial.number,
                **{
                    objective.title: objective.value(trial) if complete else None
                    for objective in study.settings.objectives
                },
                "feature_count": len(trial.features),
                "features": recipe.list_features(trial.features),
                **{key: " + ".join(map(str, recipe.steps(key))) for key in STAGES},
            }

    return pd.DataFrame(rows())


_CURVES = (
    "The points of the held-out curves. x and y are: for roc, 1 - specificity and sensitivity; for "
    "precision_recall, sensitivity and positive predictive value; for calibration and "
    "calibration_groups, predicted risk and observed proportion; for decision, threshold and net "
    "benefit. low and high are 95% limits of y."
)


def _curves(subject: Subject) -> pd.DataFrame:
    assert subject.held_out
    held = subject.held_out
    frames = [
        pd.DataFrame({"curve": name, "model": model, **vars(curve)})
        for model, predictions in held.models.items()
        for name, curve in curves.every_curve(predictions, held.groups).items()
    ]
    return pd.concat(frames)


_PREDICTIONS = (
    "A row for each row analysed: its row in the data file where the study recorded that, a number "
    "for its patient, its outer fold or the hold-out, its outcome, and the risk and prediction of "
    "a model that never saw it. Those are empty where too little was measured to give a risk."
)


def _scored_rows(study: Study) -> Iterator[pd.DataFrame]:
    dataset = study.dataset
    if study.estimate:
        ours, comparator = study.store.predictions()
        rows = _rows(ours, dataset.file_rows, dataset.groups)
        yield rows.assign(comparator_risk=comparator.risks)
    if study.hold_out:
        held = held_rows(study.store)
        groups = dataset.groups.max() + 1 + held.groups
        yield _rows(held_predictions(study.store), held.file_rows, groups).assign(fold="hold-out")


def _rows(predictions: Predictions, file_rows: Ints | None, groups: Ints) -> pd.DataFrame:
    decisions = pd.Series(predictions.decisions, dtype="Int64").mask(predictions.withheld)
    return pd.DataFrame(
        {
            "file_row": file_rows,
            "patient": groups + 1,
            "fold": predictions.folds + 1,
            "outcome": predictions.labels,
            "risk": predictions.risks,
            "prediction": decisions,
        }
    )
