import json
from dataclasses import replace

import pandas as pd
import pytest

from pcos_automl.api.papers import replicate_paper
from pcos_automl.data.options import DataOptions
from pcos_automl.errors import OptionError
from pcos_automl.papers.analyses import ANALYSES
from pcos_automl.papers.definition import Stacking, Training, load_paper
from pcos_automl.papers.folder import default_folder
from pcos_automl.papers.runner import replicate
from pcos_automl.papers.tables import Findings
from pcos_automl.papers.tabular import Seeds, TabularDesign
from pcos_automl.report.canvas import Chart

KERALA = "kerala/PCOS_data_without_infertility.xlsx"


def rerun(paper, dataset, seeds, jobs=None):
    analyses = [ANALYSES[name] for name in paper.analyses]
    return replicate(TabularDesign(paper, dataset, seeds), analyses, jobs)


@pytest.fixture(scope="module")
def small_paper():
    """Two of pca-stack's experiments with two cheap models, and every analysis that suits them."""
    paper = load_paper("pca-stack")
    models = {"logistic": [92.1, 90], "stack:logistic": [95.7]}
    chosen = paper.experiments[paper.leading], paper.experiments[paper.leading + 1]
    changes = {
        "experiments": tuple(
            each.model_copy(update={"published": models, "curves": each is chosen[0]})
            for each in chosen
        ),
        "headline": paper.headline.model_copy(update={"model": "stack:logistic"}),
        "tables": {"pca": "PCA"},
        "training": Training(inner_folds=2, stacking=Stacking(learners=("logistic", "knn"))),
        "charts": ("roc",),
        "analyses": ("selector_scores", "feature_lists", "paired_tests", "vitamin_d"),
        "drop": ("bmi",),
        "facts": {"low_vitamin_d": 46},
    }
    return paper.model_copy(update=changes)


@pytest.fixture(scope="module")
def small(small_paper, clinic):
    return rerun(small_paper, replace(clinic, synthetic=True), Seeds(3, 1))


def test_only_the_headline_row_gets_every_seed(small):
    document = json.loads(json.dumps(small.as_json()))
    assert [(row["published"], row["seeds"]) for row in document["table"]] == [
        (0.921, 1),
        (0.957, 3),
        (0.921, 1),
        (0.957, 1),
    ]
    headline = document["headline"]
    assert headline["leak_free"] == pytest.approx(sum(headline["by_seed"]["leak_free"]) / 3)
    assert headline["leak_free_low"] == min(headline["by_seed"]["leak_free"])
    assert headline["leak_free"] == document["table"][1]["leak_free"]


def test_a_narrow_table_gets_smaller_counts_and_says_so(small):
    notes = " ".join(small.findings.notes)
    assert 'Left out, as in the paper: "BMI"' in notes
    assert "has 5 features where the paper has 40" in notes
    assert len(small.as_json()["listings"]["lists"]) == round(25 * 5 / 40)


def test_vitamin_d_is_counted_on_the_real_rows(small, clinic_file):
    frame = pd.read_csv(clinic_file)
    expected = (frame["Vit D3 (ng/mL)"] < 20).groupby(frame["outcome"]).mean()
    deficient = small.as_json()["listings"]["vitamin-d"][0]
    assert [deficient["share_of_negatives"], deficient["share_of_positives"]] == expected.tolist()


def test_every_file_says_which_figures_are_leaky(small, tmp_path, monkeypatch):
    footers, png = [], Chart.png

    def noting(chart, caveats, dpi):
        footers.append(" ".join(caveats))
        return png(chart, caveats, dpi)

    monkeypatch.setattr(Chart, "png", noting)
    small.save(tmp_path)
    for name in ("README.md", "pca.csv", "t-tests.csv", "lists.csv", "selector-scores.csv"):
        assert "leaky" in (tmp_path / name).read_text("utf-8")
    assert "Synthetic demo cohort" in (tmp_path / "README.md").read_text("utf-8")
    for name in ("pca", "pca-roc", "selector-scores"):
        assert (tmp_path / f"{name}.png").stat().st_size > 5000
    assert len(footers) == 3
    assert all("no estimate of performance" in said and "Synthetic" in said for said in footers)


def test_force_replaces_earlier_results_and_no_other_file(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder, tables = default_folder("run", force=False), small.findings.tables
    replace(small, findings=Findings(tables)).save(folder)
    assert default_folder("run", force=False).name == "run-2"
    (folder / "mine.csv").write_text("a")
    (folder / "lists.csv").write_text("edited")
    with pytest.raises(OptionError, match="--force"):
        small.save(folder)
    with pytest.raises(OptionError, match="is a file"):
        small.save(folder / "mine.csv" / "below", force=True)
    with pytest.raises(OptionError, match=r"lists\.csv already exists"):
        small.save(folder, force=True)
    replace(small, findings=Findings()).save(folder, force=True)
    assert {path.name for path in folder.glob("[!.]*")} == {"README.md", "mine.csv", "lists.csv"}
    assert (folder / "lists.csv").read_text() == "edited"


def test_python_runs_a_paper_on_its_numbers_as_typed(clinic_file, tmp_path, monkeypatch):
    frame, designs = pd.read_csv(clinic_file), []
    frame.loc[5, "Vit D3 (ng/mL)"] = 9999
    frame.to_csv(tmp_path / "typo.csv", index=False)

    def noting(design, *others):
        designs.append(design)
        return replicate(design, *others)

    monkeypatch.setattr("pcos_automl.api.papers.replicate", noting)
    options = DataOptions(target="outcome")
    result = replicate_paper("eefoa", tmp_path / "typo.csv", quick=True, options=options)
    assert len(result.headline.leak_free) == len(result.headline.as_published) == 5
    assert 9999 in designs[0].bench.values
    with pytest.raises(OptionError, match="smoteenn, swiss"):
        replicate_paper("smote", clinic_file)


@pytest.mark.slow
def test_processes_change_no_figure(small_paper, small, clinic):
    spread = rerun(small_paper, replace(clinic, synthetic=True), Seeds(3, 1), jobs=2)
    assert json.dumps(spread.as_json()) == json.dumps(small.as_json())


@pytest.mark.slow
@pytest.mark.parametrize("name", ["smoteenn", "swiss", "pca-stack", "eefoa"])
def test_each_paper_runs_on_another_table(name, clinic, tmp_path):
    paper = load_paper(name)
    leading = {"experiments": (paper.experiments[paper.leading],)}
    paper = paper.model_copy(update={**leading, "tables": {paper.headline.table: "Table"}})
    result = rerun(paper, clinic, Seeds(1, 1))
    result.save(tmp_path)
    assert all(0.5 < row["leak_free"] <= 1 for row in result.as_json()["table"])
    assert len(list(tmp_path.glob("*.png"))) == len(result.findings.charts) > 0


@pytest.mark.slow
def test_smoteenn_owes_its_figure_to_the_order_of_work(cli, real_data):
    done = cli("replicate", "smoteenn", real_data / KERALA, "--quick", "--jobs", 1, "--json")
    headline = json.loads(done.stdout)["headline"]
    assert headline["published"] == 1
    assert headline["as_published"] >= 0.94
    assert 0.75 < headline["leak_free"] <= headline["as_published"] - 0.05
