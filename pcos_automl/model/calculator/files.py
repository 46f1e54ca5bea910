"""The files that an additive model adds to its folder."""

from pcos_automl.model.calculator.calculator import Calculator
from pcos_automl.model.calculator.curves import CURVES, curves_svg
from pcos_automl.model.calculator.interval import INTERVAL
from pcos_automl.model.calculator.points import POINTS
from pcos_automl.serial import to_json

DOCUMENTS = (CURVES,)
PARTS = (INTERVAL, POINTS)


def contents(calculator: Calculator) -> dict[str, bytes]:
    parts = {INTERVAL: calculator.variation, POINTS: calculator.chart}
    files = {name: to_json(part).encode() for name, part in parts.items() if part}
    if calculator.fits_a_form:
        files[CURVES] = curves_svg(calculator.equation)
    return files
