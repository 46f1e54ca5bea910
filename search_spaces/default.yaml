# The first entry of each list, and the first value of each setting, is what the portfolio uses.
# Settings are on coarse grids so that trials share fits. docs/search-spaces.md explains the keys.
description: Every component that needs no extra.

imputer: [median, mean, zero, ppca]
outliers:
  iqr: {factor: [3.0, 1.5]}
  none:
scaler: [zscore, quantile, minmax]

sampler:
  none:
  random_over:
  random_under:
  smote: &neighbours {k_neighbors: [5, 3, 9]}
  borderline_smote: *neighbours
  svm_smote: *neighbours
  adasyn: {n_neighbors: [5, 3, 9]}
  smoteenn: *neighbours
  smote_tomek: *neighbours

selector:
  none:
  projection: {retained: [0.985, 1.0, 0.995, 0.95, 0.9]}
  xgboost: {max_depth: [2, 1]}
  ensemble_filter: {aggregation: [mean, worst, best_member]}
  anova:
  chi2: {bins: [4, 8]}
  chi2_anova:
  mutual_info: {bins: [4, 8]}
  relieff: {n_neighbors: [10, 30]}
  mrmr:
  pca_ranking:
  pca_projection:
  rfe_logistic:
  rfe_svm:
  rfe_forest:
  rfe_extra_trees:
  lasso: {C: [0.1, 0.03, 0.3]}
  forest:
  eefoa: {fitness: [loss, relevance]}
  ensemble_wrapper: {aggregation: [worst, mean, best_member]}

learners:
  additive: {bend: [1.0, 0.2, 5.0]}
  gaussian_process: {bend: [1.0, 5.0], length: [1.0, 0.6]}
  logistic: {C: [0.1, 0.003, 0.01, 0.03, 0.3, 1.0, 10.0]}
  svm: {C: [1.0, 0.3, 3.0, 10.0], gamma: [scale, 0.003, 0.01, 0.03, 0.1]}
  knn: {n_neighbors: [25, 10, 50], weights: [distance, uniform]}
  naive_bayes: {var_smoothing: [0.01, 0.0001, 0.3]}
  decision_tree: {max_depth: [4, 2, 6], min_samples_leaf: [15, 5, 40]}
  random_forest: &forest
    n_estimators: [40, 120]
    min_samples_leaf: [3, 1, 8]
    max_features: [sqrt, 0.4]
  # Leaves of one row would win only where a table repeats rows.
  extra_trees: {<<: *forest, min_samples_leaf: [2, 1, 8]}
  adaboost: {n_estimators: [50, 25], learning_rate: [0.5, 1.0]}
  gradient_boosting:
    n_estimators: [60, 120]
    max_depth: [2, 1, 3]
    learning_rate: [0.08, 0.04]
    subsample: 0.7
    max_features: sqrt
  xgboost:
    n_estimators: [120, 60, 240]
    max_depth: [2, 1, 3, 5]
    learning_rate: [0.05, 0.025, 0.1]
    subsample: 0.7
    colsample_bynode: [0.3, 0.7]
  lightgbm:
    n_estimators: [150, 60, 250]
    num_leaves: [6, 4, 16, 31]
    learning_rate: [0.05, 0.025, 0.1]
    extra_trees: [true, false]
    colsample_bytree: 0.6
    min_child_samples: 10
  catboost:
    n_estimators: [150, 80, 250]
    max_depth: [4, 2, 5]
    learning_rate: [0.05, 0.03]
    rsm: 0.3

meta:
  blend:
  weighted_average:
  average:
  logistic: {C: [0.1, 0.01, 1.0]}
  svm: {C: [0.3, 1.0], gamma: [0.01, 0.05]}
  knn: {n_neighbors: [40, 20]}
  naive_bayes: {var_smoothing: [0.01, 0.3]}
  decision_tree: {max_depth: [2, 3], min_samples_leaf: 20}
  random_forest: &meta_forest {n_estimators: 30, min_samples_leaf: [20, 8]}
  extra_trees: *meta_forest
  adaboost: {n_estimators: [15, 30]}
  gradient_boosting: &meta_booster {n_estimators: 40, max_depth: [1, 2], learning_rate: 0.1}
  xgboost: *meta_booster
  lightgbm: *meta_booster
  catboost: *meta_booster

distil: true
calibration: shrunk

# Resampling and flexible meta-learners add more noise than skill on a small table.
favoured:
  learners: [additive, gaussian_process, logistic, lightgbm, catboost]
  imputer: median
  outliers: iqr
  scaler: zscore
  sampler: none
  selector: [none, projection, xgboost, anova, lasso, mrmr]
  meta: blend

# A feature count here is cut to half of the table's columns.
portfolio:
  # A short additive model, fitted to the reference model's risks.
  - learners: [additive]
    selector: projection
    settings: {distilled: true}
    default_for: [stable, small, readable]
  - {learners: [gaussian_process], default_for: [score]}
  # These three err in different ways, so their blend suits most tables.
  - {learners: &three [gaussian_process, extra_trees, catboost], default_for: [score]}
  # For sharp thresholds and interactions, which take many rows to show.
  - learners: [lightgbm]
    outliers: none
    settings: {base.lightgbm.num_leaves: 31, base.lightgbm.extra_trees: false}
  - {learners: *three, selector: xgboost, feature_count: 10}
  # For a few true columns among very many.
  - {learners: [additive], selector: anova, feature_count: 5}
  - {learners: [gaussian_process, extra_trees, lightgbm], selector: xgboost, feature_count: 100}
  # What each count buys.
  - &counted
    learners: [additive]
    selector: projection
    feature_count: 8
    settings: {distilled: true, selector.projection.retained: 1.0}
  - {<<: *counted, feature_count: 5}
  - {<<: *counted, feature_count: 3}
  - {<<: *counted, feature_count: 2}
  - {<<: *counted, feature_count: 1}
  - {<<: *counted, feature_count: 12}
