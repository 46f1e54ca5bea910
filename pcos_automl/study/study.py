"""A stored study: how one begins, how it is opened, and what it has found."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pcos_automl.data.dataset import Dataset
from pcos_automl.data.options import DataOptions
from pcos_automl.errors import OptionError, StudyError
from pcos_automl.search.choice import best_by_count, choose, pareto_front
from pcos_automl.search.estimate import Estimate
from pcos_automl.search.settings import Goal, Settings
from pcos_automl.search.trial import Trial
from pcos_automl.serial import to_json, to_plain
from pcos_automl.study.database import Database
from pcos_automl.study.store import Store, create_tables, fingerprint, study_names


@dataclass(frozen=True)
class Header:
    """What a study is, without its rows."""

    settings: Settings
    goal: Goal
    data_options: DataOptions
    fingerprint: str
    rows: int
    positives: int
    patients: int
    synthetic: bool
    caveats: tuple[str, ...]

    @property
    def identity(self) -> str:
        """A digest of all that decides the trials."""
        return hashlib.sha256((self.fingerprint + to_json(self.settings)).encode()).hexdigest()


class Study:
    """A study as it stood when each part was first read."""

    def __init__(self, database: Database, name: str) -> None:
        self.database, self.name = database, name
        self.store = Store(database, name)
        self.header = self.store.header(Header)
        self.settings = self.header.settings

    @cached_property
    def dataset(self) -> Dataset:
        return self.store.dataset()

    @cached_property
    def trials(self) -> list[Trial]:
        return self.store.trials()

    @cached_property
    def estimate(self) -> Estimate | None:
        """The estimate, unless the study has grown or its rule has changed since."""
        found, goal = self.store.estimate(), self.header.goal
        now = (goal.estimate, len(self.trials), goal.choose)
        return found if found and (found.method, found.trials, found.choose) == now else None

    @property
    def caveats(self) -> list[str]:
        """What must be said wherever the study's figures are shown."""
        return [*self.header.caveats, *(self.estimate.caveats() if self.estimate else ())]

    def chosen(self, rule: str | None = None) -> Trial:
        return choose(self.trials, rule or self.header.goal.choose)

    def trial(self, number: int) -> Trial:
        if not 0 <= number < len(self.trials):
            raise OptionError(
                f"There is no trial {number}: the study has {len(self.trials)}, from 0."
            )
        trial = self.trials[number]
        if trial.state != "complete":
            raise OptionError(
                f"Trial {number} was {trial.state} ({trial.reason}). Pick a completed one."
            )
        return trial

    def counts(self) -> dict[str, int]:
        states: Counter[str] = Counter(trial.state for trial in self.trials)
        return {state: states[state] for state in ("complete", "pruned", "failed")}

    def summary(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        header, metric = self.header, self.settings.metric

        def point(trial: Trial) -> dict[str, Any]:
            return {
                "trial": trial.number,
                "score": trial.metrics[metric],
                "stability": trial.stability.corrected if trial.stability else None,
                "feature_count": len(trial.features),
            }

        chosen = None
        if self.counts()["complete"]:
            trial = self.chosen()
            chosen = point(trial) | {"features": list(trial.features), "rule": header.goal.choose}
            chosen |= {"recipe": to_plain(trial.recipe), "pipeline": trial.recipe.describe()}
        return {
            "study": self.name,
            "storage": self.database.label,
            "synthetic": header.synthetic,
            "caveats": self.caveats,
            "rows": header.rows,
            "positives": header.positives,
            "groups": header.patients,
            "metric": metric,
            "trials": self.counts(),
            "chosen": chosen,
            "front": [point(trial) for trial in pareto_front(self.trials)],
            "by_feature_count": [point(trial) for trial in best_by_count(self.trials)],
            "estimate": self.estimate.as_json(metric) if self.estimate else None,
        }


def open_study(name: str | None = None, storage: str | Path | None = None) -> Study:
    """Open a stored study, by default the latest."""
    database = Database(storage)
    names = study_names(database)
    if not names:
        raise StudyError(f"There are no studies in {database.label}. Search first.")
    if name is not None and name not in names:
        raise StudyError(
            f"There is no study {name!r} in {database.label}. It has: {', '.join(names)}."
        )
    return Study(database, name or names[0])


def begin_study(
    database: Database,
    name: str | None,
    dataset: Dataset,
    settings: Settings,
    goal: Goal,
    data_options: DataOptions,
) -> Study:
    """Create a study, or open it if it exists with the same data and settings.

    The default name comes from both, so the same command resumes and another starts afresh.
    """
    header = Header(
        settings,
        goal,
        data_options,
        fingerprint(dataset),
        rows=len(dataset.labels),
        positives=int(dataset.labels.sum()),
        patients=int(dataset.groups.max()) + 1,
        synthetic=dataset.synthetic,
        caveats=tuple(dataset.caveats),
    )
    suffix = f"-{header.identity[:8]}"
    with database.lock("", wait=True):
        create_tables(database)
        names = study_names(database)
        # The file may have been renamed since.
        name = name or next((n for n in names if n.endswith(suffix)), dataset.name + suffix)
        if name not in names:
            Store(database, name).create(header, dataset)
    study = Study(database, name)
    if study.header.identity != header.identity:
        stored = vars(study.settings)
        changed = [
            key for key, value in vars(settings).items() if to_json(value) != to_json(stored[key])
        ]
        what = "other data" if not changed else f"another --{changed[0].replace('_', '-')}"
        raise StudyError(
            f"Study {name!r} was begun with {what}, and trials cannot be mixed. Give another "
            "--study, or go on with the stored settings by `pcos-automl resume`."
        )
    study.dataset = dataset
    return study
