import numpy as np
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from pcos_automl.measures.outcome.calibration import expit
from pcos_automl.measures.outcome.marker import Cutoff, choose_cutoff, compare_marker
from pcos_automl.measures.outcome.metrics import METRICS, Predictions
from pcos_automl.measures.outcome.paired import net_benefit_at, paired, specificity_at

RNG = np.random.default_rng(0)
LABELS, ALONE = (RNG.random(300) < 0.4).astype(int), np.arange(300)
RISKS = np.round(expit(2 * LABELS - 1 + RNG.normal(size=300)), 2)
OURS = Predictions(LABELS, RISKS, RISKS >= 0.5, np.zeros(300, dtype=int))


def test_weighted_measures_equal_those_of_repeated_rows():
    counts = np.random.default_rng(1).integers(3, size=300)
    labels, risks = LABELS.repeat(counts), RISKS.repeat(counts)
    alarms, found, _ = roc_curve(labels, risks, drop_intermediate=False)
    weights = counts[None].astype(float)
    assert specificity_at(0.9).compute(OURS, weights) == pytest.approx(1 - alarms[found >= 0.9][0])
    treated = labels[risks >= 0.2]
    benefit = (treated.sum() - (1 - treated).sum() / 4) / len(labels)
    assert net_benefit_at(0.2).compute(OURS, weights) == pytest.approx(benefit)


def test_pairing_narrows_the_difference_of_similar_models():
    similar = Predictions(LABELS, RISKS + 0.02 * np.sin(ALONE), OURS.decisions, OURS.folds)
    found = paired(OURS, similar, ALONE, {"roc_auc": METRICS["roc_auc"]})
    own, gap = found.first["roc_auc"], found.difference["roc_auc"]
    assert gap.value == pytest.approx(own.value - roc_auc_score(LABELS, similar.risks))
    assert gap.high - gap.low < (own.high - own.low) / 5


def test_a_cutoff_is_in_the_markers_own_units_and_direction():
    marker = np.array([-40.0, -30.0, 120.0, 150.0, np.nan, 400.0])
    assert choose_cutoff(marker, np.array([0, 0, 0, 1, 0, 1]), None) == Cutoff(150.0, True)
    assert str(choose_cutoff(marker, np.array([1, 1, 0, 0, 1, 0]), None)) == "-30 or less"
    test = np.array([0.0, 0.0, 0.0, 0.0, 1.0, 1.0])
    assert choose_cutoff(test, np.array([0, 0, 1, 1, 1, 1]), 0.8) == Cutoff(1.0, True)


def test_a_markers_cutoff_is_not_scored_on_the_rows_that_chose_it():
    folded = Predictions(LABELS, RISKS, OURS.decisions, ALONE % 5)

    def youden(predictions, seed):
        noise = np.random.default_rng(seed).normal(size=300)
        found = compare_marker("noise", noise, predictions, ALONE).marker
        return found["sensitivity"].value + found["specificity"].value - 1

    crossed, here = (np.mean([youden(own, seed) for seed in range(6)]) for own in (folded, OURS))
    assert crossed < 0.04 < here


def test_rows_without_a_marker_are_left_out_of_both():
    marker = np.where(ALONE < 100, np.nan, -RISKS)
    found = compare_marker("Hb", marker, OURS, ALONE)
    assert found.rows == 200 and not found.cutoff.higher and found.fitted_here
    assert found.difference["roc_auc"].value == pytest.approx(0)
    assert "cannot be compared" in compare_marker("Hb", marker * np.nan, OURS, ALONE).describe()


def test_a_perfect_marker_has_an_interval_of_some_width():
    found = compare_marker("test", LABELS.astype(float), OURS, ALONE).marker
    assert all(figure.low < figure.value == 1 for figure in found.values())
