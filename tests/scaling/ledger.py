"""Preloaded into Dask workers: notes in `ledger.txt` what each is sent and what it computes."""

import os
from pathlib import Path

from pcos_automl.pipeline import tasks

LEDGER = "ledger.txt"


def _note(*words):
    with Path(LEDGER).open("a") as file:
        print(os.getpid(), *words, file=file)


def dask_setup(worker):
    rank, bench = tasks.Rank.run, tasks.Workbench

    def noted_rank(task, *arguments):
        _note("rank", task.rows.hex(), task.selector.name, task.seed)
        return rank(task, *arguments)

    def noted_bench(dataset):
        _note("data")
        return bench(dataset)

    tasks.Rank.run, tasks.Workbench = noted_rank, noted_bench
