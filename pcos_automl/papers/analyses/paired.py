"""Paired t-tests between the headline experiment's models, over ten folds."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import combinations, product

import numpy as np
from scipy import stats

from pcos_automl.measures.arrays import Floats
from pcos_automl.papers.definition import model_title
from pcos_automl.papers.protocol import PROTOCOLS, TENTHS
from pcos_automl.papers.scores import ACCURACY
from pcos_automl.papers.tables import Findings, PaperRow, PaperTable
from pcos_automl.papers.tabular import TabularDesign
from pcos_automl.papers.workers import Workers


def paired_p(differences: Floats, *, corrected: bool) -> float:
    """The two-sided p-value of the differences between two models, one for each of K folds.

    The folds' training rows overlap, so the plain test finds differences that are not there. The
    correction adds 1 / (K - 1) to the variance's factor of 1 / K (Nadeau and Bengio 2003).
    """
    folds, mean = len(differences), differences.mean()
    overlap = 1 / (folds - 1) if corrected else 0.0
    variance = differences.var(ddof=1) * (1 / folds + overlap)
    if variance == 0:
        return 1.0 if mean == 0 else 0.0
    return float(2 * stats.t.sf(abs(mean) / np.sqrt(variance), folds - 1))


_STATISTICS: dict[str, Callable[[Floats], float]] = {
    "corrected p": partial(paired_p, corrected=True),
    "p": partial(paired_p, corrected=False),
    "difference in accuracy": lambda differences: float(differences.mean()),
}


def paired_tests(design: TabularDesign, workers: Workers) -> Findings:
    method, entries = design.methods[design.paper.leading], design.grid[design.paper.leading]
    models, seeds = list(entries), range(design.seeds.others)
    splits = list(product(PROTOCOLS, seeds, range(TENTHS)))
    results = workers.gather([method.score(models, p, [fold], seed) for p, seed, fold in splits])
    folds: dict[tuple[str, int], list[list[float]]] = defaultdict(list)
    for (protocol, seed, _), scored in zip(splits, results, strict=True):
        if scored:
            folds[protocol, seed].append([scored[model].measure(ACCURACY) for model in models])
    complete = {key: np.array(scores) for key, scores in folds.items() if len(scores) == TENTHS}
    rows = []
    for (metric, statistic), (a, b) in product(
        _STATISTICS.items(), combinations(range(len(models)), 2)
    ):
        leaky, safe = (
            tuple(statistic(s[:, a] - s[:, b]) for (own, _), s in complete.items() if own == key)
            for key in PROTOCOLS
        )
        labels = {"model": model_title(models[a]), "against": model_title(models[b])}
        rows.append(PaperRow(labels, None, leaky, safe, metric))
    title = f"Paired t-tests over ten folds, {method.selection.describe()}"
    note = "The corrected test allows for the folds' overlapping training rows."
    return Findings([PaperTable("t-tests", title, rows, note)])
