"""Rebuild this model's pipeline and refit it: python pipeline.py [TRAINING_DATA]"""

import sys
from pathlib import Path

from pcos_automl import DataOptions, Recipe, Step, refit

RECIPE = Recipe(
    learners=(Step('logistic'), Step('svm'), Step('knn'), Step('naive_bayes'), Step('decision_tree'), Step('random_forest', {'n_estimators': 4}), Step('extra_trees', {'n_estimators': 4}), Step('adaboost', {'n_estimators': 4}), Step('gradient_boosting', {'n_estimators': 4}), Step('xgboost', {'n_estimators': 4}), Step('lightgbm', {'n_estimators': 4}), Step('catboost', {'n_estimators': 4})),
    meta=Step('xgboost', {'n_estimators': 4}),
    imputer=Step('median'),
    outliers=Step('none'),
    scaler=Step('minmax'),
    sampler=Step('smote'),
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
