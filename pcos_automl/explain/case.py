"""One patient's risk, explained by SHAP values and by LIME."""

from dataclasses import asdict, dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from pcos_automl.data.patients import Patients
from pcos_automl.errors import DataError, OptionError
from pcos_automl.explain.lime import Surrogate, lime
from pcos_automl.explain.shapley import Explanation, explain
from pcos_automl.model.background import Background
from pcos_automl.model.fitted import Model
from pcos_automl.model.prediction import withheld_notes

MOST_SHOWN = 12


@dataclass(frozen=True)
class Contribution:
    """One predictor's move of the risk, from `start` to `end`."""

    name: str
    value: str
    start: float
    end: float

    @property
    def change(self) -> float:
        return self.end - self.start


@dataclass(frozen=True, eq=False)
class Case:
    """A patient, explained.

    Attributes
    ----------
    row, place
        The patient's number from 1, and in words the row that a spreadsheet shows it in.
    notes
        As `predict` gives them.
    """

    row: int
    place: str
    identifiers: dict[str, str]
    notes: str
    threshold: float
    explanation: Explanation
    surrogate: Surrogate

    @property
    def risk(self) -> float:
        return float(self.explanation.risks[0])

    @property
    def positive(self) -> bool:
        return self.risk >= self.threshold

    @property
    def incomplete(self) -> bool:
        return bool(np.isnan(self.explanation.patients).any())

    @property
    def who(self) -> str:
        """Enough to check that this is the patient who was meant."""
        named = [f"{name} {cell}" for name, cell in self.identifiers.items()]
        if self.place:
            named.insert(0, f"{self.place} of the file")
        return ", ".join(named)

    def waterfall(self) -> list[Contribution]:
        """From the base to the patient's risk, largest move first; the smallest are summed."""
        found = self.explanation
        labels = [(p.name, p.shown(found.patients[0])) for p in found.predictors]
        changes = found.shap[0].tolist()
        if len(labels) > MOST_SHOWN + 1:
            labels[MOST_SHOWN:] = [("All the others", "")]
            changes[MOST_SHOWN:] = [sum(changes[MOST_SHOWN:])]
        stops = list(accumulate(changes, initial=found.base))
        return [Contribution(*label, *stops[at : at + 2]) for at, label in enumerate(labels)]

    def forces(self) -> list[Contribution]:
        """The same moves, meeting at the risk: the rises from below, the falls from above."""
        moves, edges = [], {True: self.risk, False: self.risk}
        for move in self.waterfall():
            end = edges[move.change > 0]
            edges[move.change > 0] = end - move.change
            moves.append(Contribution(move.name, move.value, end - move.change, end))
        return moves

    def as_json(self) -> dict[str, Any]:
        found = self.explanation
        return {
            "row": self.row,
            "identifiers": self.identifiers,
            "probability": self.risk,
            "prediction": int(self.positive),
            "threshold": self.threshold,
            "notes": self.notes,
            "base_value": found.base,
            "shap": [
                {"feature": p.name, "value": p.value(found.patients[0]), "shap": change}
                for p, change in zip(found.predictors, found.shap[0].tolist(), strict=True)
            ],
            "shap_standard_error": found.error,
            "lime": asdict(self.surrogate),
        }


def explain_patient(model: Model, background: Background, patients: Patients, row: int) -> Case:
    if not 1 <= row <= len(patients.values):
        raise OptionError(
            f"There is no row {row}: --row counts the patients from 1 to {len(patients.values):,}, "
            "in the order of `predict`."
        )
    values = patients.values[row - 1]
    if model.assess(values[None]).withheld[0]:
        (note,) = withheld_notes(model, values[None])
        raise DataError(f"Patient {row} cannot be explained, as `predict` gives {note}.")
    return Case(
        row,
        "" if patients.images else patients.table.place(row - 1),
        {str(name): cell for name, cell in patients.identifiers.iloc[row - 1].items()},
        patients.notes[row - 1],
        model.manifest.threshold,
        explain(model, background, values[None]),
        lime(model, background, values),
    )
