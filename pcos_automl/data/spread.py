"""Where a measurement lay in training, and so which numbers are no measurement of it."""

import re
from dataclasses import dataclass

from pcos_automl.data.spelling import words

# What clinics type for "not measured". Zero has a rule of its own.
USUAL_CODES = (
    *(-9999.0, -999.0, -99.0, -9.0, -1.0),
    *(88.0, 99.0, 99.9, 777.0, 888.0, 998.0, 999.0, 999.9, 9999.0, 99999.0),
)
# A wild value is beyond the training range by this many widths of the usual range, and by a factor.
_WILD_WIDTHS = 3
_SMALLEST_FACTOR, _LARGEST_FACTOR = 3, 10
# A decimal point that slips takes a usual value this far below the smallest.
_SLIPPED_POINT = 8
# A living patient has some of each of these, unless the name is of a dose, a change or a duration.
_NEVER_ZERO = re.compile(
    r"\b(glucose|insulin|pressure|[sd]?bp|systolic|diastolic|bmi|weight|height|waist|pulse"
    r"|skin ?(fold|thickness)|chol(esterol)?|ha?emoglobin|creatinine|albumin)\b"
)
_MAY_BE_ZERO = re.compile(
    r"\b(pack\w*|smok\w*|cig\w*|alcohol|drinks?|dos(e|age)|units|duration|urine|gain|loss|change|score)\b"
)


@dataclass(frozen=True)
class Spread:
    """Where a measurement lay in training. `low` and `high` are its 5th and 95th percentiles."""

    minimum: float
    low: float
    median: float
    high: float
    maximum: float

    @property
    def plausible(self) -> tuple[float, float]:
        """The closed range outside which a number is wild."""
        return self.floor(self.minimum), self.ceiling(self.maximum)

    def ceiling(self, largest: float) -> float:
        """How far above `largest` a true value may lie. The more skewed a column, the further."""
        skew = self.high / self.median if self.median > 0 else _LARGEST_FACTOR
        factor = min(max(skew * skew, _SMALLEST_FACTOR), _LARGEST_FACTOR)
        return max(largest + self.reach, largest * factor)

    def floor(self, smallest: float) -> float:
        """How far below `smallest` a true value may lie."""
        if smallest < 0:
            return min(smallest - self.reach, smallest * _LARGEST_FACTOR)
        if not self.low > self.median / 2 > 0:
            return 0.0
        factor = max((self.median / self.low) ** 4, _SMALLEST_FACTOR)
        return min(smallest / factor, max(smallest - self.reach, smallest / _SLIPPED_POINT))

    @property
    def reach(self) -> float:
        """How far beyond the range a value is not yet wild, whatever its size."""
        return _WILD_WIDTHS * (self.high - self.low or self.maximum - self.minimum)

    def stands_apart(self, code: float) -> bool:
        """Whether a usual code is further from the training range than that range is wide."""
        width = self.maximum - self.minimum
        if code > 0:
            return code > max(self.maximum + width, 1.5 * self.maximum)
        return self.minimum >= 0 or code < min(self.minimum - width, 3 * self.minimum)

    def excludes_zero(self, name: str) -> bool:
        """Whether a 0 in the column of this name can only mean that it was not measured."""
        if self.minimum <= 0 or _MAY_BE_ZERO.search(" ".join(words(name))):
            return False
        return is_never_zero(name) or (
            self.low > self.median / 2 and self.minimum > self.median / 5
        )


def is_never_zero(name: str) -> bool:
    """Whether a column is named as something that every living patient has some of."""
    spelled = " ".join(words(name))
    return bool(_NEVER_ZERO.search(spelled)) and not _MAY_BE_ZERO.search(spelled)
