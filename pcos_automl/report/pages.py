"""Fill a template, and write it as one HTML file that needs nothing else."""

from pathlib import Path

import jinja2

from pcos_automl import colours
from pcos_automl.data.output import replacing
from pcos_automl.errors import OptionError


def require_page_path(path: Path | None) -> None:
    """Refuse, before any work, a path that is no place for a page, such as a file of data."""
    if path is None:
        return
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise OptionError(f"Cannot write {path}: name an .html file.")
    if not path.parent.is_dir():
        raise OptionError(f"Cannot write {path}: the folder {path.parent} does not exist.")


def percent(share: float) -> str:
    """A risk in words. Rounding must not turn it into a certainty."""
    return "<0.1%" if share < 0.0005 else ">99.9%" if share >= 0.9995 else f"{share:.1%}"


def points(change: float) -> str:
    """A change of risk in percentage points."""
    return f"{round(100 * change, 1) + 0.0:+.1f}"


def write_page(path: Path, template: str, **content: object) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pcos_automl.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "points": points, "thousands": "{:,}".format}
    page = environment.get_template(template).render(colours=colours, **content)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
