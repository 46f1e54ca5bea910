citation: >-
  An extended machine learning technique for polycystic ovary syndrome detection using ovary
  ultrasound image.
provenance: The published figures are from 594 private ovary scans. Ours are from DATA, so they differ.
guesses:
  - >-
    It does not say whether augmented copies cross the split. It augments first, so "as published"
    splits all the images at random, and fits chi-square and PCA on all of them.
  - >-
    Each of the three copies is rotated up to 15 degrees, shifted up to a tenth, changed in contrast
    and sharpened; two are flipped. It names the operations but no amounts.
  - >-
    The median filter is 5 x 5, erosion and dilation are 3 x 3, and ORB's key points on the Otsu
    mask are ringed on the original scan at 224 x 224, which is then shrunk to --size.
  - >-
    Chi-square and PCA keep the paper's share of the pixels, 25,000 of 50,176. PCA is capped at the
    data's rank; 25,000 components cannot exist with so few images.
  - >-
    Learners have their libraries' defaults, as it names no settings, except that CatBoost grows 100
    trees, it and XGBoost use fewer bins, and on pixels the three gradient boosters sample columns.
  - >-
    Backbones are frozen, although it says fine-tuning, and their maps are scaled to unit power.
    MobileNet is version 2.
  - >-
    The CNN has 16 and then 32 filters, and batches of 32. With no backbone it reads pixels at
    --size, and a last pooling brings it to 32 features.
  - >-
    The stack uses the CNN's own split, and its meta-learner sees the base learners' predictions
    from five inner folds. It uses VGG16, the paper's best, and not the best on our test images.
  - The split is stratified. Precision, recall and F1 are those of the positive class.

leak: augment
charts: [roc]
average: positive
side: 224
test_tenths: 3
kept_share: 0.49825
epochs: 30
pixel_settings:
  gradient_boosting: {max_features: sqrt}
  xgboost: {colsample_bytree: 0.1}
  catboost: {rsm: 0.1}
stack_backbone: vgg16
stack_learners: [logistic, svm, decision_tree, knn, naive_bayes]
headline: xgboost

tables:
  raw: Table 1, pixels without preprocessing
  processed: Table 1, pixels with preprocessing
  chi2: Table 2, chi-square
  pca: Table 2, PCA
  cnn: Table 3, the CNN
  stack: Table 4, the CNN's features in a stack
metrics: [accuracy, precision, recall, specificity, F1]
published:
  raw:
    logistic: [0.739, 0.739, 0.74, 0.73, 0.74, 5.85]
    svm: [0.762, 0.762, 0.76, 0.76, 0.74, 370.7]
    decision_tree: [0.714, 0.715, 0.72, 0.71, 0.71, 24.8]
    knn: [0.718, 0.719, 0.72, 0.69, 0.72, 13.9]
    naive_bayes: [0.714, 0.716, 0.71, 0.70, 0.72, 6.3]
    random_forest: [0.778, 0.779, 0.77, 0.74, 0.77, 8.2]
    gradient_boosting: [0.791, 0.792, 0.80, 0.79, 0.82, 44.3]
    adaboost: [0.718, 0.716, 0.71, 0.72, 0.71, 272.2]
    xgboost: [0.806, 0.810, 0.80, 0.79, 0.81, 172.2]
    catboost: [0.712, 0.710, 0.72, 0.71, 0.70, 72.2]
  processed:
    logistic: [0.756, 0.754, 0.76, 0.74, 0.76, 4.3]
    svm: [0.807, 0.808, 0.81, 0.79, 0.80, 268.2]
    decision_tree: [0.737, 0.773, 0.73, 0.74, 0.75, 10.4]
    knn: [0.849, 0.870, 0.85, 0.84, 0.85, 9.1]
    naive_bayes: [0.760, 0.761, 0.77, 0.76, 0.76, 4.2]
    random_forest: [0.883, 0.883, 0.88, 0.87, 0.88, 5.8]
    gradient_boosting: [0.855, 0.856, 0.86, 0.86, 0.85, 31.8]
    adaboost: [0.815, 0.813, 0.82, 0.81, 0.81, 218.9]
    xgboost: [0.856, 0.855, 0.85, 0.86, 0.86, 150.1]
    catboost: [0.790, 0.792, 0.79, 0.78, 0.79, 74.1]
  chi2:
    logistic: [0.768, 0.769, 0.76, 0.77, 0.77, 3.7]
    svm: [0.823, 0.820, 0.82, 0.82, 0.82, 111.9]
    decision_tree: [0.639, 0.647, 0.64, 0.69, 0.63, 14.6]
    knn: [0.778, 0.822, 0.73, 0.67, 0.72, 6.3]
    naive_bayes: [0.698, 0.699, 0.69, 0.69, 0.69, 2.75]
    random_forest: [0.888, 0.886, 0.89, 0.89, 0.88, 4.3]
    gradient_boosting: [0.853, 0.859, 0.86, 0.86, 0.85, 35.2]
    adaboost: [0.773, 0.789, 0.77, 0.75, 0.77, 177.2]
    xgboost: [0.783, 0.779, 0.77, 0.74, 0.77, 75.2]
    catboost: [0.811, 0.813, 0.81, 0.80, 0.81, 48.3]
  pca:
    logistic: [0.760, 0.761, 0.76, 0.76, 0.76, 3.9]
    svm: [0.776, 0.770, 0.77, 0.77, 0.77, 113.9]
    decision_tree: [0.637, 0.673, 0.63, 0.54, 0.65, 10.2]
    knn: [0.782, 0.819, 0.77, 0.72, 0.77, 7.6]
    naive_bayes: [0.697, 0.664, 0.67, 0.65, 0.66, 3.3]
    random_forest: [0.793, 0.781, 0.72, 0.70, 0.72, 4.8]
    gradient_boosting: [0.805, 0.809, 0.81, 0.81, 0.80, 36.8]
    adaboost: [0.790, 0.792, 0.79, 0.78, 0.79, 104.1]
    xgboost: [0.765, 0.769, 0.76, 0.74, 0.76, 86.8]
    catboost: [0.799, 0.795, 0.79, 0.79, 0.80, 50.5]
  cnn:
    none: [0.7479, 0.75, 0.78, 0.74, 0.75, 45.9]
    vgg16: [0.9780, 0.97, 0.96, 0.96, 0.97, 82.6]
    xception: [0.9187, 0.92, 0.91, 0.92, 0.91, 96.7]
    inceptionv3: [0.7625, 0.76, 0.75, 0.76, 0.76, 55.6]
    mobilenet: [0.9162, 0.91, 0.92, 0.91, 0.91, 70.8]
  stack:
    random_forest: [0.9844, 0.98, 0.98, 0.97, 0.98, 0.09]
    xgboost: [0.9989, 0.99, 1.00, 1.00, 0.99, 0.05]
    adaboost: [0.9959, 0.99, 0.98, 0.99, 0.99, 1.07]
    gradient_boosting: [0.9922, 0.99, 1.00, 0.99, 0.99, 0.09]
    catboost: [0.9958, 1.0, 0.99, 0.99, 1.0, 1.12]
