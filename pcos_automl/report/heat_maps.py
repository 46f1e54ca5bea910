"""A scan beside its heat map."""

from collections.abc import Sequence
from functools import partial

from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from pcos_automl.colours import BLUE, ORANGE
from pcos_automl.explain.heat_maps import HeatMap
from pcos_automl.report.canvas import FULL, Chart, short
from pcos_automl.report.document import Gallery, Paragraph, Part, Section
from pcos_automl.report.prose import percent

_SHOWN_PIXELS = 512
# Without a floor, a scan that the model ignores would be as colourful as one that decides it.
_SMALLEST_SCALE = 0.02
_COLOURS = LinearSegmentedColormap.from_list(
    "heat", [(0, BLUE + "a0"), (0.499, BLUE + "00"), (0.501, ORANGE + "00"), (1, ORANGE + "a0")]
)


def heat_map_section(maps: Sequence[HeatMap]) -> Section:
    warning = "This page holds patients' scans, with any text that is burned into them."
    parts: list[Part] = [Paragraph(warning, "quiet"), Gallery([*map(_chart, maps)])]
    return Section("heat-maps", "Where the model looks", parts)


def _chart(heat_map: HeatMap) -> Chart:
    title = f"Row {heat_map.row}, {short(heat_map.scan.path.name)}: risk {percent(heat_map.risk)}"
    caption = (
        "Orange regions raise the risk and blue ones lower it, against a typical scan. Heat "
        "on lettering or calipers is a sign of a shortcut. The map outlines no lesion."
    )
    return Chart(f"heat-map-{heat_map.row}", title, caption, partial(_draw, heat_map), (FULL, 3.8))


def _draw(heat_map: HeatMap, figure: Figure) -> None:
    image = heat_map.scan.load()
    image.thumbnail((_SHOWN_PIXELS, _SHOWN_PIXELS))
    extent, scale = (
        (0, image.width, image.height, 0),
        max(abs(heat_map.cells).max(), _SMALLEST_SCALE),
    )
    plain, marked = figure.subplots(1, 2)
    for axes in (plain, marked):
        axes.imshow(image, extent=extent)
        axes.set_axis_off()
    heat = marked.imshow(
        heat_map.cells, _COLOURS, vmin=-scale, vmax=scale, extent=extent, interpolation="bicubic"
    )
    figure.colorbar(heat, ax=marked, label="Added to the log odds", shrink=0.6)
