import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pcos_automl import Step, demo_frame
from pcos_automl.data.cohort import read_dataset
from pcos_automl.data.patients import read_patients
from pcos_automl.model.trace import make_trace, seen_in_training
from tests.model.clinics import AMH, COUNT, clinic, exported


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def symptoms(rows, seed):
    rng = np.random.default_rng(seed)
    severity = rng.normal(size=(rows, 1))
    frame = pd.DataFrame(severity + rng.normal(size=(rows, 13)) > 0.3).astype(int)
    frame = frame.add_prefix("symptom ").rename(columns={"symptom 0": "outcome"})
    return frame.assign(patient_id=seed * rows + np.arange(rows))


def test_patients_with_the_same_symptoms_are_not_taken_for_one(tmp_path):
    dataset = read_dataset(saved(symptoms(500, 0), tmp_path / "train.csv"))
    assert dataset.groups.max() + 1 == 500
    assert dataset.caveats == []
    others = read_patients(saved(symptoms(300, 1), tmp_path / "new.csv"), dataset.schema)
    assert seen_in_training(make_trace(dataset, dataset.schema.columns), others) is None


def test_an_emptied_column_that_the_model_ignores_hides_no_training_row(tmp_path):
    frame = demo_frame(200)
    dataset = read_dataset(saved(frame, tmp_path / "train.csv"))
    *used, unused = dataset.schema.columns
    mixed = pd.concat([frame[:5], demo_frame(20, seed=1)]).assign(**{unused.name: np.nan})
    patients = read_patients(saved(mixed, tmp_path / "new.csv"), dataset.schema)
    seen = seen_in_training(make_trace(dataset, used), patients)
    assert np.flatnonzero(seen).tolist() == [0, 1, 2, 3, 4]


def recognised(training, new, needed, tmp_path):
    dataset = read_dataset(saved(training, tmp_path / "train.csv"))
    columns = tuple(column for column in dataset.schema.columns if column.name in needed)
    schema = replace(dataset.schema, columns=columns)
    patients = read_patients(saved(new, tmp_path / "new.csv"), schema)
    return seen_in_training(make_trace(dataset, columns), patients)


@pytest.mark.parametrize("rounded", ["Weight (Kg)", AMH, "Hb(g/dl)"])
def test_a_rounded_column_hides_no_training_row(rounded, tmp_path):
    training = clinic(300, 0)
    seen = recognised(training, training.round({rounded: 0}), training.columns, tmp_path)
    assert seen.all()


def test_a_file_rounded_beyond_recognition_is_not_called_new(tmp_path):
    training = clinic(300, 0)
    assert recognised(training, training.round(), training.columns, tmp_path) is None


@pytest.mark.parametrize("seed", range(1, 6))
def test_among_other_patients_only_the_training_rows_are_named(seed, tmp_path):
    training = clinic(300, 0)
    mixed = pd.concat([training[:2], clinic(1000, seed)])
    seen = recognised(training, mixed, ["Weight (Kg)", AMH, COUNT], tmp_path)
    assert np.flatnonzero(seen).tolist() == [0, 1]


def test_agreeing_on_the_model_s_columns_alone_makes_no_training_row(tmp_path):
    training, others = demo_frame(200), demo_frame(200, seed=1)
    needed = list(training.select_dtypes(float).columns[:8])
    others.loc[:4, needed] = training.loc[:4, needed]
    assert not recognised(training, others, needed, tmp_path).any()


def test_an_export_says_nothing_of_the_columns_that_it_does_not_use(tmp_path):
    frame = clinic(200, 0).assign(
        Village=["Lonely Hamlet", *np.resize(["North", "South"], 199)],
        Income=np.random.default_rng(0).normal(54_321, 10, 200).round(),
    )
    folder = exported(frame, tmp_path / "model", selector=Step("anova"), feature_count=2)
    stored = b" ".join(path.read_bytes() for path in folder.iterdir() if path.suffix != ".skops")
    stored += zipfile.ZipFile(folder / "pipeline.skops").read("schema.json")
    assert COUNT.encode() in stored
    for secret in ("Village", "Lonely", "Income", "Smoker", f"{frame['Income'].max()}", "P0-"):
        assert secret.encode() not in stored
