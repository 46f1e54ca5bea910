"""Frozen dataclasses to JSON and back."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np
from pydantic import ConfigDict, TypeAdapter

T = TypeVar("T")


def to_json(value: object, array: Callable[[Any], Any] = np.ndarray.tolist) -> str:
    """Write NaN and infinities as Python's json does, which `from_json` reads back."""

    def plain(item: Any) -> Any:
        if isinstance(item, np.generic):
            return item.item()
        return array(item) if isinstance(item, np.ndarray) else vars(item)

    return json.dumps(value, default=plain)


def to_plain(value: object) -> Any:
    """Dictionaries, lists and scalars only."""
    return json.loads(to_json(value))


def from_json(kind: type[T], text: str | bytes) -> T:
    return from_plain(kind, json.loads(text))


def from_plain(kind: type[T], plain: object) -> T:
    value: T = _adapter(kind).validate_python([plain])[0]  # type: ignore[arg-type]
    return value


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # Wrapped in a list, because pydantic takes no configuration for a dataclass itself.
    return TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True))
