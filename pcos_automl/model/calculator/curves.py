"""A plot of each term of an additive model."""

import io
import textwrap
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from pcos_automl.colours import BLUE, GREY, INK, PALE
from pcos_automl.measures.arrays import Floats
from pcos_automl.model.equation import Equation, Term

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CURVES = "curves.svg"
CAPTION = (
    "What each column adds to the log odds, against a patient with the median or commonest value. "
    "A curve runs from the 5th to the 95th percentile of the cohort. All share one vertical scale."
)
_ACROSS, _PANEL = 3, (2.9, 2.0)
# A column may be called "$ per $": it is text, not TeX.
_STYLE: dict[str, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "curves",
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": GREY,
}


def curve(term: Term) -> tuple[Floats, Floats]:
    """The corners of a term over the column's usual values, or its codes, and their log odds."""
    spread, corners = term.column.spread, term.knots[np.isfinite(term.knots)]
    if term.column.allowed:
        corners = term.allowed
    elif spread:
        low, high = spread.low, spread.high
        if low == high:
            low, high = spread.minimum, spread.maximum
        corners = np.unique(np.clip(np.append(corners, [low, high]), low, high))
    return corners, term.log_odds(corners)


def draw_term(axes: "Axes", term: Term) -> None:
    values, log_odds = curve(term)
    axes.axhline(0, color=PALE, linewidth=1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(textwrap.fill(term.column.name, 30, max_lines=2), fontsize=9, fontweight="bold")
    if not term.column.allowed:
        axes.plot(values, log_odds, color=BLUE, linewidth=2)
        axes.locator_params(axis="x", nbins=5)
        return
    labels = [textwrap.fill(level.shown, 14, max_lines=2) for level in term.column.allowed]
    crowded = sum(map(len, labels)) > 30
    axes.plot(log_odds, "o", color=BLUE)
    axes.set_xticks(range(len(labels)), labels, rotation="vertical" if crowded else "horizontal")
    axes.set_xlim(-0.5, len(labels) - 0.5)


def draw_curves(figure: "Figure", terms: tuple[Term, ...], across: int = _ACROSS) -> None:
    """A panel for each term, the strongest first."""
    ordered = sorted(terms, key=lambda term: -np.ptp(np.append(curve(term)[1], 0)))
    grid = figure.subplots(-(-len(terms) // across), across, sharey=True, squeeze=False)
    for axes, term in zip(grid.flat, ordered, strict=False):
        draw_term(axes, term)
    for axes in grid.flat[len(terms) :]:
        axes.remove()
    for axes in grid[:, 0]:
        axes.set_ylabel("Log odds")


def curves_svg(found: Equation) -> bytes:
    import matplotlib.style
    from matplotlib.figure import Figure

    across = min(_ACROSS, len(found.terms))
    size = (_PANEL[0] * across, _PANEL[1] * -(-len(found.terms) // across))
    style: list[Any] = ["default", _STYLE]
    content = io.BytesIO()
    with matplotlib.style.context(style), warnings.catch_warnings():
        # The viewer sets the text, with whatever font has its letters.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        figure = Figure(size, layout="constrained")
        draw_curves(figure, found.terms, across)
        figure.savefig(content, format="svg", metadata={"Date": None})
    return content.getvalue()
