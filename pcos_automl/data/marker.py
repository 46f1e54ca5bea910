"""The existing score or marker that `--baseline` names."""

from pcos_automl.data.infer.kinds import Typed, infer_kind
from pcos_automl.data.infer.known import known_facts
from pcos_automl.data.infer.parsing import missing_codes, parse
from pcos_automl.data.infer.readings import is_yes_no
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.table import Table
from pcos_automl.data.schema import Column
from pcos_automl.data.wording import quoted
from pcos_automl.errors import DataError


def read_marker(table: Table, name: str, options: DataOptions, outcome: str) -> Typed:
    """The column as numbers in its own units; yes and no, or graded answers, as their places."""
    at = table.header.require(name, "--baseline")
    if at == table.header.find(outcome):
        raise DataError(f"--baseline names the outcome, {quoted(outcome)}. Name a score or a test.")
    codes = missing_codes(table, options).get(at, ())
    parsed = parse(table, at, codes)
    declared = at in map(table.header.find, options.categorical)
    coded = declared or known_facts(table.names[at]).get("category", False)
    typed, _ = infer_kind(table, at, parsed, missing_codes=codes, categorical=coded)
    if isinstance(typed, Typed) and (not typed.column.levels or is_yes_no(typed.column)):
        return typed
    # A score with only two values.
    if isinstance(typed, Typed) and not coded and not parsed.strays.any():
        return Typed(Column(table.names[at], missing_codes=codes), parsed.numbers)
    held = typed if isinstance(typed, str) else "categories without an order"
    raise DataError(
        f"--baseline names {quoted(table.names[at])}, which cannot rank patients ({held}). Give a "
        "column of numbers, or of yes and no."
    )
