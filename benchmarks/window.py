"""How many workers a proposal window can keep busy, on a simulated cluster without limits.

    python benchmarks/window.py [--trials 100] [WINDOW ...]

Every batch really runs, here, and takes its CPU time on a simulated clock. Workers are always
free, and the coordinator and the network take no time, so only the window holds the search back.
"""

import argparse
import heapq
import time
from concurrent.futures import Future

from pcos_automl.data.demo import demo_dataset
from pcos_automl.engine.lanes import open_lanes
from pcos_automl.engine.scheduler import Scheduler
from pcos_automl.pipeline.plan import make_plan
from pcos_automl.pipeline.tasks import Workbench
from pcos_automl.search.loop import Lockstep, Search
from pcos_automl.search.settings import Goal, Settings
from pcos_automl.space.definition import load_space
from pcos_automl.study.run import check_fit

WORKERS = 500


class Simulation(Scheduler):
    """A scheduler that is also each of its own lanes."""

    depth, starting = 1, False

    def __init__(self, lane):
        super().__init__([self] * WORKERS)
        self.lane, self.due, self.clock, self.work = lane, [], 0.0, 0.0

    def submit(self, tasks):
        began, future = time.process_time(), Future()
        results = self.lane.submit(tasks).result()
        seconds = time.process_time() - began
        self.work += seconds
        heapq.heappush(self.due, (self.clock + seconds, id(future), future, results))
        return future

    def step(self):
        self._dispatch()
        if not self._ready:
            self.clock, _, future, results = heapq.heappop(self.due)
            future.set_result(results)
        super().step()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("windows", type=int, nargs="*", default=[8, 32])
    parser.add_argument("--trials", type=int, default=100)
    options = parser.parse_args()

    # Importing a learner must not count as a batch's time.
    import catboost, imblearn.combine, lightgbm, xgboost  # noqa: E401, F401, I001

    dataset = demo_dataset()
    for window in options.windows:
        settings = Settings(load_space("default"), window=window)
        grid, _ = check_fit(dataset, settings, Goal(estimate="none"))
        plan = make_plan(dataset, settings.seed)
        lockstep = Lockstep(Search(grid, plan, settings, []), [], int, lambda *results: None)
        with open_lanes(Workbench(dataset), None, None) as (lane,):
            simulation = Simulation(lane)
            lockstep.run(simulation, options.trials, window, float("inf"))
        print(f"Window {window}: {simulation.work / simulation.clock:.0f} workers busy on average")


if __name__ == "__main__":
    main()
