"""The phrases that the pages share."""

import re
from collections.abc import Iterable

from pcos_automl.data.schema import Schema

# A column's name is in quotes, and may hold full stops and dashes of its own.
_QUOTED = r'"[^"]*"'
_CLAUSE = re.compile(rf"(?:{_QUOTED}|.)+?(?:[.;:](?= )|$)", re.S)
_COMMAND = re.compile(r"(?<!\S)--[a-z]|`")


def percent(share: float) -> str:
    """A risk in words. Rounding must not turn it into a certainty."""
    if share < 0.0005:
        return "<0.1%"
    return ">99.9%" if share >= 0.9995 else f"{share:.1%}"


def points(change: float) -> str:
    """A change of risk in percentage points."""
    return f"{100 * change:+z.1f}"


def joined(items: Iterable[str], last: str = "and") -> str:
    """Such as "a, b and c"."""
    *first, final = items
    return f"{', '.join(first)} {last} {final}" if first else final


def outcome(schema: Schema) -> str:
    """Such as "PCOS is yes"."""
    return f"{schema.target.name} is {joined(schema.target.positive, 'or')}"


def without_advice(message: str) -> str:
    """A message for the terminal, less each clause that names a command or an option.

    Studies and models store their messages whole, and the reader of a report has no terminal.
    """
    clauses, text = _CLAUSE.findall(message), ""
    for at, clause in enumerate(clauses):
        # The first clause is the finding itself, whatever else it holds.
        is_advice = at > 0 and _COMMAND.search(re.sub(_QUOTED, "", clause))
        text = text.rstrip(".;:") + "." if is_advice else text + clause
    return text


def in_a_sentence(title: str) -> str:
    """A measure's title, with a capital only if it is an abbreviation or a name."""
    return title if title.isupper() or title.startswith("Brier") else title.lower()
