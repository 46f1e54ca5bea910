"""Performance within the groups that a column defines."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pcos_automl.data.audit.identifiers import identifier_role
from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.data.infer.kinds import Typed, infer_kind
from pcos_automl.data.infer.known import known_facts
from pcos_automl.data.infer.names import Header
from pcos_automl.data.infer.parsing import parse
from pcos_automl.data.read.table import Table
from pcos_automl.data.schema import Column, Schema
from pcos_automl.data.wording import quoted
from pcos_automl.errors import OptionError
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.intervals import Interval, bootstrap, performance, refit_widening
from pcos_automl.measures.outcome.metrics import METRICS, Predictions
from pcos_automl.report.document import Cell, Row, Tabulation
from pcos_automl.report.pooling import FEWEST_SHOWN, pooled

SHOWN = ("roc_auc", "calibration_intercept", "sensitivity", "specificity", "ppv", "npv")
_MOST_GROUPS = 20
# A measurement with more values than this is cut into thirds.
_MOST_VALUES = 6


@dataclass(frozen=True)
class Subgroup:
    """`positives` and `metrics` are None if the whole cohort is too small to show them."""

    name: str
    rows: int
    positives: int | None = None
    metrics: dict[str, Interval] | None = None


def dataset_column(dataset: Dataset, name: str) -> Typed:
    """The column of a study's data that --subgroup names, whether it is a feature or not."""
    blocks = filter(None, [dataset.blocks[TABLE], dataset.context])
    held = {
        column.name: Typed(column, values[: len(dataset.labels)])
        for block in blocks
        for column, values in zip(block.columns, block.values.T, strict=True)
    }
    reasons = {column.name: column.reason for column in dataset.dropped}
    reasons[dataset.schema.target.name] = "the outcome"
    names = list(held | reasons)
    name = names[Header(names).require(name, "--subgroup")]
    if name not in held:
        raise _refusal(name, reasons[name])
    return held[name]


def table_column(table: Table, schema: Schema, name: str) -> Typed:
    """The column of a file that --subgroup names, whether the model reads it or not."""
    at = table.header.require(name, "--subgroup")
    name, used = table.names[at], {table.header.find(c.name): c for c in schema.record}
    codes = used[at].missing_codes if at in used else ()
    parsed = parse(table, at, codes)
    if at not in used and identifier_role(name, parsed):
        raise _refusal(name, "identifier")
    coded = known_facts(name).get("category", False) or (at in used and used[at].levels > 2)
    typed, _ = infer_kind(table, at, parsed, missing_codes=codes, categorical=coded)
    if not isinstance(typed, Typed):
        raise _refusal(name, typed)
    return typed


def _refusal(name: str, reason: str) -> OptionError:
    return OptionError(
        f"{quoted(name)} cannot define subgroups ({reason}). Give --subgroup a column of "
        "categories or measurements."
    )


def subgroups(by: Typed, predictions: Predictions, groups: Ints) -> list[Subgroup]:
    """Each subgroup's performance, on the rows that got a risk. Small groups are pooled."""
    given = ~predictions.withheld
    predictions, groups = predictions.take(given), groups[given]

    def measured(name: str, rows: Mask) -> Subgroup:
        if len(np.unique(groups[rows])) < FEWEST_SHOWN:
            return Subgroup(name, int(rows.sum()))
        own = predictions.take(rows)
        draws = bootstrap(own, groups[rows], SHOWN)
        widening = refit_widening(len(np.unique(own.folds)))
        metrics = performance(own, groups[rows], widening=widening, draws=draws)
        return Subgroup(name, int(rows.sum()), int(own.labels.sum()), metrics)

    names, codes = _levels(by.column, by.values[given])
    return [
        measured(*part) for part in pooled(names, codes, groups, _MOST_GROUPS, "smaller groups")
    ]


def _levels(column: Column, cells: Floats) -> tuple[Sequence[str], Ints]:
    """The groups' names, and each row's group. The last is that of the empty cells."""
    known = ~np.isnan(cells)
    values, codes = cells[known], np.zeros(len(known), dtype=int)
    distinct = np.unique(values)
    if column.allowed or len(distinct) <= _MOST_VALUES:
        names, codes[known] = [*map(column.show, distinct)], distinct.searchsorted(values)
    else:
        cuts = np.unique(np.quantile(values, [1 / 3, 2 / 3], method="lower").clip(max=distinct[-2]))
        names, codes[known] = list(_ranges(cuts)), cuts.searchsorted(values)
    codes[~known] = len(names)
    return [*names, "Missing"], codes


def _ranges(cuts: Floats) -> Iterator[str]:
    yield f"up to {cuts[0]:g}"
    yield from (f"above {low:g}, up to {high:g}" for low, high in pairwise(cuts))
    yield f"above {cuts[-1]:g}"


def subgroup_table(name: str, found: Sequence[Subgroup]) -> tuple[list[str], list[list[Cell]]]:
    """Headers and rows, for the terminal and the report."""
    rows: list[list[Cell]] = []
    for group in found:
        figures: list[Cell] = ["-"] * (1 + len(SHOWN))
        if group.metrics:
            figures = [group.positives, *map(group.metrics.get, SHOWN)]
        rows.append([group.name, group.rows, *figures])
    return [name, "Rows", "Positive", *(METRICS[metric].title for metric in SHOWN)], rows


def subgroup_tabulations(by: Mapping[str, Sequence[Subgroup]]) -> Iterator[Tabulation]:
    note = (
        "Brackets hold 95% intervals. A calibration intercept above 0 means that the risks are "
        "too low in that group. Small groups differ by chance, so read the intervals first. "
        f"Groups of fewer than {FEWEST_SHOWN} are pooled with others."
    )
    for number, (name, found) in enumerate(by.items(), 1):
        headers, rows = subgroup_table(name, found)
        title = f"Performance by {name}"
        yield Tabulation(f"subgroups_{number}", title, headers, [*map(Row, rows)], note)
