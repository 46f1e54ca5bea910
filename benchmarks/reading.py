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


def typed_frame(random: np.random.Generator, rows: int) -> pd.DataFrame:
    """Pressures, limits, ranges and ticked answers."""
    symptoms = np.array(["Acne", "Cramps", "Fatigue", "Hair loss", "Low mood"])
    pressures = random.normal([125, 78], [12, 7], (rows, 2)).round()
    levels, days = random.lognormal(0, 1, rows), random.integers(22, 45, rows)
    return pd.DataFrame(
        {
            "pressure": [f"{high:g}/{low:g}" for high, low in pressures],
            "hormone": [f"{level:.2f}" if level > 0.5 else "<0.5" for level in levels],
            "cycle": [f"{day}-{day + 4}" if day % 3 else str(day) for day in days],
            "symptoms": [", ".join(symptoms[ticks]) for ticks in random.random((rows, 5)) < 0.3],
            "outcome": random.integers(0, 2, rows),
        }
    )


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
    typed_frame(random, 100_000).to_csv(path, index=False)
    report("100,000 x 5 CSV of typed cells, read_dataset", read_dataset, path)
    for rows, columns in ((200, 20_000), (200, 50_000), (1_000_000, 10)):
        frame = pd.DataFrame(random.normal(size=(rows, columns)).round(3)).add_prefix("x")
        labels = random.integers(0, 2, rows)
        report(f"{rows:,} x {columns:,} DataFrame", dataset_from_frame, frame, labels)
        frame.assign(outcome=labels).to_csv(path, index=False)
        report(f"{rows:,} x {columns:,} CSV, read_dataset", read_dataset, path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
