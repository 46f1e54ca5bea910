"""What the process that owns a study spends on a trial, against what its workers spend.

    python benchmarks/coordinator.py [--trials 100] [--storage URL] [--cluster ADDRESS]

It searches the demo cohort in the default space. Times are CPU times, so other load hardly moves
them. The coordinator is one process, which therefore feeds at most workers' time / its own time.
"""

import argparse
import resource
import tempfile
import time
import uuid
from pathlib import Path

from pcos_automl.data.demo import demo_dataset
from pcos_automl.data.options import NO_OPTIONS
from pcos_automl.search.settings import Goal, Resources, Settings
from pcos_automl.space.definition import load_space
from pcos_automl.study.database import Database
from pcos_automl.study.run import run_study
from pcos_automl.study.study import begin_study


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--rows", type=int, default=540)
    parser.add_argument("--storage")
    parser.add_argument("--cluster")
    options = parser.parse_args()

    goal, settings = Goal(options.trials, estimate="none"), Settings(load_space("default"))
    clock = []
    with tempfile.TemporaryDirectory() as folder:
        database = Database(options.storage or Path(folder, "studies.db"), create=True)
        name, dataset = f"benchmark-{uuid.uuid4().hex[:8]}", demo_dataset(options.rows)
        study = begin_study(database, name, dataset, settings, goal, NO_OPTIONS)
        resources = Resources(1, options.cluster)
        run_study(study, goal, resources, lambda progress: clock.append(time.process_time()))

    own = (clock[-1] - clock[0]) / options.trials
    print(f"Coordinator: {1000 * own:.0f} ms a trial")
    if not options.cluster:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        theirs = (usage.ru_utime + usage.ru_stime) / options.trials
        print(f"Workers: {1000 * theirs:.0f} ms a trial, so it can feed {theirs / own:.0f} of them")


if __name__ == "__main__":
    main()
