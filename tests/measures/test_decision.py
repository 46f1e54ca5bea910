import numpy as np
import pytest

from pcos_automl.errors import DataError
from pcos_automl.measures.outcome.decision import SensitivityTable, choose_threshold, require_cases


@pytest.mark.parametrize(("cases", "target"), [(20, 0.9), (25, 0.95), (35, 0.8), (177, 0.9)])
def test_a_threshold_reaches_its_sensitivity_on_new_cases(cases, target):
    rng, labels = np.random.default_rng(0), np.repeat([1, 0], [cases, 300])
    # Cases' risks are uniform, so a threshold t finds 1 - t of new ones.
    found = [1 - choose_threshold(rng.random(len(labels)), labels, target) for _ in range(1000)]
    assert target < np.mean(found) < target + 1.6 / cases


@pytest.mark.parametrize(
    ("target", "cases", "said"),
    [(0.9, 10, "at least 20 cases"), (0.99, 60, "at least 99 cases.*0.983"), (1.0, 900, "0.95")],
)
def test_too_few_cases_are_refused_with_the_number_needed(target, cases, said):
    with pytest.raises(DataError, match=said):
        require_cases(target, cases)


def test_the_stored_table_gives_the_search_s_own_threshold():
    rng = np.random.default_rng(1)
    risks, labels = rng.random(400), rng.integers(2, size=400)
    table = SensitivityTable.of(risks, labels, np.arange(400))
    assert table.threshold(0.9) == choose_threshold(risks, labels, 0.9)
    assert table.threshold(0.95) < table.threshold(0.93) < table.threshold(0.9)
