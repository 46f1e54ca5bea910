"""Leaks planted in real tables, and clean tables that are easily mistaken for leaks."""

import numpy as np
import pandas as pd
from imblearn.over_sampling import ADASYN, SMOTE, RandomOverSampler

OUTCOME, IDENTIFIER = "outcome", "Protokol"
SAMPLERS = {"smote": SMOTE, "adasyn": ADASYN, "random": RandomOverSampler}


def decimals(column: pd.Series) -> int:
    """How many decimals the column was typed with."""
    values = column.dropna().to_numpy(float)
    return next((d for d in range(6) if np.allclose(values, values.round(d), 0, 1e-9)), 6)


def without_signal(table: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    return table.assign(**{OUTCOME: random.permutation(table[OUTCOME].to_numpy())})


def with_visits(table: pd.DataFrame, random: np.random.Generator, noise: float) -> pd.DataFrame:
    """Two to six rows for each patient, under `IDENTIFIER`.

    Each measurement gets noise, as a share of its standard deviation, and keeps its decimals.
    """
    numbers = random.choice(np.arange(10_000, 100_000), len(table), replace=False)
    visits = np.repeat(np.arange(len(table)), random.integers(2, 7, len(table)))
    columns = {IDENTIFIER: numbers[visits]}
    for name, column in table.items():
        columns[name] = column.to_numpy()[visits]
        if column.dtype.kind in "if" and column.nunique() > 5:
            shifts = random.normal(0, noise * column.std(), len(visits))
            columns[name] = (columns[name] + shifts).round(decimals(column))
    return pd.DataFrame(columns)


def oversampled(table: pd.DataFrame, random: np.random.Generator, sampler: str) -> pd.DataFrame:
    """The table with its categories coded, its gaps filled and its classes balanced, rounded."""
    features = table.drop(columns=OUTCOME).apply(
        lambda column: column if column.dtype.kind in "if" else pd.factorize(column)[0]
    )
    digits = {name: decimals(column) for name, column in features.items()}
    features = features.fillna(features.median()).astype(float)
    resample = SAMPLERS[sampler](random_state=int(random.integers(2**31))).fit_resample
    features, labels = resample(features, table[OUTCOME])
    return pd.concat([features.round(digits), labels], axis=1)


def coarse_table(random: np.random.Generator) -> pd.DataFrame:
    """Independent patients' correlated and skewed answers, many of them equal by chance."""
    rows, columns = int(np.exp(random.uniform(np.log(80), np.log(5000)))), random.integers(3, 21)
    labels = random.random(rows) < random.choice([0.1, 0.3, 0.5])
    severity = random.normal(size=rows) + random.uniform(0, 3) * labels
    loading, levels = random.uniform(0, 0.95), random.choice([2, 2, 3, 5, 10, 30])
    answers = {}
    for at in range(columns):
        trait = loading * severity + np.sqrt(1 - loading**2) * random.normal(size=rows)
        cuts = np.quantile(trait, np.linspace(random.uniform(0.3, 0.9), 1, levels)[:-1])
        answers[f"item {at}"] = np.searchsorted(cuts, trait)
    if random.random() < 0.5:
        answers["age"] = random.integers(18, 80, rows)
    return pd.DataFrame({**answers, OUTCOME: labels.astype(int)})
