"""Set a search up and run it: the one way in, for the commands and for `PipelineSearch`."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import optuna
import pandas as pd

from pcos_automl.api.dataset import Cohort, load_cohort
from pcos_automl.api.source import Data, LabelledFrame
from pcos_automl.data.audit.findings import require_searchable
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.frames import as_pandas
from pcos_automl.data.validation import ValidationOptions
from pcos_automl.errors import OptionError, StudyError
from pcos_automl.measures.outcome.decision import require_cases
from pcos_automl.search.settings import Goal, Resources, Settings
from pcos_automl.space.definition import load_space
from pcos_automl.space.prices import read_prices
from pcos_automl.study.database import Database
from pcos_automl.study.export import fit_trial
from pcos_automl.study.format1 import SpaceSource, require_same_command
from pcos_automl.study.hold_out import score_hold_out
from pcos_automl.study.run import Progress, check_fit, run_study
from pcos_automl.study.store import study_names
from pcos_automl.study.study import Study, begin_study, open_study

T = TypeVar("T")

# The share of a time limit that is kept for fitting the chosen pipeline.
_FINAL_FIT_SHARE = 0.05


@dataclass(frozen=True)
class SearchRequest:
    """A search's options, checked. The space and the prices are also kept as the user gave them.

    Both depend on the data: images have a default space of their own, and prices name columns.
    """

    goal: Goal
    settings: Settings
    validation: ValidationOptions
    data_options: DataOptions
    space: SpaceSource | None
    prices: str | Path | pd.DataFrame | None
    backbones: tuple[str, ...]
    study: str | None
    storage: str | Path | None

    @classmethod
    def of(cls, options: Mapping[str, Any], data_options: DataOptions) -> Self:
        """From options under the names of the command's parameters. None means the default."""
        space = options.get("space")
        return cls(
            options_of(Goal, options),
            options_of(
                Settings, {**options, "space": load_space(space or "default"), "prices": None}
            ),
            options_of(ValidationOptions, options),
            data_options,
            space,
            as_pandas(options.get("prices")),
            _repeated(options.get("backbone") or ()),
            options.get("study"),
            options.get("storage"),
        )


def options_of(kind: type[T], options: Mapping[str, Any]) -> T:
    """A dataclass of options, from those that are given. A repeatable one may be a lone value."""
    given = {}
    for field in fields(kind):  # type: ignore[arg-type]
        if (value := options.get(field.name)) is not None:
            given[field.name] = _repeated(value) if field.default == () else value
    return kind(**given)


def _repeated(value: object) -> tuple[str, ...]:
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return tuple(map(str, values))


def begin_search(data: Data, request: SearchRequest) -> tuple[Study, Cohort]:
    """Read the data, and create the study or find the one to go on with."""
    goal, settings, space = request.goal, request.settings, request.space or "default"
    backbones = request.backbones or settings.space.backbones
    cohort = load_cohort(
        data, request.data_options, request.validation, settings.seed, backbones=backbones
    )
    dataset = cohort.dataset
    if request.backbones and not dataset.backbones:
        raise OptionError("--backbone is for images, and DATA has none. Leave it out.")
    if dataset.backbones and request.space is None:
        space = "images"
        settings = replace(settings, space=load_space(space))
    if request.prices is not None:
        settings = replace(settings, prices=read_prices(request.prices, dataset))
    if not isinstance(data, LabelledFrame) or data.named:
        require_searchable(dataset)
    if stored := _format_1_study(request):
        asked = replace(
            stored.header,
            settings=settings,
            data_options=cohort.options,
            validation=cohort.validation,
        )
        require_same_command(stored, asked, dataset, space)
        return stored, cohort
    require_cases(settings.sensitivity, len(np.unique(dataset.groups[dataset.labels == 1])))
    check_fit(dataset, settings, goal)
    study = begin_study(
        Database(request.storage, create=True),
        request.study,
        dataset,
        settings,
        goal,
        cohort.options,
        validation=cohort.validation,
        held=cohort.held,
        marker_answers=cohort.marker.categories if cohort.marker else (),
        space_name="custom" if isinstance(space, Mapping) else Path(space).name,
    )
    return study, cohort


def _format_1_study(request: SearchRequest) -> Study | None:
    """The study that the request names, if it exists and the first release began it."""
    if request.study is None:
        return None
    try:
        database = Database(request.storage)
    except StudyError:  # There is no such file yet.
        return None
    if request.study not in study_names(database):
        return None
    study = Study(database, request.study)
    return study if study.is_format_1 else None


def continue_study(
    study: Study,
    goal: Goal,
    resources: Resources,
    report: Callable[[Progress], None] = lambda progress: None,
    spent: float = 0.0,
    *,
    final_fit: bool = False,
) -> tuple[Study, optuna.Study | None]:
    """Run a study to its goal, as `run_study` does, and score its hold-out.

    `final_fit` keeps a little of the time limit for the caller to fit the chosen pipeline.
    """
    study.header = study.header.with_installed_versions()
    if final_fit or study.header.held_out:
        spent += _FINAL_FIT_SHARE * (goal.time_limit or 0)
    study, view = run_study(study, goal, resources, report, spent)
    if study.header.held_out:
        model = fit_trial(study, study.chosen())
        study.hold_out = score_hold_out(
            study.store, study.header, study.dataset, study.chosen().number, model
        )
    return study, view


def next_goal(
    study: Study,
    trials: int | None,
    time_limit: float | None,
    choose: str | None,
    estimate: str | None,
) -> Goal:
    """The study's goal with these changes. What is None stays as it was."""
    last = study.header.goal
    if trials is None and time_limit is None:
        # A study that only had a time limit gets as long again.
        trials, time_limit = last.trials, None if last.trials else last.time_limit
    return Goal(trials, time_limit, choose or last.choose, estimate or last.estimate)


def python_resources(n_jobs: int | None, cluster: str | None, task_timeout: float) -> Resources:
    """As in scikit-learn, one job means this process and no worker."""
    return Resources(None if n_jobs == 1 else n_jobs, cluster, task_timeout)


def resume_study(
    name: str | None = None,
    storage: str | Path | None = None,
    *,
    trials: int | None = None,
    time_limit: float | None = None,
    choose: str | None = None,
    estimate: str | None = None,
    n_jobs: int | None = None,
    cluster: str | None = None,
    task_timeout: float = Resources.task_timeout,
) -> Study:
    """Go on with a stored study, by default the latest. What is not given stays as it was."""
    began = time.monotonic()
    study = open_study(name, storage)
    goal = next_goal(study, trials, time_limit, choose, estimate)
    resources = python_resources(n_jobs, cluster, task_timeout)
    return continue_study(study, goal, resources, spent=time.monotonic() - began)[0]
