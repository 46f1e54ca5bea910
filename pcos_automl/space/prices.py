"""A price file: which test gives each column, and what the test costs."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.data.infer.names import Header
from pcos_automl.data.infer.parsing import parse
from pcos_automl.data.read.files import read_table
from pcos_automl.data.read.table import Table, frame_table
from pcos_automl.data.spelling import fold
from pcos_automl.data.wording import named, quoted
from pcos_automl.errors import DataError
from pcos_automl.pipeline.selection import Prices

_HEADERS = ("test", "price", "column")


def read_prices(source: str | Path | pd.DataFrame, dataset: Dataset) -> Prices:
    """Each test's name, its price and the features that need it, from a file or a DataFrame.

    A derived column needs the tests of its sources too. One row prices a scan's features.
    """
    in_memory = isinstance(source, pd.DataFrame)
    table = (
        frame_table(source)
        if isinstance(source, pd.DataFrame)
        else read_table(source, wanted=_HEADERS)
    )
    label = "The table of prices" if in_memory else f"The price file {Path(str(source)).name}"
    prices, test_of = _rows(table, _known_columns(dataset), label)
    features: dict[str, list[str]] = defaultdict(list)
    unpriced = []
    for feature, (own, *sources) in _needs(dataset).items():
        if own not in test_of and not (sources and all(name in test_of for name in sources)):
            unpriced.append(own)
        for test in dict.fromkeys(test_of[name] for name in (own, *sources) if name in test_of):
            features[test].append(feature)
    if unpriced:
        raise DataError(
            f"{label} gives no price for {named(dict.fromkeys(unpriced))}. Add a row for each, "
            "with a price of 0 if it is free, or leave the column out with --drop."
        )
    return tuple((test, prices[test], tuple(features[test])) for test in sorted(features))


def _known_columns(dataset: Dataset) -> Header:
    schema = dataset.schema
    names = [name for needs in _needs(dataset).values() for name in needs]
    names += [*(gone.name for gone in dataset.dropped), *schema.identifiers, schema.target.name]
    return Header(list(dict.fromkeys(names)))


def _needs(dataset: Dataset) -> dict[str, tuple[str, ...]]:
    """For each feature: the column that it is read from, then any that it is derived from."""
    needs = {c.feature: (c.feature, *c.sources) for c in dataset.blocks[TABLE].columns}
    if imaging := dataset.schema.imaging:
        for backbone in dataset.backbones:
            needs |= dict.fromkeys(dataset.blocks[backbone].names, (imaging.column,))
    return needs


def _rows(table: Table, known: Header, label: str) -> tuple[dict[str, float], dict[str, str]]:
    """Each test's price, and each column's test."""
    if absent := [name for name in _HEADERS if not table.header.has(name)]:
        raise DataError(f"{label} has no column {named(absent)}. It needs test, price and column.")
    at = [table.header.require(name, label) for name in _HEADERS]
    tests, columns = table.text(table.names[at[0]]), table.text(table.names[at[2]])
    spellings: dict[str, str] = {}
    prices: dict[str, float] = {}
    test_of: dict[str, str] = {}
    amounts = parse(table, at[1]).numbers.tolist()
    for row, (test, price, column) in enumerate(zip(tests, amounts, columns, strict=True)):
        if not test.strip() or not column.strip():
            raise DataError(f"{label} lacks a test or a column at {table.place(row)}. Fill it in.")
        name = known.names[known.require(column, label)]
        test = spellings.setdefault(fold(test), test.strip())
        if name in test_of:
            raise DataError(f"{label} has {quoted(name)} twice. Give each column one row.")
        if not 0 <= price < np.inf:
            raise DataError(f"{label} gives no price for {quoted(name)}. Give a number from 0.")
        if prices.setdefault(test, price) != price:
            raise DataError(
                f"{label} gives the test {quoted(test)} two prices, {prices[test]:g} and "
                f"{price:g} (for {quoted(name)}). Repeat the whole price in each of its rows."
            )
        test_of[name] = test
    return prices, test_of
