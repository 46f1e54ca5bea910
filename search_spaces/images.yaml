# Image features are many, dense and each weak, so this space keeps to the learners that suit that
# and are quick on a few thousand rows of them. It is the default when DATA holds images.
description: Frozen image features, alone or beside a record.

scaler: [zscore, quantile, none]

selector:
  none:
  anova:
  lasso: {C: [0.1, 1.0]}
feature_count: [10, 30, 100, 300]

learners:
  logistic: {C: [0.003, 0.001, 0.01, 0.03, 0.1]}
  svm: {C: [3.0, 1.0, 10.0]}
  knn: {n_neighbors: [25, 10], weights: distance, metric: cosine}
  # Trees find a few strong columns of a record among a thousand weak ones.
  lightgbm: {n_estimators: 60, num_leaves: 4, max_bin: 15, colsample_bytree: 0.3}

meta:
  weighted_average:
  average:
  logistic: {C: [0.1, 1.0]}

# A line, a kernel and neighbours err in different ways on the same features.
favoured:
  learners: &three [logistic, svm, knn]
  scaler: [zscore, quantile]
  meta: weighted_average

# The other rules have no default, so they keep the best of these unless it is clearly beaten.
portfolio:
  - {learners: [logistic], default_for: [readable]}
  # Activations are skewed, and a few large ones would decide a distance.
  - {learners: *three, scaler: quantile, settings: {augment: true}}
  - {learners: [logistic, lightgbm], selector: anova, feature_count: 100}
