"""Small generated cohorts, and ways to run the fast path on them."""

import numpy as np

from pcos_automl.data.dataset import TABLE, Block, Dataset
from pcos_automl.data.schema import Column, Schema, Target
from pcos_automl.engine.lanes import InlineLane
from pcos_automl.engine.scheduler import Scheduler
from pcos_automl.pipeline.tasks import Workbench

TINY_SPACE = {
    "sampler": ["none", "random_over"],
    "selector": ["none", "anova", "mrmr"],
    "learners": {"logistic": {"C": [0.1, 0.01, 1.0]}, "naive_bayes": {}},
    "meta": ["average", "logistic"],
}


def cohort(rows=120, seed=0, copies=0):
    """Six measurements, a yes/no and a category, with gaps, a typo and patients seen twice.

    The first two measurements and the yes/no column carry the signal.
    """
    rng = np.random.default_rng(seed)
    groups = np.minimum(np.arange(rows), rows - 1 - np.arange(rows) // 8)
    groups = np.unique_inverse(groups)[1]
    labels = (rng.random(rows) < 0.35).astype(int)[groups]
    values = rng.normal(size=(rows, 8))
    values[:, :2] += 1.3 * labels[:, None]
    values[:, 6] = rng.random(rows) < 0.2 + 0.6 * labels
    values[:, 7] = rng.integers(4, size=rows)
    values[rng.random(values.shape) < 0.04 * (np.arange(8) % 3 == 1)] = np.nan
    values[3, 2] = 5052
    parents = rng.integers(rows, size=copies)
    extra = values[parents] + 0.1 * rng.normal(size=(copies, 8)) * (np.arange(8) < 6)
    columns = (
        *(Column(name) for name in ("a", "Waist:Hip <b> [c]", "c", "d", "e", "f")),
        Column("yes", "binary"),
        Column("kind", "category", ("w", "x", "y", "z")),
    )
    schema = Schema(columns, Target("outcome", ("1",), ("0",)))
    block = Block(columns, np.vstack([values, extra]))
    return Dataset("toy", schema, {TABLE: block}, labels, groups, parents)


def finish(dataset, work):
    return Scheduler([InlineLane(Workbench(dataset))]).finish([work])[0]
