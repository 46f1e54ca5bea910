"""What a file says about a column, beside its name and its cells."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Variable:
    """A column's description.

    Attributes
    ----------
    unit
        From a row of units under the header.
    codes
        For cells that hold value labels: the number that the file stores for each label.
    order
        The labels of an ordered factor, lowest first.
    nominal
        Whether the file declares the values to be categories.
    missing_codes
        The values that the file declares missing. Their cells are empty already.
    bookkeeping
        Whether a survey tool added the column for its own use.
    repeated
        Whether a later column had the same header.
    """

    label: str = ""
    unit: str = ""
    codes: dict[str, float] = field(default_factory=dict)
    order: tuple[str, ...] = ()
    nominal: bool = False
    missing_codes: tuple[str, ...] = ()
    bookkeeping: bool = False
    repeated: bool = False


UNDESCRIBED = Variable()
