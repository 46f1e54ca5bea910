"""An additive model written out: its curves, its points chart and its equation."""

from functools import partial

from matplotlib.figure import Figure

from pcos_automl.model.calculator.calculator import make_calculator
from pcos_automl.model.calculator.curves import CAPTION, draw_curves
from pcos_automl.model.calculator.points import POINT_HEADERS, RISK_HEADERS
from pcos_automl.model.equation import HEADERS, Equation
from pcos_automl.report.canvas import Chart, abreast, panels_size
from pcos_automl.report.document import Gallery, Heading, Paragraph, Part, Row, Tabulation
from pcos_automl.report.subject import Subject

_MOST_LINES = 500


def equation(subject: Subject) -> list[Part]:
    calculator = make_calculator(subject.model, subject.study.dataset)
    if calculator is None:
        return []
    found, parts = calculator.equation, list[Part]()
    if calculator.fits_a_form:
        parts.append(Gallery([_curves(found)]))
    if chart := calculator.chart:
        points, risks = [*map(Row, chart.point_rows(found))], [*map(Row, chart.risk_rows(found))]
        parts += [
            Heading("A points chart"),
            *map(Paragraph, chart.sentences()),
            Tabulation("points", "Points for each value", POINT_HEADERS, points),
            Tabulation("points_risks", "Risk for each total of points", RISK_HEADERS, risks),
        ]
    parts.append(Heading("The equation"))
    lines = [*map(Row, found.rows())]
    if len(lines) > _MOST_LINES:
        return [*parts, Paragraph("It is too long for this report. The model's card has it.")]
    table = Tabulation("equation", "Coefficients", HEADERS, lines)
    return [*parts, *map(Paragraph, found.instructions()), table]


def _curves(found: Equation) -> Chart:
    size = panels_size(len(found.terms))
    return Chart("terms", "Each predictor's curve", CAPTION, partial(_draw, found), size)


def _draw(found: Equation, figure: Figure) -> None:
    draw_curves(figure, found.terms, abreast(figure, len(found.terms)))
