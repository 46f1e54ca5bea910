import shutil

import pytest

from pcos_automl.data.cohort import read_dataset
from pcos_automl.data.options import DataOptions
from tests.report.clinic import clinic, searched
from tests.report.conftest import browser  # noqa: F401


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    path = tmp_path_factory.mktemp("clinic") / "clinic.csv"
    clinic().to_csv(path, index=False)
    return read_dataset(path, DataOptions(target="sick", drop=("ward",)))


@pytest.fixture(scope="session")
def stored(dataset, tmp_path_factory):
    return searched(dataset, tmp_path_factory.mktemp("study") / "studies.db", 3).database.file


@pytest.fixture
def file(stored, tmp_path):
    """A study of three trials with its estimate, for one test to change."""
    return shutil.copy(stored, tmp_path / "studies.db")
