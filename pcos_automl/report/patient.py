"""One patient's explanation: its waterfall, its force plot, its page and its JSON.

The page is drawn by its template, as Matplotlib would take a good part of the command's time.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from pcos_automl.data.patients import Patients
from pcos_automl.errors import OptionError
from pcos_automl.explain.lime import Surrogate, lime
from pcos_automl.explain.shapley import Explanation, explain
from pcos_automl.model.background import Background
from pcos_automl.model.fitted import Model
from pcos_automl.report.pages import write_page

MOST_SHOWN = 12


@dataclass(frozen=True)
class Push:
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
    def who(self) -> str:
        """Enough to check that this is the patient who was meant."""
        named = [f"{name} {cell}" for name, cell in self.identifiers.items()]
        return ", ".join([f"{self.place} of the file"] * bool(self.place) + named)

    def waterfall(self) -> list[Push]:
        """From the base to the patient's risk, largest move first; the smallest are summed."""
        found = self.explanation
        labels = [(p.name, p.shown(found.patients[0])) for p in found.predictors]
        changes = found.shap[0].tolist()
        if len(labels) > MOST_SHOWN + 1:
            labels[MOST_SHOWN:] = [("All the others", "")]
            changes[MOST_SHOWN:] = [sum(changes[MOST_SHOWN:])]
        stops = list(accumulate(changes, initial=found.base))
        return [Push(*label, *stops[at : at + 2]) for at, label in enumerate(labels)]

    def forces(self) -> list[Push]:
        """The same moves, meeting at the risk: the rises from below, the falls from above."""
        pushes, edges = [], {True: self.risk, False: self.risk}
        for push in self.waterfall():
            end = edges[push.change > 0]
            edges[push.change > 0] = end - push.change
            pushes.append(Push(push.name, push.value, end - push.change, end))
        return pushes

    def document(self) -> dict[str, Any]:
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
    return Case(
        row,
        "" if patients.images else patients.table.place(row - 1),
        {str(name): cell for name, cell in patients.identifiers.iloc[row - 1].items()},
        patients.notes[row - 1],
        model.manifest.threshold,
        explain(model, background, values[None]),
        lime(model, background, values),
    )


def write_patient_page(
    path: Path, model: Model, case: Case, caveats: list[str], heat_maps: Sequence[object] = ()
) -> None:
    stops = [x for push in (*case.waterfall(), *case.forces()) for x in (push.start, push.end)]
    # A sum of SHAP values that is not yet complete can lie outside 0 to 1.
    low, high = min(stops), max(stops)
    margin = 0.04 * (high - low) or 0.01
    low, high = low - margin, high + margin
    step = next(size for size in (0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 1e9) if high - low < 8 * size)
    write_page(
        path,
        "patient.html",
        manifest=model.manifest,
        caveats=caveats,
        case=case,
        heat_maps=heat_maps,
        rules=case.surrogate.rules[:MOST_SHOWN],
        place=lambda risk: round(100 * (risk - low) / (high - low), 2),
        ticks=[tick for tick in np.arange(0, 1 + step / 2, step) if low <= tick <= high],
    )
