import numpy as np
import pandas as pd

from pcos_automl import demo_frame
from pcos_automl.data.cohort import read_dataset
from pcos_automl.data.patients import read_patients
from pcos_automl.model.trace import make_trace, seen_in_training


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
