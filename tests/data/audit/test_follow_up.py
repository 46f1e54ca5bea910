import numpy as np
import pytest


@pytest.fixture
def followed(patients):
    frame = patients(200)
    days = np.random.default_rng(0).exponential(np.where(frame["outcome"], 60, 200)).round()
    return lambda name: frame.assign(**{name: days})


@pytest.mark.parametrize(
    "name", ["time", "Follow-up (days)", "OS_months", "days_to_death", "Takip süresi"]
)
def test_a_time_of_follow_up_is_left_out_until_it_is_kept(name, followed, read, said):
    dataset = read(followed(name))
    assert name not in dataset.features().names
    assert f'--keep "{name}"' in said(dataset, "follow_up")
    kept = read(followed(name), keep=(name,))
    assert name in kept.features().names
    assert name in kept.caveats[0]


@pytest.mark.parametrize("name", ["Prothrombin time", "Years smoked", "Duration"])
def test_other_times_stay(name, followed, read):
    assert name in read(followed(name)).features().names


def test_a_bare_time_that_says_nothing_of_the_outcome_stays(patients, read):
    assert "time" in read(patients(200).rename(columns={"a": "time"})).features().names
