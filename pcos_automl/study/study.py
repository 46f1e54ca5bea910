"""A stored study: how one begins, how it is opened, and what it has found."""

import shlex
from collections import Counter
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pcos_automl.data.criteria import criteria_note
from pcos_automl.data.dataset import Dataset
from pcos_automl.data.hold_out import HeldRows
from pcos_automl.data.options import DataOptions
from pcos_automl.data.validation import NO_VALIDATION, ValidationOptions
from pcos_automl.errors import OptionError, StudyError
from pcos_automl.measures.outcome.drift import Drift
from pcos_automl.measures.outcome.marker import MarkerComparison, compare_marker
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.search.choice import choose, eligible
from pcos_automl.search.estimate import Estimate
from pcos_automl.search.settings import Goal, Settings
from pcos_automl.search.trial import Trial
from pcos_automl.study.database import Database
from pcos_automl.study.drift import study_drift
from pcos_automl.study.header import StudyHeader, changed_options
from pcos_automl.study.hold_out import HoldOut, last_score, store_held_rows
from pcos_automl.study.store import FORMAT, Store, create_tables, fingerprint, study_names
from pcos_automl.study.summary import study_summary


class Study:
    """A study as it stood when each part was first read."""

    def __init__(self, database: Database, name: str) -> None:
        self.database, self.name = database, name
        self.store = Store(database, name)
        self.header = self.store.header(StudyHeader)
        self.settings = self.header.settings

    @property
    def is_format_1(self) -> bool:
        """Whether the first release began it, which recorded no library versions."""
        return self.header.format == 1

    @property
    def versions(self) -> dict[str, str]:
        """Each library's version that ran the study, such as "1.8 and 1.9" after an upgrade."""
        return {library: " and ".join(used) for library, used in self.header.versions.items()}

    @cached_property
    def dataset(self) -> Dataset:
        if not self.is_format_1:
            return self.store.dataset()
        # Imported here because it loads pandas and the readers.
        from pcos_automl.study.missed_leaks import with_missed_leaks

        return with_missed_leaks(self.store.dataset(), self.header.data_options)

    @cached_property
    def trials(self) -> list[Trial]:
        return self.store.trials()

    @cached_property
    def estimate(self) -> Estimate | None:
        """The estimate, unless the study has grown since."""
        found, goal = self.store.estimate(), self.header.goal
        current = found and (found.method, found.trials) == (goal.estimate, len(self.trials))
        return found.for_rule(goal.choose) if found and current else None

    @property
    def estimate_command(self) -> str:
        """The command that makes the full estimate of the trials so far."""
        goal, words = self.header.goal, ["pcos-automl", "resume", shlex.quote(self.name)]
        if goal.time_limit:  # Under it the study would grow, and might run out of time again.
            words.append(f"--trials {max(1, len(self.trials))}")
        if goal.estimate != "full":
            words.append("--estimate full")
        return " ".join(words)

    @cached_property
    def predictions(self) -> Predictions:
        """The held-out predictions behind `estimate`, one for each row of `dataset`."""
        return self.store.predictions(self.header.goal.choose)[0]

    @cached_property
    def drift(self) -> Drift | None:
        """Whether the estimate's performance changes along the dates or the rows."""
        if not self.estimate:
            return None
        return study_drift(self.predictions, self.dataset, self.header.validation.date)

    @cached_property
    def marker(self) -> MarkerComparison | None:
        """The estimate against the column that `--baseline` names."""
        name = self.header.validation.baseline
        if not name or not self.estimate or self.dataset.marker is None:
            return None
        rows = self.dataset.marker, self.predictions, self.dataset.groups
        answers = self.header.marker_answers
        return compare_marker(name, *rows, self.settings.sensitivity, answers=answers)

    @cached_property
    def hold_out(self) -> HoldOut | None:
        """The chosen model's score on the held-out rows, unless the choice has changed since."""
        score = last_score(self.store) if self.header.held_out and self.has_choice else None
        return score if score and score.trials[-1] == self.chosen().number else None

    @property
    def criteria_note(self) -> str | None:
        """Which of the chosen columns are criteria by which PCOS is diagnosed."""
        return criteria_note(self.dataset.schema, self.chosen().features)

    @property
    def data_caveats(self) -> list[str]:
        """The audit's caveats, which hold for any figure from these rows."""
        return self.dataset.caveats if self.is_format_1 else list(self.header.caveats)

    @property
    def validation_caveats(self) -> list[str]:
        """A drift, and what limits the hold-out or what it has against the estimate."""
        said = [self.drift.describe()] if self.drift and self.drift.found else []
        if self.hold_out:
            said += self.hold_out.caveats(
                self.estimate.metrics["roc_auc"] if self.estimate else None
            )
        return said

    @property
    def caveats(self) -> list[str]:
        """What must be said wherever the study's figures are shown."""
        of_estimate = self.estimate.caveats() if self.estimate else []
        return self.data_caveats + of_estimate + self.validation_caveats

    @property
    def has_choice(self) -> bool:
        """Whether a trial has completed that the study's rule may take."""
        return bool(eligible(self.trials, self.header.goal.choose))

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
        return study_summary(self)


