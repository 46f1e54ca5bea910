"""Tasks that harm the worker which runs them. Workers import this module."""

import os
import signal
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pcos_automl.engine.scheduler import TaskError


def die():
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


class _LastWords:
    """Kills the worker while its answer is being written."""

    def __reduce__(self):
        die()


HARMS = {
    "none": lambda: None,
    "crash": die,
    "crash_in_answer": lambda: [np.zeros(10**6), _LastWords()],
    "hang": lambda: threading.Event().wait(),
    "memory": lambda: np.ones(2**55),
    "chatter": lambda: print("a library's chatter", flush=True),
}


@dataclass(frozen=True)
class Hazard:
    """Does its harm the first `times` that it runs, and notes each run's process in `log`."""

    harm: str
    log: Path
    times: int = 1
    batch: str = "one"
    cached = False

    def runs(self):
        return [int(pid) for pid in self.log.read_text().split()] if self.log.exists() else []

    def run(self, bench, shared):
        with self.log.open("a") as file:
            print(os.getpid(), file=file)
        answer = HARMS[self.harm]() if len(self.runs()) <= self.times else None
        return answer or "done"


def attempt(*tasks):
    """Work that gives its tasks' results, or the reason why it failed."""
    try:
        return (yield tasks)
    except TaskError as error:
        return str(error)
