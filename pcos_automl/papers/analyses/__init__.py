"""What the tabular papers report besides their tables. A paper's file names those that it has."""

from pcos_automl.papers.analyses.features import feature_lists, selector_scores, thresholds
from pcos_automl.papers.analyses.paired import paired_tests
from pcos_automl.papers.analyses.vitamin_d import vitamin_d

ANALYSES = {
    "selector_scores": selector_scores,
    "feature_lists": feature_lists,
    "stability": thresholds,
    "paired_tests": paired_tests,
    "vitamin_d": vitamin_d,
}
