"""What the sections of a report are written about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from pcos_automl.data.infer.kinds import Typed
from pcos_automl.measures.arrays import Ints
from pcos_automl.measures.intervals import Interval
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.model.calculator.calculator import Calculator, make_calculator
from pcos_automl.model.fitted import Model
from pcos_automl.report.prose import without_advice
from pcos_automl.report.references import Bibliography
from pcos_automl.search.trial import Trial
from pcos_automl.study.export import fit_trial
from pcos_automl.study.study import Study

SELECTED = "Selected model"


@dataclass(frozen=True, eq=False)
class Results:
    """Predictions for rows that a model never saw, and what they measure.

    Attributes
    ----------
    models
        Each model's predictions by its label, for the rows that got a risk. `metrics` are the
        first's.
    withheld
        How many rows got none.
    """

    models: dict[str, Predictions]
    groups: Ints
    metrics: dict[str, Interval]
    withheld: int

    @classmethod
    def of(
        cls, models: Mapping[str, Predictions], groups: Ints, metrics: dict[str, Interval]
    ) -> Self:
        withheld = next(iter(models.values())).withheld
        given = {label: own.take(~withheld) for label, own in models.items()}
        return cls(given, groups[~withheld], metrics, int(withheld.sum()))

    @property
    def ours(self) -> Predictions:
        return next(iter(self.models.values()))


@dataclass(frozen=True, eq=False)
class Subject:
    """A study, and the columns to give subgroups `by`. The rest is computed when first read."""

    study: Study
    by: Sequence[Typed] = ()
    bibliography: Bibliography = field(default_factory=Bibliography)

    @cached_property
    def trial(self) -> Trial:
        return self.study.chosen()

    @cached_property
    def model(self) -> Model:
        return fit_trial(self.study, self.trial)

    @cached_property
    def calculator(self) -> Calculator | None:
        return make_calculator(self.model, self.study.dataset)

    @cached_property
    def caveats(self) -> list[str]:
        return [without_advice(caveat) for caveat in self.study.caveats]

    @cached_property
    def held_out(self) -> Results | None:
        """The estimate's predictions, beside the comparator's."""
        if not self.study.estimate:
            return None
        ours, comparator = self.study.store.predictions()
        models = {SELECTED: ours, self.study.estimate.comparator_title.capitalize(): comparator}
        return Results.of(models, self.study.dataset.groups, self.study.estimate.metrics)
