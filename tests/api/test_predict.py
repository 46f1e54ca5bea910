import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence
from sklearn.model_selection import StratifiedKFold

from pcos_automl import DataOptions, Recipe, RecipeClassifier, Step, load_model
from pcos_automl.api.dataset import load_dataset
from pcos_automl.api.predict import predict_risks
from pcos_automl.errors import ModelError, OptionError
from pcos_automl.pipeline.unknown_classifier import AveragingClassifier
from tests.model.clinics import COUNT, OUTCOME, clinic, exported


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return exported(clinic(300, 0), tmp_path_factory.mktemp("predict") / "model", "logistic")


@pytest.fixture
def patients(tmp_path):
    frame = clinic(3, 1).drop(columns=OUTCOME).astype(object)
    frame.iloc[1, 1:] = None
    frame.loc[2, "Hb(g/dl)"] = None
    frame.to_csv(tmp_path / "patients.csv", index=False)
    return tmp_path / "patients.csv"


@pytest.mark.slow
def test_a_row_with_nothing_known_gets_no_risk_and_is_counted(folder, patients, cli):
    done = cli("predict", folder, patients, "--interval")
    header, whole, empty, partial = done.stdout.splitlines()
    assert header == "Patient ID,probability,prediction,notes,low,high"
    assert empty.startswith(f'P1-1,,,"no risk: too little is known; measure first: {COUNT};')
    assert empty.endswith(",,")
    for line in (whole, partial):
        _, risk, decision, _, low, high = line.split(",")
        assert float(low) < float(risk) < float(high)
        assert decision in ("0", "1")
    assert "No risk is given for 1 of 3 rows" in done.stderr


def test_python_gives_the_same_risks_and_the_outcome_rate_for_the_empty_row(folder, patients):
    frame, model = pd.read_csv(patients), load_model(folder)
    given = predict_risks(folder, frame).table["probability"]
    risks = model.pipeline.predict_proba(frame)[:, 1]
    assert given.isna().tolist() == [False, True, False]
    assert risks[[0, 2]] == pytest.approx(given[[0, 2]])
    assert risks[1] == pytest.approx(model.manifest.prevalence, abs=0.04)


def test_a_polars_frame_is_read_by_its_names(folder):
    polars = pytest.importorskip("polars")
    frame, pipeline = clinic(20, 2).iloc[:, ::-1], load_model(folder).pipeline
    risks = pipeline.predict_proba(frame)[:, 1]
    assert pipeline.predict_proba(polars.from_pandas(frame))[:, 1] == pytest.approx(risks)
    given = predict_risks(folder, polars.from_pandas(frame)).table["probability"]
    assert given.tolist() == pytest.approx(risks)


def test_scikit_learn_s_partial_dependence_works(folder):
    frame = clinic(60, 2).drop(columns=OUTCOME).astype({COUNT: float})
    found = partial_dependence(load_model(folder).pipeline, frame, [COUNT], grid_resolution=5)
    assert (np.diff(found["average"][0]) > 0).all()


def test_an_array_with_text_columns_is_read(folder):
    model = load_model(folder)
    frame = clinic(20, 2)[model.features]
    assert (
        model.pipeline.predict_proba(frame.to_numpy()) == model.pipeline.predict_proba(frame)
    ).all()


@pytest.mark.parametrize("name", ["risks.csv", "risks.xlsx"])
def test_the_same_command_runs_twice_and_spares_other_files(folder, patients, tmp_path, name):
    for _ in range(2):
        predict_risks(folder, patients, output=tmp_path / name)
    (tmp_path / name).write_text("my cohort")
    with pytest.raises(OptionError, match="--force"):
        predict_risks(folder, patients, output=tmp_path / name)
    with pytest.raises(OptionError, match="patients' file"):
        predict_risks(folder, patients, output=patients, force=True)
    assert (tmp_path / name).read_text() == "my cohort"


def test_an_interval_needs_an_additive_model(patients, tmp_path):
    with pytest.raises(ModelError, match="additive"):
        predict_risks(exported(clinic(100, 0), tmp_path / "model"), patients, interval=True)


def test_kerala_patients_without_a_scan_get_the_risks_of_their_symptoms(real_data):
    path = real_data / "kerala" / "PCOS_data_without_infertility.xlsx"
    dataset = load_dataset(path, DataOptions())
    block, y = dataset.features(), dataset.labels
    wanted = ("Follicle No.", "Cycle(R/I)", "hair growth", "Weight gain", "Skin darkening", "AMH")
    at = [at for start in wanted for at, name in enumerate(block.names) if name.startswith(start)]
    X, levels = block.values[:, at], [block.levels[column] for column in at]
    recipe, (averaged, refitted) = Recipe((Step("logistic"),)), np.empty((2, len(y)))
    for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(X, y):
        whole = AveragingClassifier(RecipeClassifier(recipe, levels)).fit(X[train], y[train])
        unscanned = np.column_stack([np.full((len(test), 2), np.nan), X[test, 2:]])
        averaged[test] = whole.predict_proba(unscanned)[:, 1]
        without = RecipeClassifier(recipe, levels[2:]).fit(X[train, 2:], y[train])
        refitted[test] = without.predict_proba(X[test, 2:])[:, 1]
    losses = [-np.log(np.where(y == 1, risks, 1 - risks)).mean() for risks in (averaged, refitted)]
    assert averaged.mean() == pytest.approx(y.mean(), abs=0.04)
    assert losses[0] < 1.1 * losses[1]
