"""A study's held-out patients: their table in the database, and the chosen model's score."""

import json
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import sqlalchemy as sql

from pcos_automl.data.dataset import Dataset
from pcos_automl.data.hold_out import HeldRows
from pcos_automl.data.wording import counted, quoted
from pcos_automl.measures.intervals import Interval, performance
from pcos_automl.measures.outcome.marker import MarkerComparison, choose_cutoff, compare_marker
from pcos_automl.measures.outcome.metrics import METRICS, Predictions
from pcos_automl.serial import from_json, from_plain, to_json
from pcos_automl.study.header import StudyHeader
from pcos_automl.study.store import Store, unzip_arrays, zip_arrays

if TYPE_CHECKING:  # It loads scikit-learn, which showing a study can do without.
    from pcos_automl.model.fitted import Model

HOLD_OUTS = sql.Table(
    "pcos_hold_outs",
    sql.MetaData(),
    sql.Column("study", sql.Text, primary_key=True),
    sql.Column("description", sql.Text, nullable=False),
    sql.Column("arrays", sql.LargeBinary, nullable=False),
    sql.Column("score", sql.Text),
    sql.Column("predictions", sql.LargeBinary),
)


@dataclass(frozen=True)
class HoldOut:
    """How one trial's model, fitted on the study's rows, did on the held-out ones.

    Attributes
    ----------
    date
        The column by which the latest patients were held out; None if they were drawn at random.
    withheld
        The rows that got no risk, as too little was known of them. The figures leave them out.
    trials
        Every trial that has been scored on these rows, the present one last.
    shifts
        What `predict` would have stopped at.
    """

    rows: int
    positives: int
    date: str | None
    withheld: int
    trials: tuple[int, ...]
    metrics: dict[str, Interval]
    marker: MarkerComparison | None
    shifts: tuple[str, ...]

    def design(self) -> str:
        """Which rows they are, in words."""
        which = f"the latest by {quoted(self.date)}" if self.date else "drawn at random"
        return f"{counted(self.rows, 'held-out row')} ({self.positives:,} positive), {which}"

    def describe(self) -> str:
        return f"On {self.design()}, the selected model has an AUC of {self.metrics['roc_auc']}."

    def caveats(self, expected: Interval | None) -> list[str]:
        """What must be said beside its figures, and beside the estimate's AUC, `expected`."""
        said = [f"In the hold-out: {shift}" for shift in self.shifts]
        auc = self.metrics["roc_auc"]
        # The two rest on different patients, so their errors add in squares.
        if expected and expected.value - auc.value > np.hypot(
            expected.value - expected.low, auc.high - auc.value
        ):
            said.append(
                f"The estimate does not hold for the held-out patients: their AUC is {auc}, where "
                f"it promised {expected}."
            )
        if self.withheld:
            said.append(
                f"The hold-out's figures leave out {counted(self.withheld, 'row')} of which too "
                "little was known to give a risk."
            )
        if len(self.trials) > 1:
            said.append(
                f"{len(self.trials)} models of this study have been scored on the hold-out. If "
                "those scores guided the choice, it is no longer an independent test."
            )
        return said

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        return {**fields.pop("metrics"), **fields}


def store_held_rows(store: Store, held: HeldRows) -> None:
    """Store the rows, or this reading of them in place of the last."""
    arrays = {name: value for name, value in vars(held).items() if isinstance(value, np.ndarray)}
    row = {
        "description": to_json({"names": held.names, "findings": held.findings}),
        "arrays": zip_arrays(arrays),
    }
    store.database.make_private()
    with store.database.transaction() as connection:
        connection.execute(sql.schema.CreateTable(HOLD_OUTS, if_not_exists=True))
        change = HOLD_OUTS.update().where(HOLD_OUTS.c.study == store.study).values(row)
        if not connection.execute(change).rowcount:
            connection.execute(HOLD_OUTS.insert().values(study=store.study, **row))


def held_rows(store: Store) -> HeldRows:
    with store.intact():
        ((description, arrays),) = store.select(HOLD_OUTS.c.description, HOLD_OUTS.c.arrays)
        return from_plain(HeldRows, json.loads(description) | unzip_arrays(arrays))


def last_score(store: Store) -> HoldOut | None:
    with store.intact():
        ((text,),) = store.select(HOLD_OUTS.c.score)
        return from_json(HoldOut, text) if text else None


def held_predictions(store: Store) -> Predictions:
    """The predictions behind the last score, one for each of `held_rows`."""
    with store.intact():
        return Predictions(**unzip_arrays(store.select(HOLD_OUTS.c.predictions)[0][0]))


def score_hold_out(
    store: Store, header: StudyHeader, dataset: Dataset, trial: int, model: "Model"
) -> HoldOut:
    """Predict the held-out rows with a trial's model, as `predict` would, and store the result."""
    held, last = held_rows(store), last_score(store)
    position = {name: at for at, name in enumerate(held.names)}
    columns = [column.name for column in model.manifest.schema.columns]
    risks = model.assess(held.values[:, [position[name] for name in columns]]).given
    one_model = np.zeros_like(held.labels)
    predictions = Predictions(held.labels, risks, risks >= model.manifest.threshold, one_model)
    given = ~predictions.withheld
    metrics = dict.fromkeys(METRICS, Interval(np.nan, np.nan, np.nan))
    if given.any():
        metrics = performance(predictions.take(given), held.groups[given])
    marker = None
    if header.validation.baseline and held.marker is not None and dataset.marker is not None:
        cutoff = choose_cutoff(dataset.marker, dataset.labels, header.settings.sensitivity)
        name = header.validation.baseline
        marker = compare_marker(
            name,
            held.marker,
            predictions,
            held.groups,
            cutoff=cutoff,
            answers=header.marker_answers,
        )
    earlier = [number for number in (last.trials if last else ()) if number != trial]
    score = HoldOut(
        rows=len(risks),
        positives=int(held.labels.sum()),
        date=header.validation.date,
        withheld=int(predictions.withheld.sum()),
        trials=(*earlier, trial),
        metrics=metrics,
        marker=marker,
        shifts=tuple(f.message for f in held.findings if f.column in (None, *columns)),
    )
    change = HOLD_OUTS.update().where(HOLD_OUTS.c.study == store.study)
    with store.database.transaction() as connection:
        row = {"score": to_json(score), "predictions": zip_arrays(vars(predictions))}
        connection.execute(change.values(row))
    return score
