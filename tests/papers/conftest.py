import numpy as np
import pandas as pd
import pytest

from pcos_automl.data.cohort import read_dataset
from pcos_automl.data.options import DataOptions
from pcos_automl.papers.cohort import PaperCohort
from tests.data.images.conftest import mobilenet, private_cache, scan_folder, torch_extra  # noqa: F401


@pytest.fixture
def make_cohort():
    """Noise, a few cells of it missing, with `signal` added to the first column's positives."""

    def make(rows=200, signal=0.0, visits=1, missing=0.03):
        rng = np.random.default_rng(0)
        labels = (np.arange(rows) % 4 == 0).astype(int)
        values = rng.normal(size=(rows, 6))
        values[:, 0] += signal * labels
        values[rng.random(values.shape) < missing] = np.nan
        groups = np.repeat(np.arange(rows), visits)
        return PaperCohort(tuple("abcdef"), values[groups], (0,) * 6, labels[groups], groups)

    return make


@pytest.fixture(scope="session")
def clinic_file(tmp_path_factory):
    """A narrow table, some of whose headers would break a formula, a figure or Markdown."""
    rng = np.random.default_rng(1)
    sick = (np.arange(120) % 3 == 0).astype(int)
    frame = pd.DataFrame(
        {
            "=cost $\\x$ | y": rng.normal(1.6 * sick).round(3),
            "年齢": rng.normal(40 + 5 * sick, 8).round(1),
            "Vit D3 (ng/mL)": rng.normal(30 - 6 * sick, 7).round(1),
            "BMI": rng.normal(25, 3, 120).round(1),
            "ward": rng.choice(["north", "south", "east"], 120),
            "smoker": rng.choice(["yes", "no"], 120),
            "outcome": sick,
        }
    )
    frame.loc[[3, 50], "年齢"] = np.nan
    path = tmp_path_factory.mktemp("clinic") / "clinic.csv"
    frame.to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def clinic(clinic_file):
    return read_dataset(clinic_file, DataOptions(target="outcome"))
