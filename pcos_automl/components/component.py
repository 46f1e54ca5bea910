"""What the registry says of a component."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pcos_automl.components.costs import Cost
from pcos_automl.errors import import_library


@dataclass(frozen=True)
class Component:
    """A registry entry.

    Attributes
    ----------
    title
        Its name in prose.
    path
        "module:callable", or None for the entry that does nothing. A leading dot means this
        package.
    fixed
        Settings that apply unless the space gives others.
    max_rows
        A learner is fitted on a stratified subsample of at most this many rows.
    linear
        The learner's decision function is its score, and stands in for a probability.
    members
        The selectors whose rankings an ensemble selector merges.
    follows_reference
        Its `fit` can take the reference model's risks.
    additive
        The learner's score is a sum of one term for each column.
    share
        The learner's weight in a `blend`, before the rows have their say.
    stores
        The types that its fitted form holds, beyond those that skops trusts.
    keeps_rows
        Its fitted form holds training rows.
    extra
        The extra that installs its library.
    """

    title: str
    path: str | None = None
    fixed: Mapping[str, Any] = field(default_factory=dict)
    cost: Cost = field(default=lambda rows, columns, params: 0.0)
    max_rows: int | None = None
    linear: bool = False
    members: tuple[str, ...] = ()
    follows_reference: bool = False
    additive: bool = False
    share: float = 1.0
    stores: tuple[str, ...] = ()
    keeps_rows: bool = False
    extra: str | None = None

    def build(self, params: Mapping[str, Any], seed: int | None) -> Any:
        """A new, unfitted instance."""
        if self.path is None:
            return None
        module, name = self.path.split(":")
        make = getattr(import_library(__package__ + module if module[0] == "." else module), name)
        settings = {**self.fixed, **params}
        if "random_state" in settings or "random_state" in inspect.signature(make).parameters:
            settings["random_state"] = seed
        return make(**settings)

    def seconds(self, rows: int, columns: int, params: Mapping[str, Any]) -> float:
        """The predicted cost of one fit."""
        return self.cost(min(rows, self.max_rows or rows), columns, {**self.fixed, **params})
