import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

LABELS = np.arange(120) % 2
TRAIN = np.arange(80)


@pytest.fixture
def train_cnn(torch_extra):
    from pcos_automl.papers.ultrasound.cnn import train_cnn

    return train_cnn


def noisy_maps(*shape):
    noise = np.random.default_rng(0).normal(size=(len(LABELS), *shape))
    return (noise + LABELS[:, None, None, None]).astype(np.float16)


@pytest.mark.parametrize("shape", [(8, 7, 7), (8, 5, 5), (1, 20, 20)])
def test_the_cnn_learns_and_yields_32_features(train_cnn, shape):
    output = train_cnn(noisy_maps(*shape), LABELS, TRAIN, epochs=15, seed=0)
    assert output.features.shape == (120, 32)
    assert roc_auc_score(LABELS[80:], output.scores[80:]) > 0.9


def test_the_cnn_learns_nothing_from_other_rows(train_cnn):
    maps, labels = noisy_maps(8, 7, 7), LABELS.copy()
    before = train_cnn(maps, labels, TRAIN, epochs=2, seed=0)
    maps[80:] *= 9
    labels[80:] = 0
    after = train_cnn(maps, labels, TRAIN, epochs=2, seed=0)
    assert np.array_equal(before.features[:80], after.features[:80])
