"""The files that an additive model adds to its folder."""

from pcos_automl.model.calculator.calculator import Calculator
from pcos_automl.model.calculator.curves import CURVES, curves_svg
from pcos_automl.model.calculator.form import make_form
from pcos_automl.model.calculator.interval import INTERVAL
from pcos_automl.model.calculator.page import PAGE, page
from pcos_automl.model.calculator.points import POINTS
from pcos_automl.model.calculator.terms import TERMS, terms_csv
from pcos_automl.model.calculator.workbook import WORKBOOK, workbook
from pcos_automl.serial import to_json

DOCUMENTS = (PAGE, WORKBOOK, TERMS, CURVES)
PARTS = (INTERVAL, POINTS)


def contents(calculator: Calculator) -> dict[str, bytes]:
    parts = {INTERVAL: calculator.variation, POINTS: calculator.chart}
    files = {name: to_json(part).encode() for name, part in parts.items() if part}
    files[TERMS] = terms_csv(calculator.equation)
    if calculator.fits_a_form:
        form = make_form(calculator)
        files[PAGE] = page(calculator, form)
        files[WORKBOOK] = workbook(calculator, form)
        files[CURVES] = curves_svg(calculator.equation)
    return files
