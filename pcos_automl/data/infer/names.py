"""Find a column by a name that may be spelled another way."""

import difflib
from collections import defaultdict
from collections.abc import Callable, Sequence

from pcos_automl.data.infer.known import known_name
from pcos_automl.data.spelling import compact, fold
from pcos_automl.data.wording import named, quoted
from pcos_automl.errors import DataError

_STRICT_TO_LOOSE: tuple[Callable[[str], str | None], ...] = (str, fold, compact, known_name)


class Header:
    """A table's column names, indexed for look-up."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._indexes: dict[object, dict[str | None, list[int]]] = {}

    def _index(self, form: Callable[[str], str | None]) -> dict[str | None, list[int]]:
        if form not in self._indexes:
            self._indexes[form] = defaultdict(list)
            for position, name in enumerate(self.names):
                self._indexes[form][form(name)].append(position)
        return self._indexes[form]

    def find(self, name: str) -> int | None:
        """The position of the column that is spelled most like `name`, if there is one."""
        for form in _STRICT_TO_LOOSE:
            if (key := form(name)) and (positions := self._index(form).get(key)):
                self._require_one(positions)
                return positions[0]
        return None

    def has(self, name: str) -> bool:
        """Whether any column is spelled like `name`."""
        return any((key := form(name)) and key in self._index(form) for form in _STRICT_TO_LOOSE)

    def repeats(self) -> list[list[int]]:
        """The positions of each set of columns that share a name."""
        return [positions for positions in self._index(fold).values() if len(positions) > 1]

    def require(self, name: str, option: str) -> int:
        """The position of the column that an option names."""
        position = self.find(name)
        if position is None:
            folded = {fold(own): own for own in self.names}
            close = [folded[key] for key in difflib.get_close_matches(fold(name), folded)]
            hint = (
                f"Did you mean {named(close)}?"
                if close
                else f"The columns are {named(self.names, 50)}."
            )
            raise DataError(f"{option} names {quoted(name)}, and there is no such column. {hint}")
        return position

    def require_distinct(self) -> None:
        """Refuse a header that names a column twice."""
        for positions in self.repeats():
            self._require_one(positions)

    def _require_one(self, positions: list[int]) -> None:
        if len(positions) > 1:
            raise DataError(
                f"Duplicate headers: {named(self.names[position] for position in positions)} "
                "name the same thing. Rename or delete all but one of these columns."
            )
