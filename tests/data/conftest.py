import numpy as np
import pandas as pd
import pytest

from pcos_automl.data.cohort import read_dataset
from pcos_automl.data.options import DataOptions


@pytest.fixture
def cohort():
    """A clean table of 120 patients with one column of each kind."""
    random = np.random.default_rng(0)
    outcome = np.arange(120) % 3 == 0
    return pd.DataFrame(
        {
            "Patient ID": [f"{number:05d}" for number in random.permutation(120)],
            "Age": random.integers(18, 45, 120),
            "Weight (kg)": random.normal(60, 8, 120).round(1),
            "Marker": random.normal(outcome, 1).round(2),
            "Acne": random.choice(["Yes", "No"], 120),
            "Diet": random.choice(["mixed", "végétal", "none"], 120),
            "PCOS": outcome.astype(int),
        }
    )


@pytest.fixture
def save(tmp_path):
    """Write a frame, a text or bytes to a file, and return its path."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False, lineterminator="\n")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    return lambda content, **options: read_dataset(save(content), DataOptions(**options))


@pytest.fixture
def said():
    """All that a reading's findings of one kind say."""
    return lambda read, kind: "\n".join(f.message for f in read.findings if f.kind == kind)


@pytest.fixture
def assert_same():
    def check(dataset, expected):
        assert dataset.features().names == expected.features().names
        assert dataset.features().levels == expected.features().levels
        np.testing.assert_allclose(dataset.features().values, expected.features().values)
        np.testing.assert_array_equal(dataset.labels, expected.labels)
        np.testing.assert_array_equal(dataset.groups, expected.groups)

    return check
