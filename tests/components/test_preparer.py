import numpy as np
import pytest

from pcos_automl import PPCAImputer, Step
from pcos_automl.components.preparer import one_hot
from pcos_automl.components.registry import SAMPLERS
from pcos_automl.components.samplers import resample
from pcos_automl.components.scalers import IQRClipper, QuantileScaler

RESAMPLERS = [name for name in SAMPLERS if name != "none"]


def low_rank(rows=300):
    rng = np.random.default_rng(0)
    return rng.normal(size=(rows, 2)) @ rng.normal(size=(2, 8)) + 0.2 * rng.normal(size=(rows, 8))


def test_ppca_climbs_and_beats_the_mean():
    full = low_rank()
    gaps = np.random.default_rng(1).random(full.shape) < 0.2
    imputer = PPCAImputer(2, tol=0)
    filled = imputer.fit_transform(np.where(gaps, np.nan, full))
    assert len(imputer.log_likelihoods_) > 5
    assert (np.diff(imputer.log_likelihoods_) > -1e-9).all()
    assert (filled == full)[~gaps].all()
    assert np.std((filled - full)[gaps]) < 0.4 * np.std(full[gaps])


def test_ppca_noise_is_the_mean_discarded_eigenvalue():
    discarded = np.linalg.eigvalsh(np.corrcoef(low_rank().T))[:-2]
    assert PPCAImputer(2).fit(low_rank()).noise_variance_ == pytest.approx(discarded.mean(), 1e-4)


@pytest.mark.parametrize("kind", [IQRClipper, QuantileScaler])
def test_a_typo_does_not_flatten_a_column_and_a_rare_count_survives(kind):
    X = np.column_stack([np.append(np.linspace(2, 9, 99), 5052), np.arange(100) >= 90])
    scaled = kind().fit_transform(X)
    assert np.ptp(scaled[:-1, 0]) > 0.5 * np.ptp(scaled[:, 0])
    assert scaled[-1, 1] > scaled[0, 1]


@pytest.mark.parametrize("name", RESAMPLERS)
def test_resampled_rows_hold_valid_codes(name):
    rng, levels = np.random.default_rng(0), (0, 2, 3)
    y = (np.arange(200) % 4 == 0).astype(int)
    coded = np.column_stack(
        [rng.normal(y) * 5, rng.integers(2, size=200), rng.integers(3, size=200)]
    )
    rows, labels = resample(Step(name), one_hot(coded, levels), y, levels)
    assert labels.mean() > 0.35
    assert np.isin(rows[:, 1:], (0, 1)).all()
    assert (rows[:, 2:].sum(axis=1) == 1).all()


@pytest.mark.parametrize("name", RESAMPLERS)
@pytest.mark.parametrize(("positives", "apart"), [(3, 0), (29, 0), (10, 100), (10, None)])
def test_awkward_classes_keep_both_labels(name, positives, apart):
    y = (np.arange(60) < positives).astype(int)
    noise = np.random.default_rng(0).normal(size=(60, 2))
    X = np.zeros((60, 2)) if apart is None else noise + apart * y[:, None]
    assert np.bincount(resample(Step(name), X, y)[1], minlength=2).min() >= 2
