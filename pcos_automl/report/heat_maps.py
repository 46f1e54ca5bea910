"""Heat maps over patients' scans. Only a model that reads images loads this, as it needs torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from pcos_automl.colours import BLUE, ORANGE
from pcos_automl.data.images.augmentation import views
from pcos_automl.data.images.network import load_network
from pcos_automl.data.images.patients import feature_positions
from pcos_automl.data.images.scans import Scan, open_scan
from pcos_automl.data.patients import Patients
from pcos_automl.explain.activation import activation_map
from pcos_automl.measures.arrays import Floats
from pcos_automl.measures.outcome.calibration import logit
from pcos_automl.model.background import Background
from pcos_automl.model.fitted import Model
from pcos_automl.report.canvas import FULL, Chart, short
from pcos_automl.report.pages import percent

_EXTREMES = 2
_SHOWN_PIXELS = 512
# Without a floor, a scan that the model ignores would be as colourful as one that decides it.
_SMALLEST_SCALE = 0.02
_COLOURS = LinearSegmentedColormap.from_list(
    "heat", [(0, BLUE + "a0"), (0.499, BLUE + "00"), (0.501, ORANGE + "00"), (1, ORANGE + "a0")]
)


@dataclass(frozen=True, eq=False)
class HeatMap:
    """How much each cell of a grid over a scan adds to the log odds. `row` counts from 1."""

    row: int
    scan: Scan
    risk: float
    cells: Floats

    def chart(self) -> Chart:
        title = f"Row {self.row}, {short(self.scan.path.name)}: risk {percent(self.risk)}"
        caption = (
            "Orange regions raise the risk and blue ones lower it, against a typical scan. Heat "
            "on lettering or calipers is a sign of a shortcut. The map outlines no lesion."
        )
        return Chart(f"heat-map-{self.row}", title, caption, self._draw, (FULL, 3.8))

    def _draw(self, figure: Figure) -> None:
        image = self.scan.load()
        image.thumbnail((_SHOWN_PIXELS, _SHOWN_PIXELS))
        extent, scale = (
            (0, image.width, image.height, 0),
            max(abs(self.cells).max(), _SMALLEST_SCALE),
        )
        plain, marked = figure.subplots(1, 2)
        for axes in (plain, marked):
            axes.imshow(image, extent=extent)
            axes.set_axis_off()
        heat = marked.imshow(
            self.cells, _COLOURS, vmin=-scale, vmax=scale, extent=extent, interpolation="bicubic"
        )
        figure.colorbar(heat, ax=marked, label="Added to the log odds", shrink=0.8)


def heat_maps(
    model: Model, background: Background, patients: Patients, row: int | None
) -> Sequence[HeatMap]:
    """The map of one row, counted from 1; or with none, of the highest and the lowest risks."""
    schema, risks = model.manifest.schema, model.risks(patients.values)
    assert schema.imaging
    network = load_network(schema.imaging.backbones[0])
    image, typical = slice(len(schema.record), None), background.weights @ background.centres
    ranked = np.argsort(-risks, kind="stable").tolist()
    extremes = dict.fromkeys(ranked[:_EXTREMES] + ranked[-_EXTREMES:])

    def heat_map(at: int) -> HeatMap:
        def log_odds(changes: Floats) -> Floats:
            values = np.tile(patients.values[at], (len(changes), 1))
            values[:, image] += changes
            return logit(model.risks(values))

        scan = open_scan(patients.images[at])
        maps = network.feature_maps(views(scan, network.side, [0]))[0, feature_positions(schema)]
        cells = activation_map(maps - typical[image, None, None], log_odds)
        return HeatMap(at + 1, scan, float(risks[at]), cells)

    return [heat_map(at) for at in (extremes if row is None else [row - 1])]
