"""Heat maps over patients' scans. Only a model that reads images loads this, as it needs torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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

_EXTREMES = 2


@dataclass(frozen=True, eq=False)
class HeatMap:
    """How much each cell of a grid over a scan adds to the log odds. `row` counts from 1."""

    row: int
    scan: Scan
    risk: float
    cells: Floats


def heat_maps(
    model: Model, background: Background, patients: Patients, row: int | None
) -> Sequence[HeatMap]:
    """The map of one row, counted from 1; or with none, of the highest and the lowest risks."""
    schema, risks = model.manifest.schema, model.assess(patients.values).given
    assert schema.imaging
    network = load_network(schema.imaging.backbones[0])
    image, typical = slice(len(schema.record), None), background.weights @ background.centres
    ranked = [at for at in np.argsort(-risks, kind="stable").tolist() if not np.isnan(risks[at])]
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
