"""Time the reader on long and on wide tables: `python benchmarks/reading.py`."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pcos_automl.data.cohort import dataset_from_frame, read_dataset
from pcos_automl.data.demo import demo_dataset, demo_frame
from pcos_automl.data.patients import read_patients


def report(what: str, work: Callable[..., object], *arguments: object) -> None:
    start = time.process_time()
    work(*arguments)
    print(f"{what:<58}{time.process_time() - start:6.2f} s of CPU", flush=True)


def main(folder: Path) -> None:
    path = folder / "table.csv"
    demo_frame(100_000, seed=1).to_csv(path, index=False)
    schema = demo_dataset().schema
    report("100,000 x 43 CSV, pandas.read_csv", pd.read_csv, path)
    report("100,000 x 43 CSV, read_patients, 41 columns", read_patients, path, schema)
    few = replace(schema, columns=schema.columns[:10])
    report("100,000 x 43 CSV, read_patients, 10 columns", read_patients, path, few)
    report("100,000 x 43 CSV, read_dataset", read_dataset, path)

    random = np.random.default_rng(0)
    for rows, columns in ((200, 20_000), (200, 50_000), (1_000_000, 10)):
        frame = pd.DataFrame(random.normal(size=(rows, columns)).round(3)).add_prefix("x")
        labels = random.integers(0, 2, rows)
        report(f"{rows:,} x {columns:,} DataFrame", dataset_from_frame, frame, labels)
        frame.assign(outcome=labels).to_csv(path, index=False)
        report(f"{rows:,} x {columns:,} CSV, read_dataset", read_dataset, path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
