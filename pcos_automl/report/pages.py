"""Fill a template, to make one HTML file that needs nothing else."""

import jinja2

from pcos_automl import colours
from pcos_automl.report.document import NO_DEVICE, Document
from pcos_automl.report.prose import percent, points

PAGE_SUFFIXES = (".html", ".htm")


def fill_template(template: str, **content: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pcos_automl.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "points": points}
    environment.filters["kind"] = lambda part: type(part).__name__.lower()
    page = environment.get_template(template)
    return page.render(colours=colours, no_device=NO_DEVICE, **content)


def html_page(document: Document) -> str:
    return fill_template("document.html", document=document)
