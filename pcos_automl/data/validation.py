"""What a user can ask a study to be checked against."""

from dataclasses import dataclass
from numbers import Real

from pcos_automl.errors import OptionError


@dataclass(frozen=True)
class ValidationOptions:
    """The options `--hold-out`, `--date` and `--baseline`."""

    hold_out: float | None = None
    date: str | None = None
    baseline: str | None = None

    def __post_init__(self) -> None:
        share = self.hold_out
        if share is not None and not (isinstance(share, Real) and 0 < share < 1):
            raise OptionError(
                f"--hold-out is a share between 0 and 1, such as 0.25, not {share!r}."
            )


NO_VALIDATION = ValidationOptions()
