"""Rebuild this model's pipeline and refit it: python pipeline.py [TRAINING_DATA]"""

import sys
from pathlib import Path

from pcos_automl import DataOptions, Recipe, Step, refit

RECIPE = Recipe(
    learners=(Step('logistic', {'C': 1.0}),),
    meta=Step('average'),
    imputer=Step('median'),
    outliers=Step('iqr', {'factor': 3.0}),
    scaler=Step('zscore'),
    sampler=Step('none'),
    selector=Step('anova'),
    feature_count=6,
    required=(),
    rank_after_sampling=False,
    backbone=None,
    augment=False,
    calibration='sigmoid',
    threshold=Step('youden'),
)
OPTIONS = DataOptions()
SEED = 0

if __name__ == "__main__":
    data = sys.argv[1] if len(sys.argv) > 1 else None
    model = refit(RECIPE, data, OPTIONS, SEED, folder=Path(__file__).parent)
    print(model.pipeline)
    print("Columns:", model.features)
    print("Threshold:", model.manifest.threshold)
