"""All that `predict` does to a row of an additive model, as tables for a page and a workbook."""

from dataclasses import dataclass

import numpy as np

from pcos_automl.data.infer.readings import LARGEST
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.model.calculator.calculator import Calculator
from pcos_automl.model.calculator.fields import Field, form_fields
from pcos_automl.model.calculator.interval import risk_interval
from pcos_automl.model.equation import Term
from pcos_automl.model.statements import percent
from pcos_automl.pipeline.unknown_mixture import Mixture


@dataclass(frozen=True, eq=False)
class FormTerm:
    """A `Term` of the field at this position, with its column's part of the `Mixture`.

    Attributes
    ----------
    edges, log_chances
        A known value's bin is the number of edges at or below it. The table has a row for each bin
        and a column for each class.
    completions
        For each made-up patient: how far its value moves the log odds from those of `fill`.
    priority
        The column's place, from 0, among those that would do most to settle a withheld risk.
    """

    field: int
    knots: Floats
    slopes: Floats
    typical: float
    fill: float
    often_empty: bool
    edges: Floats
    log_chances: Floats
    completions: Floats
    priority: int


@dataclass(frozen=True, eq=False)
class FormInterval:
    """The tables of a `RiskInterval`."""

    shifts: Floats
    loadings: Floats
    floor: float


@dataclass(frozen=True, eq=False)
class Form:
    """The fields, and the tables that turn them into a risk. No number in it is infinite.

    Attributes
    ----------
    classes, class_of
        Each class's share of the population, and each made-up patient's class.
    usual_gaps, variance_limits
        As in `Mixture`, and `Assessor.limits`.
    """

    fields: tuple[Field, ...]
    terms: tuple[FormTerm, ...]
    baseline: float
    threshold: float
    threshold_text: str
    classes: Floats
    class_of: Ints
    usual_gaps: int
    variance_limits: tuple[float, float]
    interval: FormInterval | None


def make_form(calculator: Calculator) -> Form:
    found, assessor = calculator.equation, calculator.model.assessor
    fields = form_fields([term.column for term in found.terms])
    position = {field.name: at for at, field in enumerate(fields)}
    mixture, places = assessor.mixture, np.argsort(assessor.priority).tolist()
    classes, draws, _ = mixture.completions.shape
    interval = None
    if calculator.variation:
        band = risk_interval(found, calculator.variation)
        interval = FormInterval(band.shifts, band.loadings, band.floor)
    return Form(
        fields,
        tuple(
            _form_term(term, position[term.column.name], mixture, at, places[at])
            for at, term in enumerate(found.terms)
        ),
        found.baseline,
        found.threshold,
        percent(found.threshold),
        mixture.shares,
        np.repeat(np.arange(classes), draws),
        mixture.usual_gaps,
        assessor.limits,
        interval,
    )


def _form_term(term: Term, field: int, mixture: Mixture, column: int, priority: int) -> FormTerm:
    edges: Floats = np.empty(0)
    log_chances: Floats = np.zeros((1, len(mixture.shares)))
    if column in mixture.evidence:
        at = mixture.evidence.tolist().index(column)
        edges = mixture.edges[at][np.isfinite(mixture.edges[at])]
        log_chances = mixture.log_chances[at, : len(edges) + 1]
    made_up = mixture.completions[:, :, column].ravel()
    return FormTerm(
        field,
        np.clip(term.knots, -LARGEST, LARGEST),
        term.slopes,
        term.typical,
        term.fill,
        bool(mixture.often_empty[column]),
        edges,
        log_chances,
        term.log_odds(made_up) - term.log_odds([term.fill]),
        priority,
    )
