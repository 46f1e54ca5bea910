"""Write the fixtures of the current format: `python tests/formats/make.py`.

Run it once when a format is released. The fixtures of earlier formats are never made again.
"""

import gzip
import json
import tempfile
from pathlib import Path

from pcos_automl import PipelineSearch, demo_frame, load_model
from pcos_automl.study.store import FORMAT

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
    cohort = demo_frame(100)
    cohort.to_csv(folder / "cohort.csv", index=False)
    cohort[:8].to_csv(folder / "patients.csv", index=False)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "studies.db")
        search = PipelineSearch(3, space=SPACE, max_features=6, storage=path, study="demo")
        search.fit(folder / "cohort.csv").export(folder / "model")
        (folder / "studies.db.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    summary = {key: value for key, value in search.summary_.items() if key != "storage"}
    risks = load_model(folder / "model").pipeline.predict_proba(cohort[:8])[:, 1]
    (folder / "expected.json").write_text(json.dumps({"summary": summary, "risks": risks.tolist()}))
