"""The things that an explanation shares a risk among, and the risks of patients made of parts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from pcos_automl.data.schema import Column
from pcos_automl.data.wording import counted
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.model.background import Background
from pcos_automl.model.fitted import Model
from pcos_automl.study.scores import IMAGE

MOST_PREDICTORS = 60
# Under 32 MB, above which the allocator asks the system for fresh pages each time.
_CELLS_AT_ONCE = 3_500_000
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Predictor:
    """One of the user's columns or, with no `column`, several that are explained as one."""

    name: str
    positions: Ints
    column: Column | None = None

    def value(self, patient: Floats) -> float | str | None:
        """The patient's value in the user's own terms; None if missing, or if there are several."""
        cell = float(patient[self.positions[0]])
        if self.column is None or np.isnan(cell):
            return None
        return self.column.labels[int(cell)] if self.column.labels else cell

    def shown(self, patient: Floats) -> str:
        return self.column.show(float(patient[self.positions[0]])) if self.column else ""


def predictors_of(model: Model, background: Background) -> list[Predictor]:
    """A model's columns. An image is one predictor, and so is the tail of a very wide table."""
    schema = model.manifest.schema
    record = len(schema.record)  # Image features come after the table's.
    ranked = background.order[background.order < record]
    named = record if record <= MOST_PREDICTORS else MOST_PREDICTORS - 1
    found = [
        Predictor(schema.columns[at].name, np.array([at]), schema.columns[at])
        for at in np.sort(ranked[:named])
    ]
    if named < record:
        found.append(Predictor(counted(record - named, "other column"), ranked[named:]))
    if record < len(schema.columns):
        found.append(Predictor(IMAGE, np.arange(record, len(schema.columns))))
    return found


def mixed_risks(
    model: Model,
    predictors: Sequence[Predictor],
    patients: Floats,
    others: Floats,
    present: Mask,
) -> Floats:
    """The risk of each mixture of a patient with a row of `others`, by patient, mixture and row.

    `present` is by mixture, row of `others` and predictor, and says where the patient's own value
    is taken. An empty cell of the patient's is never taken: averaging over it in each of
    thousands of mixtures would take minutes.
    """
    width, mixtures = patients.shape[1], present.shape[0] * len(others)
    owner = np.empty(width, dtype=int)
    for at, predictor in enumerate(predictors):
        owner[predictor.positions] = at
    present, donors = present.reshape(mixtures, -1), np.arange(mixtures) % len(others)
    risks = np.empty((len(patients), mixtures))
    step = int(np.clip(_CELLS_AT_ONCE // width, 1, _ROWS_AT_ONCE))
    with threadpool_limits(1):
        for start in range(0, mixtures, step):
            part = slice(start, start + step)
            borrowed, own = others[donors[part]], present[part][:, owner]
            together = step // len(own)
            for first in range(0, len(patients), together):
                values = patients[first : first + together, None]
                rows = np.where(own & ~np.isnan(values), values, borrowed)
                found = model.risks(rows.reshape(-1, width)).reshape(len(rows), -1)
                risks[first : first + together, part] = found
    return risks.reshape(len(patients), -1, len(others))
