citation: >-
  Hybrid Machine Learning Approach for Early Diagnosis of Polycystic Ovary Syndrome with Stable
  Features.
notes:
  - >-
    Rows marked plain are not resampled. Their two columns differ only in where empty cells are
    filled, and in whether a patient's rows stay together.
guesses:
  - >-
    As published means resampling before the split. It says that only training rows are
    oversampled, yet its figures fit 312 positives among 365 test rows, and the table has 177 in
    all. Neither order of work gives those counts.
  - The split is 80:20. It gives none; its Table 5 has counts out of 108 test rows.
  - Nothing is scaled or tuned, as it names neither. Only the selectors rank a clipped, z-scored copy.
  - >-
    An ensemble keeps the features that all four members rank within the threshold. Its Algorithm 2
    takes the best member's list instead, which would not give its 9, 17, 24 and 34 features.
  - RFE removes a fifth of the columns a round, and its LR is logistic regression.
  - The stack's meta-learner trains on predictions from five inner folds.
  - >-
    Its Tables 1 and 2 are headed "complete ranked list", which cannot vary with a threshold as
    they do. They stand beside all three forms, measured on real rows over five runs.

width: 41
training:
  stacking:
    learners: [knn, svm, naive_bayes, random_forest, logistic, adaboost, decision_tree]
metrics: [accuracy, precision, recall, F1, AUC]
average: positive
headline:
  table: table-6
  selection: &stable {selector: &wrapper {ensemble_wrapper: {step: 0.2, debias: false}}, threshold: 23}
  model: stack:adaboost
tables:
  table-3: Table 3, single classifiers without selection or oversampling
  table-4: Table 4, single classifiers with both
  table-5: Table 5, stacks without selection or oversampling
  table-6: Table 6, stacks with both
  figure-2: Figure 2, the other thresholds
charts: [roc]
analyses: [stability]

stability:
  ensembles: [ensemble_filter, *wrapper]
  thresholds: [16, 23, 30, 35]
  runs: 5
  kept:
    ensemble_filter: [9, 17, 26, 34]
    ensemble_wrapper: [9, 17, 24, 34]
  published:
    chi2: [89.42, 86.79, 84.39, 82.74]
    relieff: [90.75, 89.62, 87.17, 86.32]
    anova: [90.63, 89.19, 87.54, 86.73]
    mrmr: [90.40, 88.47, 86.49, 86.51]
    ensemble_filter: [91.75, 89.38, 86.12, 81.98]
    rfe_forest: [90.92, 88.53, 86.13, 84.05]
    rfe_logistic: [90.97, 88.69, 86.35, 84.38]
    rfe_extra_trees: [90.26, 88.63, 86.70, 85.11]
    rfe_svm: [91.10, 89.53, 86.85, 83.58]
    ensemble_wrapper: [92.39, 89.64, 87.04, 82.17]

experiments:
  - table: table-3
    steps: [mean]
    test_tenths: 2
    published:
      knn: [81.45, 78.71, 59.66, 67.24, 84.39]
      svm: [70.87, 95.00, 11.36, 20.19, 90.23]
      naive_bayes: [88.49, 79.08, 88.09, 83.30, 95.27]
      random_forest: [90.15, 87.50, 78.96, 83.90, 95.48]
      logistic: [91.27, 87.93, 85.28, 86.38, 95.39]
      adaboost: [88.49, 84.60, 79.00, 81.59, 94.16]
      decision_tree: [86.08, 77.54, 73.30, 76.83, 82.95]
  - table: table-4
    steps: [mean, svm_smote]
    test_tenths: 2
    selection: *stable
    curves: true
    published:
      knn: [92.05, 91.49, 100.0, 95.55, 87.69]
      svm: [89.86, 89.85, 99.35, 94.36, 91.82]
      naive_bayes: [89.86, 94.49, 93.58, 94.04, 92.56]
      random_forest: [93.69, 93.65, 99.35, 96.42, 95.72]
      logistic: [90.41, 92.35, 96.79, 94.52, 89.95]
      adaboost: [92.05, 93.53, 97.43, 95.44, 93.97]
      decision_tree: [93.69, 95.29, 97.43, 96.35, 84.56]
  - table: table-5
    steps: [mean]
    test_tenths: 2
    published:
      stack:knn: [84.26, 70.37, 67.86, 69.09, 88.17]
      stack:svm: [87.04, 79.17, 67.86, 73.08, 88.97]
      stack:naive_bayes: [84.26, 67.74, 75.00, 71.19, 92.72]
      stack:random_forest: [87.04, 76.92, 71.43, 74.07, 93.95]
      stack:logistic: [87.96, 77.78, 75.00, 76.36, 94.42]
      stack:adaboost: [88.89, 78.57, 78.57, 78.57, 93.19]
      stack:decision_tree: [83.33, 66.67, 71.43, 68.97, 79.46]
  - table: table-6
    steps: [mean, svm_smote]
    test_tenths: 2
    selection: *stable
    curves: true
    published:
      stack:knn: [96.44, 96.87, 99.04, 97.94, 95.58]
      stack:svm: [96.44, 96.57, 99.36, 97.95, 94.74]
      stack:naive_bayes: [93.97, 97.70, 95.19, 96.43, 96.67]
      stack:random_forest: [96.99, 97.18, 99.36, 98.26, 97.62]
      stack:logistic: [96.71, 96.58, 99.68, 98.11, 98.06]
      stack:adaboost: [97.81, 97.80, 99.68, 98.73, 99.08]
      stack:decision_tree: [93.70, 96.46, 96.15, 96.31, 87.70]
  - table: figure-2
    steps: [mean, svm_smote]
    test_tenths: 2
    selection: {selector: *wrapper, threshold: 16}
    published:
      stack:adaboost: []
  - table: figure-2
    steps: [mean, svm_smote]
    test_tenths: 2
    selection: {selector: *wrapper, threshold: 30}
    published:
      stack:adaboost: []
  - table: figure-2
    steps: [mean, svm_smote]
    test_tenths: 2
    selection: {selector: *wrapper, threshold: 35}
    published:
      stack:adaboost: []
