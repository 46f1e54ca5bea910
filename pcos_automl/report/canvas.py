"""Draw a chart for a page, and for print."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pcos_automl.colours import GREY, INK, PALE

HALF, FULL = 4.3, 8.8
_LONGEST_LABEL = 34
_PRINT_DPI = 300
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
    narrow_height: float | None = None

    @property
    def wide(self) -> bool:
        return self.size[0] > HALF

    def svg(self, size: tuple[float, float] | None = None) -> Markup:
        """The chart as an element of a page, if need be at another `size` than its own.

        Matplotlib escapes its text.
        """
        buffer = io.StringIO()
        with self._drawn(size or self.size) as figure:
            figure.savefig(buffer, format="svg", dpi=170)
        element = buffer.getvalue().partition("<svg")[2]
        return Markup(
            "<svg" + re.sub(r'<metadata>.*?</metadata>| xmlns\S*="[^"]*"', "", element, flags=re.S)
        )

    def narrow_svg(self) -> Markup:
        """A wide chart drawn again for a phone, where shrinking would leave its text unreadable."""
        return self.svg((HALF, self.narrow_height or self.size[1]))

    def png(
        self, caveats: Sequence[str] = (), dpi: int = _PRINT_DPI, widest: float = math.inf
    ) -> bytes:
        buffer = io.BytesIO()
        with self._drawn((min(self.size[0], widest), self.size[1]), caveats) as figure:
            figure.savefig(buffer, format="png", dpi=dpi)
        return buffer.getvalue()

    def files(self, caveats: Sequence[str]) -> dict[str, bytes]:
        """A PDF and a PNG by file name. They will travel alone, so they carry the caveats."""
        buffers = {kind: io.BytesIO() for kind in ("pdf", "png")}
        with self._drawn(self.size, caveats) as figure:
            for kind, buffer in buffers.items():
                figure.savefig(buffer, format=kind, dpi=_PRINT_DPI)
        return {f"{self.name}.{kind}": buffer.getvalue() for kind, buffer in buffers.items()}

    @contextmanager
    def _drawn(self, size: tuple[float, float], caveats: Sequence[str] = ()) -> Iterator[Figure]:
        width, height = size
        footer = textwrap.wrap(" ".join(caveats), int(19 * width))
        style: list[Any] = ["default", _STYLE | {"svg.hashsalt": f"{self.name} {width}"}]
        with matplotlib.style.context(style), warnings.catch_warnings():
            # In a page the browser sets the text, with whatever font has its letters.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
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


def panel_chart(
    name: str, title: str, caption: str, draw: Callable[[Figure], None], count: int
) -> Chart:
    """A chart of so many small plots, which stand as many `abreast` as its width allows."""
    wide, narrow = (0.3 + 2.1 * math.ceil(count / across) for across in (3, 2))
    return Chart(name, title, caption, draw, (FULL, wide), narrow)


def abreast(figure: Figure, count: int) -> int:
    """How many of so many plots stand side by side."""
    return min(count, 3 if figure.get_figwidth() > HALF else 2)


def panels(figure: Figure, count: int) -> Any:
    """A grid with so many plots on one scale."""
    across = abreast(figure, count)
    grid = figure.subplots(math.ceil(count / across), across, sharey=True, squeeze=False)
    for axes in grid.flat[count:]:
        axes.remove()
    return grid


def panel_label(text: str) -> str:
    return textwrap.fill(short(text), 24)
