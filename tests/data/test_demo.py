import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pcos_automl.data.audit.findings import require_searchable
from pcos_automl.data.demo import TARGET, demo_dataset, demo_frame


def test_the_demo_is_seeded_searchable_and_marked():
    dataset = demo_dataset()
    require_searchable(dataset)
    assert (dataset.features().values.shape, dataset.groups.max()) == ((540, 41), 539)
    assert [caveat[:9] for caveat in dataset.caveats] == ["Synthetic"]
    assert np.isnan(dataset.features().values).any()
    assert demo_frame().equals(demo_frame())
    assert not demo_frame().equals(demo_frame(seed=1))


@pytest.mark.parametrize(("signal", "auc"), [(1, 0.94), (0.4, 0.73), (0, 0.5)])
def test_the_signal_sets_the_auc_on_fresh_patients(signal, auc):
    train, test = (demo_frame(8000, seed, signal).dropna() for seed in (0, 1))
    model = make_pipeline(StandardScaler(), LogisticRegression())
    risks = model.fit(train.iloc[:, 2:], train[TARGET]).decision_function(test.iloc[:, 2:])
    assert roc_auc_score(test[TARGET], risks) == pytest.approx(auc, abs=0.02)
