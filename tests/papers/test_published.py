import pytest

from pcos_automl.components.registry import SELECTORS
from pcos_automl.data.infer.known import _catalogue
from pcos_automl.papers.analyses import ANALYSES
from pcos_automl.papers.definition import load_paper, meta_learner
from pcos_automl.papers.tasks import STEP_TITLES
from pcos_automl.pipeline.stages import STAGES
from pcos_automl.space.definition import load_space
from pcos_automl.space.rehearsal import rehearse

# Each paper's headline accuracy, and how many rows its grid has.
PAPERS = {
    "smoteenn": (100, 54),
    "swiss": (97.81, 31),
    "pca-stack": (95.7, 196),
    "eefoa": (98.8, 48),
}


@pytest.mark.parametrize("name", PAPERS)
def test_a_paper_s_file_names_only_what_exists(name):
    paper = load_paper(name)
    headline = paper.experiments[paper.leading].published[paper.headline.model][0]
    assert (headline, sum(len(each.published) for each in paper.experiments)) == PAPERS[name]
    assert {each.table for each in paper.experiments} == paper.tables.keys()
    assert set(paper.analyses) <= ANALYSES.keys()
    assert {*paper.drop}.union(*paper.lists.values()) <= _catalogue()[0].keys()
    assert all(len(set(names)) == 25 for names in paper.lists.values())
    for experiment in paper.experiments:
        assert {step.name for step in experiment.steps} <= STEP_TITLES.keys()
        assert experiment.selection.selector.name in SELECTORS
        assert all(len(row) <= len(paper.metrics) for row in experiment.published.values())


@pytest.mark.parametrize("name", PAPERS)
def test_a_paper_s_space_holds_its_headline_pipeline(name):
    paper, space = load_paper(name), load_space(name)
    experiment, model = paper.experiments[paper.leading], paper.headline.model
    stages = {*space.imputer, *space.outliers, *space.scaler, *space.sampler}
    assert {step.name for step in experiment.steps} <= stages
    selector = experiment.selection.selector
    assert all(value in space.selector[selector.name][k] for k, value in selector.params.items())
    assert set(paper.training.stacking.learners or [model]) <= space.learners.keys()
    assert (meta_learner(model) or "average") in space.meta


@pytest.mark.slow
@pytest.mark.parametrize("name", PAPERS)
def test_a_paper_s_space_can_be_searched(name, cli, clinic_file):
    for key in STAGES:
        rehearse(key, load_space(name).choices(key), name)
    options = "--target", "outcome", "--trials", 3, "--estimate", "none", "--jobs", 1, "--json"
    done = cli("search", clinic_file, "--space", name, *options)
    assert '"failed": 0' in done.stdout
