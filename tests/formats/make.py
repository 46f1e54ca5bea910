"""Write the fixtures of the current format: `python tests/formats/make.py`.

Run it once when a format is released. The fixtures of earlier formats are never made again.
"""

import gzip
import json
import tempfile
from pathlib import Path

from pcos_automl import DataOptions, demo_frame
from pcos_automl.data.demo import demo_dataset
from pcos_automl.model.export import save_model
from pcos_automl.search.settings import Goal, Resources, Settings
from pcos_automl.space.definition import load_space
from pcos_automl.study.database import Database
from pcos_automl.study.export import fit_trial
from pcos_automl.study.run import run_study
from pcos_automl.study.store import FORMAT
from pcos_automl.study.study import begin_study

FEW = {"n_estimators": 10}
SPACE = {
    "imputer": "ppca",
    "outliers": "iqr",
    "scaler": "quantile",
    "selector": ["anova", "mrmr"],
    "learners": {"logistic": {}, "extra_trees": FEW, "xgboost": FEW, "lightgbm": FEW},
    "meta": "weighted_average",
    "portfolio": [{"learners": ["logistic", "extra_trees", "xgboost", "lightgbm"]}],
}

if __name__ == "__main__":
    folder = Path(__file__).parent / str(FORMAT)
    folder.mkdir()
    dataset, goal = demo_dataset(100), Goal(3)
    with tempfile.TemporaryDirectory() as scratch:
        path, settings = Path(scratch, "studies.db"), Settings(load_space(SPACE), max_features=6)
        study = begin_study(
            Database(path, create=True), "demo", dataset, settings, goal, DataOptions()
        )
        study, _ = run_study(study, goal, Resources())
        model, summary = fit_trial(study, study.trial(0)), study.summary()
        (folder / "studies.db.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    save_model(model, dataset, folder / "model")
    patients = demo_frame(100)[:8]
    patients.to_csv(folder / "patients.csv", index=False)
    del summary["storage"]
    expected = {"summary": summary, "risks": model.pipeline.predict_proba(patients)[:, 1].tolist()}
    (folder / "expected.json").write_text(json.dumps(expected))
