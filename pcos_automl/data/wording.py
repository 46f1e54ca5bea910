"""The phrases that messages about data share."""

import re
from collections.abc import Iterable
from itertools import islice

LONGEST_QUOTE = 70
_REPEATABLE_FLAGS = {"drop", "keep", "categorical", "missing", "sheet", "require"}
_SWITCHES = {"allow_scale_shift", "no_header", "ids_per_site", "force"}
# Quoted text comes first, so that a flag inside a user's own words stays as it is.
_FLAG = re.compile(
    r'"[^"]*"|(?<![\w-])--([a-z][a-z-]+)(?: ("[^"]*"|point\b|comma\b|none\b|full\b|nested\b))?'
)


def quoted(text: str) -> str:
    """A user's text in quotes, cut short and safe to print on a terminal."""
    shown = text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "..."
    return '"' + "".join(letter if letter.isprintable() else " " for letter in shown) + '"'


def listed(items: Iterable[str], total: int, most: int = 10) -> str:
    """The first few of `total` items, and how many are left."""
    shown = ", ".join(islice(items, most))
    return shown if total <= most else f"{shown} and {total - most:,} more"


def named(names: Iterable[str], most: int = 10) -> str:
    """The first few names, each in quotes."""
    names = list(names)
    return listed(map(quoted, names), len(names), most)


def counted(count: int, noun: str) -> str:
    """Such as "1 row" or "2,000 rows"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def for_python(message: str) -> str:
    """The message with parameters in place of flags: `drop=["Age"]` for `--drop "Age"`."""

    def parameter(flag: re.Match[str]) -> str:
        if not flag[1]:
            return flag[0]
        name, value = flag[1].replace("-", "_"), flag[2]
        if name in _SWITCHES:
            return f"{name}=True"
        if not value:
            return f"{name}="
        value = '"' + value.strip('"') + '"'
        return f"{name}=[{value}]" if name in _REPEATABLE_FLAGS else f"{name}={value}"

    return _FLAG.sub(parameter, message)
