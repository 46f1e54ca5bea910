"""What an export replaces, and what its card says."""

import pytest

from pcos_automl.data.output import LEDGER
from pcos_automl.errors import ModelError
from pcos_automl.model.card import model_card
from pcos_automl.model.export import CARD, save_model
from pcos_automl.model.folder import PIPELINE, load_model
from tests.model.calculator.cohort import additive_model, cohort_dataset


@pytest.fixture(scope="module")
def dataset():
    return cohort_dataset(120)


@pytest.fixture(scope="module")
def model(dataset):
    return additive_model(dataset, "naive_bayes")


@pytest.fixture
def folder(model, dataset, tmp_path):
    save_model(model, dataset, tmp_path / "model")
    return tmp_path / "model"


def test_the_same_model_is_written_again_and_another_needs_force(folder, dataset):
    save_model(additive_model(dataset, "naive_bayes"), dataset, folder)
    other = additive_model(dataset, "knn")
    with pytest.raises(ModelError, match=r"another model.*--force"):
        save_model(other, dataset, folder)
    save_model(other, dataset, folder, force=True)
    assert load_model(folder).manifest.recipe == other.manifest.recipe


@pytest.mark.parametrize("name", [CARD, "calculator.xlsx", "terms.csv", "risks.csv"])
def test_a_file_that_the_user_added_or_changed_is_never_lost(folder, model, dataset, name):
    (folder / name).write_text("mine")
    with pytest.raises(ModelError, match=f"{name}.*would be lost"):
        save_model(model, dataset, folder, force=True)
    assert (folder / name).read_text() == "mine"


def test_a_folder_that_only_shares_a_files_name_is_no_model(model, dataset, tmp_path):
    (tmp_path / "pipeline.py").write_text("mine")
    with pytest.raises(ModelError, match="would be lost"):
        save_model(model, dataset, tmp_path, force=True)


@pytest.mark.parametrize(
    "harm", [lambda f: (f / PIPELINE).write_text("x"), lambda f: (f / LEDGER).unlink()]
)
def test_force_replaces_a_damaged_model_or_one_without_checksums(folder, model, dataset, harm):
    harm(folder)
    with pytest.raises(ModelError, match="--force"):
        save_model(model, dataset, folder)
    save_model(model, dataset, folder, force=True)
    assert load_model(folder).passes_check()


def test_the_card_gives_codes_units_and_only_the_warnings_that_apply(folder, dataset):
    card = (folder / CARD).read_text("utf-8")
    for fact in ("2 (regular), 4 (irregular)", "| ng/mL |", "120 patients", "--choose readable"):
        assert fact in card
    assert "patient data" not in card
    assert "patient data" in model_card(additive_model(dataset, "knn"), None)
