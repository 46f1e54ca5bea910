import pytest

from pcos_automl.model.export import save_model
from tests.model.calculator.cohort import additive_model, cohort_dataset
from tests.report.conftest import browser  # noqa: F401


@pytest.fixture(scope="session")
def cohort_data():
    return cohort_dataset()


@pytest.fixture(scope="session")
def exported(cohort_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("calculator") / "model"
    save_model(additive_model(cohort_data), cohort_data, folder)
    return folder
