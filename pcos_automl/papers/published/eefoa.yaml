citation: >-
  A study of vitamin D3 and PCOS that selects features by electric eel foraging optimisation.
provenance: >-
  The paper's table is private and partly synthesised, so our figures come from other data than
  the published ones.
notes:
  - Only the figures that its text quotes are shown as published.
guesses:
  - It leaves open whether outliers are clipped or removed. The headline clips; both are run.
  - Leak-free, only training rows are removed as outliers. Every held-out patient is scored.
  - >-
    EEFOA has 20 eels and 40 sweeps, and keeps its best subset. Its fitness is ANOVA relevance
    discounted by redundancy, since a plain sum of ANOVA scores keeps every feature.
  - The other selectors keep 20 features, about half. Its text gives no counts.
  - Selection sees the whole resampled table, as it comes before training in the paper.
  - >-
    The k of k-NN is tuned over five folds, and the tree splits by entropy. The other learners have
    scikit-learn's defaults; the paper used MATLAB.
  - Vitamin D3 is deficient below 20 ng/mL, as it says, and insufficient below 30.

width: 43
training:
  tuning: {learners: [knn, decision_tree], trials: 10}
metrics: [accuracy, precision, recall, F1, MCC]
average: positive
headline:
  table: clipping
  selection: &eels {selector: {eefoa: {fitness: relevance}}}
  model: random_forest
tables:
  clipping: Table 2, outliers clipped
  removal: Table 2, outliers removed
charts: [precision-recall, confusion]
analyses: [paired_tests, vitamin_d]
facts: {low_vitamin_d: 46}

experiments:
  - table: clipping
    steps: &clipping [ppca, {iqr: {factor: 1.5}}, zscore, smote]
    test_tenths: 2
    selection: {selector: chi2, count: 20}
    published: &chi2
      decision_tree: []
      knn: []
      svm: []
      random_forest: []
  - table: clipping
    steps: *clipping
    test_tenths: 2
    selection: {selector: anova, count: 20}
    published: &anova
      decision_tree: []
      knn: []
      svm: []
      random_forest: [null, null, null, null, 82]
  - table: clipping
    steps: *clipping
    test_tenths: 2
    selection: {selector: chi2_anova, count: 20}
    published: &chi2_anova
      decision_tree: []
      knn: []
      svm: [null, null, null, 94.17]
      random_forest: [null, null, null, 96.24]
  - table: clipping
    steps: *clipping
    test_tenths: 2
    selection: *eels
    curves: true
    published: &eefoa
      decision_tree: []
      knn: []
      svm: [97.9, 97.9, 96.7, 97.29, 92.5]
      random_forest: [98.8, 98.3, 98.1, 98.19, 96.1]
  - table: clipping
    steps: *clipping
    test_tenths: 2
    selection: {selector: lasso, count: 20}
    published: &lasso
      decision_tree: []
      knn: []
      svm: []
      random_forest: [null, null, null, null, 87.8]
  - table: clipping
    steps: *clipping
    test_tenths: 2
    selection: {selector: xgboost, count: 20}
    published: &xgboost
      decision_tree: []
      knn: [null, null, null, null, 82]
      svm: [null, null, null, 95.14, 86]
      random_forest: [null, null, null, 95.84, 91]
  - table: removal
    steps: &removal [ppca, {iqr_removal: {factor: 1.5}}, zscore, smote]
    test_tenths: 2
    selection: {selector: chi2, count: 20}
    published: *chi2
  - table: removal
    steps: *removal
    test_tenths: 2
    selection: {selector: anova, count: 20}
    published: *anova
  - table: removal
    steps: *removal
    test_tenths: 2
    selection: {selector: chi2_anova, count: 20}
    published: *chi2_anova
  - table: removal
    steps: *removal
    test_tenths: 2
    selection: *eels
    published: *eefoa
  - table: removal
    steps: *removal
    test_tenths: 2
    selection: {selector: lasso, count: 20}
    published: *lasso
  - table: removal
    steps: *removal
    test_tenths: 2
    selection: {selector: xgboost, count: 20}
    published: *xgboost
