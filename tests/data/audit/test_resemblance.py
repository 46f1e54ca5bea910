import numpy as np
import pandas as pd
import pytest

from pcos_automl.data.audit.profiles import nearest


@pytest.mark.parametrize("each", [2, 5, 15])
def test_close_rows_share_a_group_and_are_not_called_patients(each, visits, read, stops):
    frame = visits(count=300 // each, each=each, noise=0.05).sample(frac=1, random_state=0)
    dataset = read(frame)
    assert (pd.Series(dataset.groups).groupby(frame.index).nunique() == 1).all()
    assert dataset.groups.max() + 1 >= 0.95 * 300 // each
    assert dataset.unit == "group"
    assert stops(dataset) <= {"too_few"}


def test_dropped_columns_do_not_change_the_groups(visits, read):
    frame = visits(noise=0.05)
    np.testing.assert_array_equal(read(frame, drop=tuple("abcd")).groups, read(frame).groups)


def test_an_unclear_grouping_stops_the_search_until_it_is_settled(visits, read, said, stops):
    frame = visits(count=300, noise=0.4)
    dataset = read(frame)
    assert stops(dataset) == {"similar_rows"}
    assert "--group COLUMN" in said(dataset, "similar_rows")
    kept = read(frame, keep=("similar-rows",))
    assert not stops(kept)
    assert "too high" in kept.caveats[0]
    named = read(frame.assign(who=frame.index), group="who")
    assert not stops(named)
    assert not named.caveats


@pytest.mark.parametrize("seed", [0, 2, 5])
def test_correlated_answers_that_are_equal_by_chance_raise_no_alarm(seed, read, stops):
    random = np.random.default_rng(seed)
    outcome = random.random(700) < 0.35
    severity = random.normal(3 * outcome, 0.6)[:, None] + random.normal(0, 0.8, (700, 4 + seed))
    frame = pd.DataFrame(np.round(1 + severity.clip(0) ** 1.5).clip(max=10)).add_prefix("item ")
    dataset = read(frame.assign(outcome=outcome.astype(int)))
    assert frame.duplicated().mean() > 0.15
    assert stops(dataset) <= {"leak"}
    assert dataset.groups.max() + 1 >= 0.9 * 700


def test_a_sharp_true_signal_is_no_leak(patients, read, stops):
    frame = patients(1500)
    dataset = read(frame.assign(outcome=((frame["a"] > 50) ^ (frame["b"] > 50)).astype(int)))
    assert not stops(dataset)
    assert dataset.size == "1,500 rows"


def test_the_first_neighbour_is_the_nearest_row_of_another_group():
    points = np.random.default_rng(0).normal(size=(500, 4)).astype(np.float32)
    rows, groups = np.arange(500), np.arange(500) // 5
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    distances[groups[:, None] == groups] = np.inf
    found = nearest(points, rows, rows, groups)
    np.testing.assert_array_equal(found.rows[:, 0], distances.argmin(axis=1))
    true_ranks = (distances <= distances[rows, found.rows[:, 50], None]).sum(axis=1)
    assert true_ranks.mean() == pytest.approx(found.ranks[50], rel=0.1)
