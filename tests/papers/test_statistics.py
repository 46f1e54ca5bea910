import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

from pcos_automl.papers.analyses.paired import paired_p
from pcos_automl.papers.scores import Scored


@pytest.mark.parametrize("highest", [1.0, 0.4])
@pytest.mark.parametrize("average", ["positive", "macro", "weighted"])
def test_averages_agree_with_scikit_learn(average, highest):
    rng = np.random.default_rng(0)
    labels, risks = (rng.random(50) < 0.3).astype(int), highest * rng.random(50)
    expected = precision_recall_fscore_support(
        labels, risks > 0.5, average=average.replace("positive", "binary"), zero_division=0
    )
    ours = [
        Scored(labels, risks).measure(metric, average) for metric in ("precision", "recall", "F1")
    ]
    assert ours == pytest.approx(expected[:3])


def test_paired_tests():
    a, b = np.random.default_rng(0).normal([[0.9], [0.87]], 0.03, (2, 10))
    plain = stats.ttest_rel(a, b)
    assert paired_p(a - b, corrected=False) == pytest.approx(plain.pvalue)
    # Over ten folds the variance grows by (1/10 + 1/9) / (1/10).
    shrunk = abs(plain.statistic) / np.sqrt(19 / 9)
    assert paired_p(a - b, corrected=True) == pytest.approx(2 * stats.t.sf(shrunk, 9))
    assert paired_p(a - a, corrected=True) == 1
