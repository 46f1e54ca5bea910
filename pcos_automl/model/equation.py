"""An additive model in the user's own units: the one description behind every calculator."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pcos_automl.data.schema import Column
from pcos_automl.measures.arrays import Floats

HEADERS = ("Column", "Value", "Coefficient", "Clip at least", "Clip at most")


@dataclass(frozen=True, eq=False)
class Term:
    """One column's part in the log odds: straight between knots, and flat beyond the outer ones.

    Attributes
    ----------
    knots
        Rising values. The outer ones may be infinite. A column with labels has one at each code.
    slopes
        The rise in log odds for each unit, between each knot and the next.
    typical
        The median or the commonest code, where the term is 0.
    fill
        What the fitted pipeline puts in an empty cell.
    """

    column: Column
    knots: Floats
    slopes: Floats
    typical: float
    fill: float

    @property
    def allowed(self) -> Floats:
        """The only values that the column takes; none for a measurement."""
        return np.array([level.value for level in self.column.allowed])

    @property
    def is_line(self) -> bool:
        """Whether one coefficient says it all."""
        return len(self.slopes) == 1 and not self.column.allowed

    def pieces(self, values: Floats) -> Floats:
        """How far each value lies from the typical one, within each stretch between knots."""
        low, high = self.knots[:-1], self.knots[1:]
        filled = np.where(np.isnan(values), self.fill, values)
        return np.asarray(np.clip(filled[:, None], low, high) - np.clip(self.typical, low, high))

    def log_odds(self, values: Floats | Sequence[float]) -> Floats:
        return self.pieces(np.asarray(values, dtype=float)) @ self.slopes


@dataclass(frozen=True, eq=False)
class Equation:
    """Log odds as the typical patient's, `baseline`, plus a term for each column.

    Scaling and calibration are folded in. `calibration` repeats the intercept and slope that turn
    the learner's score into these log odds, for what is stored on the scale of that score.
    """

    baseline: float
    terms: tuple[Term, ...]
    threshold: float
    calibration: tuple[float, float]

    def pieces(self, values: Floats) -> Floats:
        """Every term's pieces side by side. The log odds are linear in them."""
        return np.hstack([term.pieces(x) for term, x in zip(self.terms, values.T, strict=True)])

    def log_odds(self, values: Floats) -> Floats:
        slopes = np.concatenate([term.slopes for term in self.terms])
        return self.baseline + self.pieces(values) @ slopes

    @property
    def intercept(self) -> float:
        """What the coefficients of `rows` are added to."""
        total = self.baseline
        for term in self.terms:
            if term.is_line:
                total -= np.clip(term.typical, *term.knots) * term.slopes[0]
            elif term.column.allowed:
                total += term.log_odds(term.allowed)[0]
        return float(total)

    def instructions(self) -> list[str]:
        derived = [
            f"A missing {column.name} is first computed, if it can be, as "
            f"{_number(ratio.factor)} * {ratio.numerator.name} / {ratio.denominator.name}"
            f"{f' ^ {ratio.power}' if ratio.power != 1 else ''}."
            for column in (term.column for term in self.terms)
            if (ratio := column.ratio)
        ]
        steps = [f"Start from the intercept, {_number(self.intercept)}."]
        if any(term.is_line for term in self.terms):
            steps.append(
                'For a measurement "per unit", clip the value to its bounds, and add it times the '
                "coefficient."
            )
        if any(not term.is_line and not term.column.allowed for term in self.terms):
            steps.append(
                'For a measurement with coefficients "at" several values, add the one that lies on '
                "the straight line between the two around the patient's; beyond the ends, the "
                "end's."
            )
        if any(term.column.allowed for term in self.terms):
            steps.append("For a coded column, add the coefficient of the patient's value.")
        return [
            " ".join(steps),
            "The risk is 1 / (1 + exp(-sum)), and it is positive at or above the threshold, "
            f"{_number(self.threshold)}.",
            *derived,
            "The equation needs every value. For a patient with a missing or impossible one, use "
            "the exported model or its calculator, which allow for what is unknown.",
            "The coefficients are penalised and calibrated for prediction. They are no estimates "
            "of effects, and have no confidence intervals.",
        ]

    def rows(self) -> Iterator[tuple[str, ...]]:
        """The table under `HEADERS`."""
        for term in self.terms:
            name = term.column.name
            if term.is_line:
                yield name, "per unit", *map(_number, (*term.slopes, *term.knots))
            elif levels := term.column.allowed:
                log_odds = term.log_odds(term.allowed)
                for level, coefficient in zip(levels, log_odds - log_odds[0], strict=True):
                    yield name, level.shown, _number(coefficient), "", ""
            else:
                for knot, coefficient in zip(term.knots, term.log_odds(term.knots), strict=True):
                    yield name, f"at {_number(knot)}", _number(coefficient), "", ""


def _number(value: float) -> str:
    return f"{value + 0.0:.10g}" if np.isfinite(value) else ""
