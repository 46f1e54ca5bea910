"""From a selector's ranking to the columns that a recipe keeps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pcos_automl.components.registry import SELECTORS, Step
from pcos_automl.measures.arrays import Floats, Ints, Mask

# For each test: its name, its price, and the user's columns that need it.
Prices = tuple[tuple[str, float, tuple[str, ...]], ...]


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every column, best first, and how many of them the selector would keep at most."""

    order: Ints
    size: int

    @property
    def nbytes(self) -> int:
        return self.order.nbytes


def rank(
    selector: Step,
    X: Floats,
    y: Ints,
    levels: Sequence[int],
    sampler: Step,
    seed: int,
    among: Ints | None = None,
    **known: Any,
) -> Ranking:
    """Rank the columns, or only those `among`. `known` goes to the selector's `fit`."""
    columns = np.arange(X.shape[1])
    offered = columns if among is None else among
    if among is not None:
        X, levels = X[:, among], [levels[at] for at in among]
    fitted = (
        SELECTORS[selector.name].build(selector.params, seed).fit(X, y, levels, sampler, **known)
    )
    order = np.append(offered[fitted.order_], np.delete(columns, offered))
    return Ranking(order.astype(np.int32), getattr(fitted, "size_", len(offered)))


def price_of(features: Iterable[str], prices: Prices) -> float:
    """What a patient's tests cost: each test that a feature needs is paid for once."""
    wanted = set(features)
    return float(sum(price for _, price, columns in prices if not wanted.isdisjoint(columns)))


class Candidates:
    """A matrix's columns as the user's features, of which each may fill several columns.

    `names` gives each column's feature, and `required` the columns that are always kept.
    """

    def __init__(self, names: Sequence[str], required: Sequence[int], prices: Prices) -> None:
        numbers = {name: at for at, name in enumerate(dict.fromkeys(names))}
        self.names = list(numbers)
        self._feature = np.array([numbers[name] for name in names], dtype=int)
        self.required = self._features(np.array(required, dtype=int))
        self._prices = np.array([price for _, price, _ in prices])
        self._needs = np.zeros((len(numbers), len(prices)), dtype=bool)
        for test, (_, _, columns) in enumerate(prices):
            self._needs[[numbers[name] for name in columns if name in numbers], test] = True

    def optional(self, order: Ints) -> Ints:
        """The features that need not be kept, in the order of their best column."""
        features = self._features(order)
        return features[~np.isin(features, self.required)] if len(self.required) else features

    def kept(self, ranking: Ranking, count: int | None) -> Ints:
        """The required features and the best of the rest, at most `count`, in the table's order."""
        best = np.append(self.required, self.optional(ranking.order[: ranking.size]))
        return np.sort(best[:count])

    def mask(self, features: Ints) -> Mask:
        """The columns that these features fill."""
        wanted = np.zeros(len(self.names), dtype=bool)
        wanted[features] = True
        return np.asarray(wanted[self._feature])

    def affordable(self, ranking: Ranking, budget: float) -> Mask:
        """The columns that come with the tests bought, best feature first, within the budget."""
        bought = self._needs[self.required].sum(axis=0) > 0
        for feature in self.optional(ranking.order):
            more = bought | self._needs[feature]
            if self._prices @ more <= budget * (1 + 1e-9):
                bought = more
        return self.mask(np.flatnonzero(~(self._needs & ~bought).any(axis=1)))

    def _features(self, columns: Ints) -> Ints:
        features = self._feature[columns]
        if len(self.names) == len(self._feature):
            return features
        return features[np.sort(np.unique(features, return_index=True)[1])]
