"""An additive model written out: its curves, its points chart and its equation."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from pcos_automl.model.calculator.curves import CAPTION, curve, draw_curves
from pcos_automl.model.calculator.points import POINT_HEADERS, RISK_HEADERS
from pcos_automl.model.equation import HEADERS, Equation, Term
from pcos_automl.report.canvas import Chart, abreast, panel_chart
from pcos_automl.report.document import Gallery, Heading, Paragraph, Part, Row, Tabulation
from pcos_automl.report.subject import Subject

_MOST_LINES = 500
# More would not fit on a printed page.
_CURVES_IN_A_FIGURE = 12


def points_chart(subject: Subject) -> list[Part]:
    calculator = subject.calculator
    if calculator is None or not calculator.fits_a_form:
        return []
    found = calculator.equation
    parts: list[Part] = [Gallery(_curve_charts(found))]
    if chart := calculator.chart:
        points, risks = [*map(Row, chart.point_rows(found))], [*map(Row, chart.risk_rows(found))]
        parts += [
            Heading("A points chart"),
            *map(Paragraph, chart.sentences()),
            Tabulation("points", "Points for each value", POINT_HEADERS, points),
            Tabulation("points_risks", "Risk for each total of points", RISK_HEADERS, risks),
        ]
    return parts


def equation(subject: Subject) -> list[Part]:
    if subject.calculator is None:
        return []
    found = subject.calculator.equation
    lines = [*map(Row, found.rows())]
    if len(lines) > _MOST_LINES:
        return [Paragraph("It is too long for this report. The model's card has it.")]
    table = Tabulation("equation", "Coefficients", HEADERS, lines)
    return [*map(Paragraph, found.instructions()), table]


def _curve_charts(found: Equation) -> list[Chart]:
    """The strongest terms first, all on one scale."""
    heights = {term: np.append(curve(term)[1], 0) for term in found.terms}
    terms = sorted(heights, key=lambda term: -np.ptp(heights[term]))
    every = np.concatenate(list(heights.values()))
    margin = 0.05 * np.ptp(every) or 0.1
    scale, charts = (every.min() - margin, every.max() + margin), list[Chart]()
    for start in range(0, len(terms), _CURVES_IN_A_FIGURE):
        own = tuple(terms[start : start + _CURVES_IN_A_FIGURE])
        title = "Each predictor's curve" + (", continued" if charts else "")
        draw = partial(_draw, own, scale)
        charts.append(panel_chart(f"terms_{len(charts) + 1}", title, CAPTION, draw, len(own)))
    return charts


def _draw(terms: tuple[Term, ...], scale: tuple[float, float], figure: Figure) -> None:
    draw_curves(figure, terms, abreast(figure, len(terms)))
    figure.axes[0].set_ylim(scale)