def open_study(name: str | None = None, storage: str | Path | None = None) -> Study:
    """Open a stored study, by default the latest."""
    database = Database(storage)
    names = study_names(database)
    if not names:
        raise StudyError(f"There are no studies in {database.label}. Search first.")
    if name is not None and name not in names:
        _refuse_dashboard_name(database, name)
        raise StudyError(
            f"There is no study {name!r} in {database.label}. It has: {', '.join(names)}."
        )
    return Study(database, name or names[0])


def _refuse_dashboard_name(database: Database, name: str) -> None:
    # Imported here because it loads Optuna, which showing a study can do without.
    from pcos_automl.study.dashboard.storage import renamed_from

    if original := renamed_from(database, name):
        raise StudyError(
            f"{name!r} is the dashboard's name for study {original!r}: renaming there changes only "
            f"the view. Use {original!r}."
        )


def begin_study(
    database: Database,
    name: str | None,
    dataset: Dataset,
    settings: Settings,
    goal: Goal,
    data_options: DataOptions,
    *,
    validation: ValidationOptions = NO_VALIDATION,
    held: HeldRows | None = None,
    marker_answers: tuple[str, ...] = (),
    space_name: str = "custom",
) -> Study:
    """Create a study, or open it if it exists with the same data, caveats and settings.

    The default name comes from those, so the same command resumes and another starts afresh.
    """
    header = StudyHeader(
        settings,
        goal,
        data_options,
        fingerprint(dataset),
        rows=len(dataset.labels),
        positives=int(dataset.labels.sum()),
        patients=int(dataset.groups.max()) + 1,
        synthetic=dataset.synthetic,
        caveats=tuple(dataset.caveats),
        unit=dataset.unit,
        caveat_kinds=tuple(sorted(f"{f.kind} {f.column}" for f in dataset.findings if f.caveat)),
        validation=validation,
        held_out=held.digest if held else "",
        marker_answers=marker_answers,
        data_name=dataset.name,
        space_name=space_name,
        format=FORMAT,
    ).with_installed_versions()
    if (stored := study_names(database)) and name and name not in stored:
        _refuse_dashboard_name(database, name)
    suffix = f"-{header.identity[:8]}"
    with database.lock("", wait=True):
        create_tables(database)
        names = study_names(database)
        # The file may have been renamed since.
        name = name or next((n for n in names if n.endswith(suffix)), dataset.name + suffix)
        if name not in names:
            store = Store(database, name)
            if held:  # First, so that no study exists without them.
                store_held_rows(store, held)
            store.create(header, dataset)
    if name in names:
        _take_reading(Study(database, name), header, dataset, held)
    study = Study(database, name)
    study.dataset = dataset
    return study


def _take_reading(
    study: Study, header: StudyHeader, dataset: Dataset, held: HeldRows | None
) -> None:
    """Give a study of the same rows what this reading adds: its findings, dates and marker."""
    stored = study.header
    if changed := changed_options(stored.settings, header.settings):
        raise mismatch(study.name, f"another {changed[0]}")
    if (
        stored.validation.hold_out != header.validation.hold_out
        and stored.identity != header.identity
    ):
        raise mismatch(study.name, "another --hold-out")
    if (stored.fingerprint, stored.held_out) != (header.fingerprint, header.held_out):
        raise mismatch(study.name, "other data")
    if stored.identity != header.identity:
        raise mismatch(study.name, "a file that has these values, but other findings or patients")
    with study.database.lock(study.name):
        study.store.set_dataset(dataset)
        if held:
            store_held_rows(study.store, held)
        study.store.set_header(replace(header, goal=stored.goal, versions=stored.versions))


def mismatch(name: str, what: str) -> StudyError:
    return StudyError(
        f"Study {name!r} was begun with {what}, and trials cannot be mixed. Give another "
        "--study, or go on with the stored settings by `pcos-automl resume`."
    )
