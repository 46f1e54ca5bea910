"""calculator.html: one offline page, which runs its own script and nothing else."""

import base64
import hashlib

from pcos_automl import colours
from pcos_automl.model import statements
from pcos_automl.model.calculator.calculator import Calculator
from pcos_automl.model.calculator.form import Form
from pcos_automl.model.calculator.points import POINT_HEADERS, RISK_HEADERS
from pcos_automl.serial import to_plain

PAGE = "calculator.html"


def page(calculator: Calculator, form: Form) -> bytes:
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    style = templates.get_template("calculator.css").render(colours=colours)
    script = "\n".join(templates.get_template(name).render() for name in ("risk.js", "page.js"))
    manifest, found, chart = calculator.model.manifest, calculator.equation, calculator.chart
    text = templates.get_template("calculator.html").render(
        title=statements.title(manifest),
        research_only=statements.RESEARCH_ONLY,
        caveats=manifest.caveats,
        about=statements.about(manifest, has_interval=form.interval is not None),
        form=form,
        description=to_plain(form),
        chart=chart
        and {
            "sentences": chart.sentences(),
            "tables": [
                (POINT_HEADERS, chart.point_rows(found)),
                (RISK_HEADERS, chart.risk_rows(found)),
            ],
        },
        style=Markup(style),
        style_hash=_hash(style),
        script=Markup(script),
        script_hash=_hash(script),
    )
    return text.encode()


def _hash(source: str) -> str:
    """How a Content Security Policy names the one inline script or style that it allows."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
