"""The files of statistical packages, and Parquet: tables that describe their own columns."""

import io
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pcos_automl.data.infer.labels import NO_NUMBER, is_missing, label_key
from pcos_automl.data.read.cells import number_text
from pcos_automl.data.read.frames import with_index_as_columns
from pcos_automl.data.read.limits import require_within_limits
from pcos_automl.data.read.table import Table, frame_table
from pcos_automl.data.read.variable import Variable
from pcos_automl.data.spelling import tidy
from pcos_automl.data.wording import named
from pcos_automl.errors import DataError

# With fewer of its cells labelled, a column is a scale that has words for some of its points.
_LABELLED_SHARE = 0.95


def read_statistical(reader: str, content: bytes, encoding: str | None) -> Table:
    """An SPSS, Stata or SAS file, by the function of pyreadstat that is named."""
    import pyreadstat

    read = getattr(pyreadstat, reader)
    facts = read(io.BytesIO(content), metadataonly=True, **_settings(reader, encoding))[1]
    require_within_limits(rows=facts.number_rows or 0, columns=facts.number_columns)
    frame, facts = read(io.BytesIO(content), **_settings(reader, encoding))
    variables = {}
    for name in frame.columns:
        labels = facts.variable_value_labels.get(name, {})
        missing = _missing_values(frame[name], facts.missing_ranges.get(name, []), labels)
        if missing or labels:
            frame[name], labels = _with_labels(frame[name].mask(frame[name].isin(missing)), labels)
        label = tidy(facts.column_names_to_labels.get(name) or "")
        ordinal = facts.variable_measure.get(name) == "ordinal"
        variables[tidy(name)] = Variable(
            label="" if label == name else label,
            codes={text: float(code) for code, text in labels.items() if not isinstance(code, str)},
            order=tuple(labels.values()) if ordinal else (),
            missing_codes=tuple(v if isinstance(v, str) else number_text(v) for v in missing),
        )
    return replace(_file_table(frame), variables=variables)


def _settings(reader: str, encoding: str | None) -> dict[str, Any]:
    # SPSS's missing codes are wanted as they are, so that they can travel with the model.
    settings: dict[str, Any] = {"user_missing": True} if reader == "read_sav" else {}
    return settings if reader == "read_por" else settings | {"encoding": encoding}


def _missing_values(
    cells: "pd.Series[Any]", ranges: Sequence[Mapping[str, Any]], labels: Mapping[Any, str]
) -> list[Any]:
    """The values that are declared missing, or are labelled with words such as "not done"."""
    missing = {ends["lo"] for ends in ranges if ends["lo"] == ends["hi"]}
    for ends in ranges:
        missing.update(cells[cells.between(ends["lo"], ends["hi"])])
    for code, text in labels.items():
        key = label_key(text)
        if key and (is_missing(key) or key in NO_NUMBER - {"none", "-"}):
            missing.add(code)
    return sorted(missing, key=str)


def _with_labels(
    cells: "pd.Series[Any]", labels: Mapping[Any, str]
) -> tuple["pd.Series[Any]", dict[Any, str]]:
    """The cells with labels in place of codes, and those labels in the order of their codes."""
    present = cells.dropna()
    if not labels or present.isin(list(labels)).mean() < _LABELLED_SHARE:
        return cells, {}
    used = {code: tidy(labels[code]) for code in sorted(set(present)) if code in labels}
    return cells.map(lambda code: used.get(code, code)), used


def read_r(content: bytes, chosen: Sequence[str], encoding: str | None) -> Table:
    """A data frame that R saved alone (.rds) or in a workspace (.RData)."""
    import rdata

    constructors = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": lambda days, _: pd.to_datetime(days, unit="D"),
        "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s"),
        "haven_labelled": _haven_labelled,
    }
    # rdata warns of each class, such as a tibble's, that it reads as its plain parent.
    with warnings.catch_warnings(action="ignore"):
        saved = rdata.conversion.convert(
            rdata.parser.parse_data(content), constructors, default_encoding=encoding or "utf-8"
        )
    objects = saved if isinstance(saved, dict) else {"": saved}
    frames = {str(name): own for name, own in objects.items() if isinstance(own, pd.DataFrame)}
    if not frames:
        raise DataError("The R file holds no data frame. Save one, made with as.data.frame.")
    names = list(chosen or frames)
    if len(names) > 1 or names[0] not in frames:
        raise DataError(f"The R file holds the data frames {named(frames)}. Name one with --sheet.")
    return _file_table(with_index_as_columns(frames[names[0]]))


def _haven_labelled(values: Any, attributes: Mapping[str, Any]) -> Any:
    """A column that R's haven package read from SPSS or Stata."""
    cells = pd.Series(values)
    cells = cells.mask(cells.isin(attributes.get("na_values", [])))
    if "labels" not in attributes:
        return cells.array
    codes = attributes["labels"].to_series()
    labels = dict(zip(codes, map(str, codes.index), strict=True))
    cells = cells.mask(cells.isin(_missing_values(cells, [], labels)))
    return _with_labels(cells, labels)[0].array


def read_arff(text: str) -> Table:
    """Weka's format."""
    from scipy.io import arff

    records, facts = arff.loadarff(io.StringIO(text))
    columns = {
        name: pd.Categorical(np.char.decode(records[name])) if kind == "nominal" else records[name]
        for name, kind in zip(facts.names(), facts.types(), strict=True)
    }
    return _file_table(pd.DataFrame(columns))


def read_parquet(content: bytes) -> Table:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(pa.BufferReader(content)) as file:
        facts = file.metadata
        size = sum(facts.row_group(at).total_byte_size for at in range(facts.num_row_groups))
        require_within_limits(rows=facts.num_rows, columns=facts.num_columns, size=size)
        # Without pandas' metadata an index, which often holds the patient, is a column too.
        return _file_table(file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True))


def _file_table(frame: pd.DataFrame) -> Table:
    table = frame_table(frame.rename(columns=lambda name: tidy(str(name))))
    return replace(table, rows=table.rows + 1)
