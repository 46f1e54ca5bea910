import numpy as np
import pandas as pd
import pytest
from imblearn.combine import SMOTEENN
from imblearn.over_sampling import ADASYN, SMOTE, RandomOverSampler

from pcos_automl.data.audit.findings import require_searchable
from pcos_automl.errors import DataError


def resampled(frame, sampler):
    features, labels = sampler(random_state=0).fit_resample(
        frame.drop(columns="outcome").astype(float), frame["outcome"]
    )
    return features.assign(outcome=labels)


@pytest.mark.parametrize("digits", [0, 1, 12])
@pytest.mark.parametrize("sampler", [SMOTE, ADASYN, RandomOverSampler])
def test_an_oversampled_table_stops_the_search_rounded_or_not(sampler, digits, patients, read):
    frame = patients(300)
    frame["outcome"] = (frame.index % 4 == 0).astype(int)
    table = resampled(frame, sampler).round(digits).sample(frac=1, random_state=0)
    with pytest.raises(DataError, match=r"already resampled.*--keep resampled"):
        require_searchable(read(table))


def test_a_kept_resampled_table_carries_a_caveat(patients, read):
    dataset = read(resampled(patients(200), SMOTE), keep=("Resampled",))
    require_searchable(dataset)
    assert "already resampled" in dataset.caveats[0]


def coarse(seed=0):
    random = np.random.default_rng(seed)
    outcome = (random.random(600) < 0.33).astype(int)
    rate = np.exp(random.normal(1.3 + 0.7 * outcome, 0.4))
    counts = {side: random.poisson(rate) for side in ("left", "right")}
    signs = {sign: (random.random(600) < 0.1 + 0.4 * outcome).astype(int) for sign in "abc"}
    return pd.DataFrame({**counts, **signs, "outcome": outcome})


@pytest.mark.parametrize("sampler", [SMOTE, SMOTEENN])
def test_a_coarse_table_is_stopped_after_resampling_and_not_before(sampler, read, stops):
    assert not stops(read(coarse()))
    assert stops(read(resampled(coarse(), sampler).round())) & {"resampled", "similar_rows"}


def test_rows_without_measurements_are_counted_and_are_no_copies(patients, read, said, stops):
    frame = patients(150).assign(subset=["train", "test"] * 75)
    frame.loc[frame.index[frame["outcome"] == 0][:25], frame.columns[:6]] = np.nan
    dataset = read(frame)
    assert "25 rows hold no measurement" in said(dataset, "empty_rows")
    assert dataset.size == "150 rows"
    assert not stops(dataset)
