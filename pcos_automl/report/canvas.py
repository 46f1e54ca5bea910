"""Draw a chart for a page, and for print."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pcos_automl.colours import GREY, INK, PALE
from pcos_automl.data.output import replacing

HALF, FULL = 4.3, 8.8
_LONGEST_LABEL = 34
_STYLE: dict[str, Any] = {
    # A column may be called "$ per $": it is text, not TeX.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "grid.color": PALE,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": 8,
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
}


@dataclass(frozen=True)
class Chart:
    """A figure that is yet to be drawn. `name` is its file's stem, and `size` is in inches."""

    name: str
    title: str
    caption: str
    draw: Callable[[Figure], None]
    size: tuple[float, float] = (HALF, 3.5)

    @property
    def wide(self) -> bool:
        return self.size[0] > HALF

    def svg(self) -> Markup:
        """The chart as an element of a page. Matplotlib escapes its text."""
        buffer = io.StringIO()
        with self._drawn() as figure:
            figure.savefig(buffer, format="svg", dpi=170)
        element = buffer.getvalue().partition("<svg")[2]
        return Markup(
            "<svg" + re.sub(r'<metadata>.*?</metadata>| xmlns\S*="[^"]*"', "", element, flags=re.S)
        )

    def save(self, folder: Path, caveats: Sequence[str]) -> None:
        """Write a PDF and a PNG. They will travel alone, so they carry the study's caveats."""
        footer = textwrap.wrap(" ".join(caveats), int(19 * self.size[0]))
        with self._drawn(footer) as figure:
            for kind in ("pdf", "png"):
                with replacing(folder / f"{self.name}.{kind}") as draft:
                    figure.savefig(draft, format=kind, dpi=300)

    @contextmanager
    def _drawn(self, footer: Sequence[str] = ()) -> Iterator[Figure]:
        style: list[Any] = ["default", _STYLE | {"svg.hashsalt": self.name}]
        with matplotlib.style.context(style), warnings.catch_warnings():
            # In a page the browser sets the text, with whatever font has its letters.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            width, height = self.size
            figure = Figure((width, height + 0.11 * len(footer)), layout="constrained")
            self.draw(figure)
            if footer:
                figure.supxlabel("\n".join(footer), fontsize=6)
            yield figure


def short(text: str, longest: int = _LONGEST_LABEL) -> str:
    """A user's text as a label: one line, and short enough to leave room for the plot."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    if len(line) <= longest:
        return line
    # Long names often differ only at the end.
    return f"{line[: longest - 11]}\N{HORIZONTAL ELLIPSIS}{line[-10:]}"


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Label the rows 0, 1, ... of a plot, from the top down."""
    axes.set_yticks(range(len(names)), [short(name) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def height_for(rows: int, each: float = 0.22) -> float:
    return max(2.2, 1.0 + each * rows)
