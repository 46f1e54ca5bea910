citation: >-
  Elmannai et al. (2023), Polycystic Ovary Syndrome Detection Machine Learning Model Based on
  Optimized Feature Selection and Explainable Artificial Intelligence.
notes:
  - >-
    Before a split, SMOTEENN adds synthetic neighbours of training rows to the test rows and
    removes the hard cases from them.
guesses:
  - >-
    Resampling and selection come before the split. Its conclusion lists them in that order, and
    its accuracies are counts out of 63 test rows, where a fifth of the table is 109.
  - Nothing is scaled, as it names no scaling. Only the selectors rank a clipped, z-scored copy.
  - It names both mean and median filling. The median is the one that it gives columns for.
  - >-
    RFE uses a forest and removes a tenth of the columns a round. It names no estimator; its RFE
    keeps many-valued columns and drops the number of abortions, as trees do.
  - >-
    Bayesian optimisation is 10 TPE trials a learner, scored by accuracy over three folds, within
    the settings of the search space smoteenn. It gives no method, budget or ranges.
  - The stack takes the four best learners by cross-validated accuracy. It twice names four.
  - Precision, recall and F1 are weighted over both classes, since its recall equals its accuracy.

width: 38
drop: [bmi, fsh_lh, waist_hip]
training:
  inner_folds: 3
  tuning:
    learners: &eight [random_forest, logistic, decision_tree, naive_bayes, knn, svm, xgboost, adaboost]
    trials: 10
  stacking: {learners: *eight, best: 4}
metrics: [accuracy, precision, recall, F1, AUC]
average: weighted
headline:
  table: table-2
  selection: &rfe {selector: {rfe_forest: {step: 0.1, debias: false}}, count: 30}
  model: stack:random_forest
tables:
  table-2: Table 2, split 80:20
  table-3: Table 3, split 70:30
charts: [roc]
analyses: [selector_scores]

experiments:
  - table: table-2
    steps: &steps [median, smoteenn]
    test_tenths: 2
    selection: &information {selector: {mutual_info: {bins: null}}, count: 30}
    curves: true
    published:
      random_forest: [96.83, 96.83, 96.83, 96.83]
      logistic: [96.83, 96.97, 96.83, 96.78]
      decision_tree: [95.24, 95.34, 95.24, 95.26]
      naive_bayes: [95.24, 95.56, 95.24, 95.14]
      knn: [95.24, 95.56, 95.24, 95.14]
      svm: [96.83, 97.10, 96.83, 96.86]
      xgboost: [98.12, 98.10, 98.12, 98.12]
      adaboost: [95.24, 95.34, 95.24, 95.26]
      stack:random_forest: [98.41, 98.48, 98.41, 98.42]
  - table: table-2
    steps: *steps
    test_tenths: 2
    selection: *rfe
    curves: true
    published:
      random_forest: [98.41, 98.45, 98.41, 98.40]
      logistic: [96.83, 96.97, 96.83, 96.78]
      decision_tree: [93.65, 93.99, 93.65, 93.72]
      naive_bayes: [98.41, 98.45, 98.41, 98.40]
      knn: [95.24, 95.56, 95.24, 95.14]
      svm: [96.83, 96.83, 96.83, 96.83]
      xgboost: [98.41, 98.45, 98.41, 98.40]
      adaboost: [98.41, 98.45, 98.41, 98.40]
      stack:random_forest: [100, 100, 100, 100]
  - table: table-2
    steps: *steps
    test_tenths: 2
    selection: &forest {selector: {forest: {debias: false}}, count: 30}
    curves: true
    published:
      random_forest: [96.83, 96.83, 96.83, 96.83]
      logistic: [92.06, 92.02, 92.06, 92.01]
      decision_tree: [93.65, 93.99, 93.65, 93.72]
      naive_bayes: [95.24, 95.23, 95.24, 95.21]
      knn: [93.65, 93.65, 93.65, 93.65]
      svm: [96.83, 96.83, 96.83, 96.83]
      xgboost: [96.83, 96.83, 96.83, 96.83]
      adaboost: [96.83, 96.83, 96.83, 96.83]
      stack:random_forest: [97.41, 97.45, 97.41, 97.4]
  - table: table-3
    steps: *steps
    test_tenths: 3
    selection: *information
    curves: true
    published:
      random_forest: [94.68, 94.66, 94.68, 94.66]
      logistic: [90.43, 90.39, 90.43, 90.30]
      decision_tree: [92.55, 92.58, 92.55, 92.46]
      naive_bayes: [79.79, 82.15, 79.79, 80.24]
      knn: [84.04, 85.01, 84.04, 84.29]
      svm: [91.49, 91.44, 91.49, 91.42]
      xgboost: [93.62, 93.61, 93.62, 93.56]
      adaboost: [95.74, 95.74, 95.74, 95.74]
      stack:random_forest: [96.81, 96.81, 96.81, 96.80]
  - table: table-3
    steps: *steps
    test_tenths: 3
    selection: *rfe
    curves: true
    published:
      random_forest: [95.74, 95.77, 95.74, 95.71]
      logistic: [93.62, 93.61, 93.62, 93.56]
      decision_tree: [92.55, 92.83, 92.55, 92.38]
      naive_bayes: [85.11, 85.39, 85.11, 85.21]
      knn: [89.36, 89.28, 89.36, 89.27]
      svm: [96.81, 96.81, 96.81, 96.80]
      xgboost: [94.68, 94.66, 94.68, 94.66]
      adaboost: [96.81, 96.86, 96.81, 96.82]
      stack:random_forest: [98.87, 98.00, 98.87, 98.89]
  - table: table-3
    steps: *steps
    test_tenths: 3
    selection: *forest
    curves: true
    published:
      random_forest: [95.81, 95.81, 95.81, 95.80]
      logistic: [93.62, 93.62, 93.62, 93.62]
      decision_tree: [92.55, 92.58, 92.55, 92.46]
      naive_bayes: [87.23, 87.89, 87.23, 87.40]
      knn: [80.85, 82.83, 80.85, 81.25]
      svm: [96.81, 96.81, 96.81, 96.80]
      xgboost: [92.55, 92.63, 92.55, 92.58]
      adaboost: [96.81, 96.81, 96.81, 96.80]
      stack:random_forest: [97.81, 97.81, 97.81, 97.8]
