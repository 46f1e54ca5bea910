"""How a file is read, and what the audit finds in it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from pcos_automl.api.dataset import load_dataset
from pcos_automl.data.dataset import Dataset
from pcos_automl.data.options import NO_OPTIONS, DataOptions


def inspect_data(
    data: str | Path | None = None, options: DataOptions = NO_OPTIONS
) -> dict[str, Any]:
    """The document that `pcos-automl inspect --json` prints. No `data` means the demo cohort."""
    return inspection(load_dataset(None if data is None else Path(data), options, embed=False))


def inspection(dataset: Dataset) -> dict[str, Any]:
    """A dataset's outcome, groups, columns and findings."""
    block, target = dataset.features(), dataset.schema.target
    missing = np.isnan(block.values[: len(dataset.labels)]).sum(axis=0).tolist()
    return {
        "rows": len(dataset.labels),
        "target": target.name,
        "positive": target.positive,
        "negative": target.negative,
        "positives": int(dataset.labels.sum()),
        "groups": int(dataset.groups.max()) + 1,
        "identified": dataset.identified,
        "site": dataset.site,
        "synthetic": dataset.synthetic,
        "features": [
            {
                "name": column.name,
                "label": column.label,
                "kind": column.kind,
                "missing": count,
                "unit": column.measured_in,
                "categories": column.labels,
                "allowed": [level.shown for level in column.allowed],
                "range": column.spread and (column.spread.minimum, column.spread.maximum),
            }
            for column, count in zip(block.columns, missing, strict=True)
        ],
        "dropped": [asdict(column) for column in dataset.dropped],
        "findings": [asdict(finding) for finding in dataset.findings],
    }
