"""Performance within the groups that a column defines."""

from collections.abc import Iterator, Sequence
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
from pcos_automl.data.schema import Schema
from pcos_automl.data.wording import quoted
from pcos_automl.errors import OptionError
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.intervals import Interval, bootstrap, performance, refit_widening
from pcos_automl.measures.outcome.metrics import METRICS, Predictions

SHOWN = ("roc_auc", "calibration_intercept", "sensitivity", "specificity", "ppv", "npv")
FEWEST_PATIENTS = 10
_MOST_GROUPS = 20
# A measurement with more values than this is cut into thirds.
_MOST_VALUES = 6


@dataclass(frozen=True)
class Subgroup:
    """`positives` and `metrics` are None for so few patients that they would point at one."""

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
    """Each subgroup's performance. Categories with too few patients are pooled."""

    def patients(rows: Mask) -> int:
        return len(np.unique(groups[rows]))

    def measured(name: str, rows: Mask) -> Subgroup:
        if patients(rows) < FEWEST_PATIENTS:
            return Subgroup(name, int(rows.sum()))
        own = predictions.take(rows)
        draws = bootstrap(own, groups[rows], SHOWN)
        widening = refit_widening(len(np.unique(own.folds)))
        metrics = performance(own, groups[rows], widening=widening, draws=draws)
        return Subgroup(name, int(rows.sum()), int(own.labels.sum()), metrics)

    names, codes = _levels(by)
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    largest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_GROUPS])
    kept = [at for at in largest if patients(codes == at) >= FEWEST_PATIENTS]
    parts = [(names[at], codes == at) for at in kept]
    parts += [("Smaller groups", (codes >= 0) & ~np.isin(codes, kept)), ("Missing", codes < 0)]
    return [measured(name, rows) for name, rows in parts if rows.any()]


def _levels(by: Typed) -> tuple[Sequence[str], Ints]:
    """The groups' names, and each row's group; -1 where its cell is empty."""
    known = ~np.isnan(by.values)
    values, names = by.values[known], list(by.column.labels)
    codes = np.full(len(known), -1)
    if names:
        codes[known] = values
    elif len(distinct := np.unique(values)) <= _MOST_VALUES:
        names, codes[known] = [f"{value:g}" for value in distinct], distinct.searchsorted(values)
    else:
        cuts = np.unique(np.quantile(values, [1 / 3, 2 / 3], method="lower").clip(max=distinct[-2]))
        names, codes[known] = list(_ranges(cuts)), cuts.searchsorted(values)
    return names, codes


def _ranges(cuts: Floats) -> Iterator[str]:
    yield f"up to {cuts[0]:g}"
    yield from (f"above {low:g}, up to {high:g}" for low, high in pairwise(cuts))
    yield f"above {cuts[-1]:g}"


def subgroup_table(name: str, found: Sequence[Subgroup]) -> tuple[list[str], list[list[object]]]:
    """Headers and rows, for the terminal and the report."""
    too_few = ["-", f"under {FEWEST_PATIENTS} patients", *["-"] * (len(SHOWN) - 1)]
    rows: list[list[object]] = [
        [group.name, group.rows]
        + ([group.positives, *map(group.metrics.get, SHOWN)] if group.metrics else [*too_few])
        for group in found
    ]
    return [name, "Rows", "Positive", *(METRICS[metric].title for metric in SHOWN)], rows
