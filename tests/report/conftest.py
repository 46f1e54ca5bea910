import shutil

import pytest

from pcos_automl.data.cohort import read_dataset
from pcos_automl.data.options import DataOptions
from tests.report.clinic import clinic, searched


@pytest.fixture(scope="session")
def clinic_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("clinic") / "clinic.csv"
    clinic().to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def dataset(clinic_file):
    return read_dataset(clinic_file, DataOptions(target="sick", drop=("ward",)))


@pytest.fixture(scope="session")
def study(dataset, tmp_path_factory):
    return searched(dataset, tmp_path_factory.mktemp("study") / "studies.db")


# Playwright keeps an event loop running, which other tests must not inherit.
@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    offline = ("gpu", "quic", "background-networking", "component-update", "sync")
    flags = ["--no-first-run", *(f"--disable-{name}" for name in offline)]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=flags)
        yield browser
        browser.close()
