import pytest

from pcos_automl.errors import OptionError
from pcos_automl.pipeline.stages import STAGES
from pcos_automl.space.definition import bundled_spaces, load_space
from pcos_automl.space.grid import Grid
from pcos_automl.space.rehearsal import rehearse
from tests.cohorts import cohort


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("learners: [logistc]", "learners: 'logistc' is not one of logistic"),
        ("learners: []", "learners: "),
        ("sampler: smote", "learners: Field required"),
        ("learners: svm\nsamplers: smote", "samplers: "),
        ("learners: {svm: {C: []}}", "learners.svm.C: "),
        ("learners: {svm: {C: {low: 3, high: 1}}}", "learners.svm.C: low must not exceed"),
        ("learners: {svm: {C: [1, -1]}}", "learners.svm.C = -1"),
        ("learners: {svm: {depth: 3}}", "learners.svm.depth"),
        ("learners: {lightgbm: {num_leafs: 3}}", "learners.lightgbm.num_leafs"),
        ("learners: svm\nselector: {eefoa: {fitness: luck}}", "selector.eefoa.fitness"),
        ("learners: svm\nsampler: {none: {k: 1}}", "sampler.none.k"),
        ("learners: svm\nportfolio: [{learners: [svn]}]", "portfolio.0.learners"),
        ("extends: nothing", "extends: 'nothing'"),
        ("learners: [", "not valid YAML"),
        ("", "must be a mapping"),
    ],
)
def test_a_mistake_is_named_by_its_key(tmp_path, text, named):
    (tmp_path / "own.yaml").write_text(text)
    with pytest.raises(OptionError, match=named):
        load_space(tmp_path / "own.yaml")


def test_an_own_space_extends_a_bundled_one(tmp_path):
    (tmp_path / "own.yaml").write_text("extends: default\nlearners: {logistic: {C: [1e-3, 1]}}")
    space = load_space(tmp_path / "own.yaml")
    assert space.learners == {"logistic": {"C": [0.001, 1]}}
    assert space.selector == load_space("default").selector


@pytest.mark.parametrize("name", bundled_spaces())
def test_every_bundled_space_has_a_start(name):
    grid = Grid(load_space(name), cohort())
    assert grid.recipe(grid.presets[0].params).learners


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled_spaces())
def test_every_bundled_setting_is_accepted(name):
    if name == "mlp":
        pytest.importorskip("torch")
    for key in STAGES:
        assert rehearse(key, load_space(name).choices(key), name) is None


def test_a_cap_removes_what_needs_every_column():
    grid = Grid(load_space("default"), cohort(), max_features=3, required=("d",))
    assert not {"none", "pca_projection"} & set(grid.selectors)
    assert grid.counts == [2, 3]
    with pytest.raises(OptionError, match="no selector"):
        Grid(load_space({"learners": "logistic"}), cohort(), max_features=3)
