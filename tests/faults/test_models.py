"""Model folders that are damaged, foreign, outdated or in the way, and what they give away."""

import fractions
import hashlib
import io
import json
import os
import shutil
import stat
import zipfile

import numpy as np
import pytest
import skops.io

from pcos_automl.components.registry import Step
from pcos_automl.data.cohort import dataset_from_table
from pcos_automl.data.demo import demo_frame
from pcos_automl.data.read.table import frame_table
from pcos_automl.errors import ModelError
from pcos_automl.model.export import save_model
from pcos_automl.model.fitted import fit_model
from pcos_automl.model.folder import MANIFEST, PIPELINE, load_model
from pcos_automl.model.manifest import FORMAT, Origin
from pcos_automl.model.trace import TRACE
from pcos_automl.pipeline.recipe import Recipe
from tests.faults.processes import posix_only
from tests.faults.studies import search

ROWS = 173
IDENTIFIERS = [f"MRN-{7_654_321 + 13 * row}" for row in range(ROWS)]


@pytest.fixture(scope="module")
def dataset():
    frame = demo_frame(ROWS).assign(**{"Patient File No.": IDENTIFIERS})
    return dataset_from_table(frame_table(frame, "clinic"))[0]


def fitted(dataset, learner="logistic"):
    recipe = Recipe(
        (Step(learner),),
        imputer=Step("ppca"),
        scaler=Step("quantile"),
        sampler=Step("smoteenn"),
        selector=Step("relieff"),
        feature_count=8,
    )
    return fit_model(recipe, dataset, Origin())


@pytest.fixture(scope="module")
def model(dataset):
    return fitted(dataset)


@pytest.fixture(scope="module")
def exported(model, dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "model"
    save_model(model, dataset, folder)
    return folder


@pytest.fixture
def folder(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / "model")


def edit_manifest(folder, **changes):
    fields = json.loads((folder / MANIFEST).read_bytes())
    changed = {
        k: change(fields[k]) if callable(change) else change for k, change in changes.items()
    }
    (folder / MANIFEST).write_text(json.dumps(fields | changed))


def replace_pipeline(folder, content):
    (folder / PIPELINE).write_bytes(content)
    edit_manifest(folder, digest=hashlib.sha256(content).hexdigest())


def contents(folder):
    """Every file's bytes, with the members of the pipeline's archive unpacked."""
    with zipfile.ZipFile(folder / PIPELINE) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return members | {path.name: path.read_bytes() for path in folder.iterdir()}


def longest_array(folder):
    arrays = [data for name, data in contents(folder).items() if name.endswith(".npy")]
    return max(max(np.load(io.BytesIO(data)).shape, default=0) for data in arrays)


def longest_list(value):
    if not isinstance(value, dict | list):
        return 0
    items = value.values() if isinstance(value, dict) else value
    return max([len(value), *map(longest_list, items)])


def test_a_type_outside_the_trusted_list_is_refused(folder):
    replace_pipeline(folder, skops.io.dumps([fractions.Fraction(1, 3)]))
    with pytest.raises(ModelError, match=r"refused.*fractions\.Fraction"):
        load_model(folder)


@pytest.mark.parametrize("name", [MANIFEST, PIPELINE])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_file_that_was_cut_short_is_named(folder, name, share):
    whole = (folder / name).read_bytes()
    (folder / name).write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(ModelError, match=f"{name} is damaged"):
        load_model(folder)


@pytest.mark.parametrize(
    "edit",
    [{"threshold": 0.99}, {"schema": lambda schema: schema | {"columns": schema["columns"][::-1]}}],
)
def test_a_manifest_that_no_longer_describes_the_pipeline_is_named(folder, edit):
    edit_manifest(folder, **edit)
    with pytest.raises(ModelError, match=f"{MANIFEST} is damaged"):
        load_model(folder)


def test_a_newer_format_is_refused(folder):
    edit_manifest(folder, format=FORMAT + 1, recipe="of a kind that is yet to come")
    with pytest.raises(ModelError, match="Upgrade pcos-automl"):
        load_model(folder)


def test_a_model_that_an_upgrade_has_not_changed_still_loads(folder, model):
    edit_manifest(folder, versions={"scikit-learn": "0.1"})
    assert load_model(folder).probe() == model.probe()


@pytest.mark.parametrize("attribute", [None, 1.0])
def test_a_model_that_an_upgrade_breaks_or_changes_gives_the_refit_command(folder, attribute):
    pipeline = load_model(folder).pipeline
    pipeline["model"].classifier_.pipeline_["combine"].intercept_ = attribute
    replace_pipeline(folder, skops.io.dumps(pipeline))
    edit_manifest(folder, versions={"scikit-learn": "0.1"})
    with pytest.raises(ModelError, match=r"scikit-learn \S+ instead of 0\.1.*pcos-automl refit"):
        load_model(folder)


def test_nothing_is_overwritten_unasked(model, dataset, folder):
    before = contents(folder)
    with pytest.raises(ModelError, match="--force"):
        save_model(fitted(dataset, "naive_bayes"), dataset, folder)
    (folder / "notes.txt").write_text("mine")
    for destination in (folder, folder / "notes.txt", folder.parent):
        with pytest.raises(ModelError, match="another -o"):
            save_model(model, dataset, destination, force=True)
    assert contents(folder) == before | {"notes.txt": b"mine"}


@posix_only
def test_a_write_that_fails_keeps_the_former_model(model, dataset, folder):
    import resource

    before, limits = contents(folder), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))
    try:
        with pytest.raises(ModelError, match="Check that the disk has room"):
            save_model(model, dataset, folder, force=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(folder) == before
    assert list(folder.parent.iterdir()) == [folder]


def test_an_export_holds_rows_only_if_a_learner_needs_them(exported, dataset, tmp_path):
    assert longest_array(exported) < ROWS / 4
    for path in exported.glob("*.json"):
        assert path.name == TRACE or longest_list(json.loads(path.read_bytes())) < ROWS / 4
    save_model(fitted(dataset, "knn"), dataset, tmp_path / "knn")
    assert longest_array(tmp_path / "knn") > ROWS / 4


@posix_only
def test_studies_and_exports_are_private_and_hold_no_identifiers(model, dataset, tmp_path):
    mask = os.umask(0)
    try:
        (tmp_path / "empty.db").touch()
        for name in ("empty.db", "new.db"):
            search(tmp_path / name, 1, data=dataset)
        save_model(model, dataset, tmp_path / "model")
    finally:
        os.umask(mask)
    databases = list(tmp_path.glob("*.db"))
    paths = [*databases, tmp_path / "model", *(tmp_path / "model").iterdir()]
    assert not [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077]
    stored = [*contents(tmp_path / "model").values(), *(path.read_bytes() for path in databases)]
    assert not [content for content in stored if b"MRN-" in content]


def test_many_rows_get_the_same_risks_as_few(dataset):
    model = fitted(dataset, "lightgbm")
    few = dataset.features().values[:, [dataset.features().names.index(n) for n in model.features]]
    assert model.risks(np.tile(few, (120, 1))) == pytest.approx(np.tile(model.risks(few), 120))
