"""What a user can say about a table where the table itself does not."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DataOptions:
    """The data options of the command line, a field for each.

    `missing` holds "COLUMN=VALUE". `verbatim` has no flag: it keeps codes and wild values as
    numbers, as the papers that are replicated did.
    """

    target: str | None = None
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    group: str | None = None
    group_pattern: str | None = None
    site: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    sheet: tuple[str, ...] = ()
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    ids_per_site: bool = False
    no_header: bool = False
    verbatim: bool = False


NO_OPTIONS = DataOptions()
