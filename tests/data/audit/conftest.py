import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def patients():
    """Independent patients with six measurements and a coin toss for an outcome."""

    def make(count=60, seed=0):
        random = np.random.default_rng(seed)
        table = {
            "Age": random.integers(20, 45, count),
            "Height": random.normal(160, 7, count).round(),
            **{name: random.normal(50, 10, count).round(1) for name in "abcd"},
            "outcome": (random.random(count) < 0.4).astype(int),
        }
        return pd.DataFrame(table)

    return make


@pytest.fixture
def visits(patients):
    """The same patients seen several times. The index is the patient."""

    def make(count=60, each=4, noise=0.1, seed=0):
        table = patients(count, seed).loc[np.repeat(np.arange(count), each)]
        shifts = np.random.default_rng(seed).normal(0, 10 * noise, (len(table), 4))
        table[list("abcd")] = (table[list("abcd")].to_numpy() + shifts).round(1)
        return table

    return make


@pytest.fixture
def stops():
    """The kinds of a dataset's findings that stop a search."""
    return lambda dataset: {finding.kind for finding in dataset.findings if finding.blocking}
