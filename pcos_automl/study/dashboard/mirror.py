"""One Optuna study, kept equal to our trials whatever else has been done to it."""

import logging
from collections.abc import Sequence
from datetime import datetime
from itertools import count

import optuna
from optuna.storages import BaseStorage
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial

from pcos_automl.errors import StudyError
from pcos_automl.search.trial import Trial
from pcos_automl.space.grid import Grid
from pcos_automl.study.dashboard.note import Notes
from pcos_automl.study.dashboard.optuna_tables import OptunaTables, has_known_tables
from pcos_automl.study.dashboard.storage import IDENTITY, VIEW_OF, is_view, name_objectives
from pcos_automl.study.dashboard.trials import SCORES, optuna_trial, stands_for
from pcos_automl.study.study import Study

# By a trial's number: when it began and ended.
Times = dict[int, tuple[datetime | None, datetime | None]]

_log = logging.getLogger(__name__)


class Mirror:
    """A study's view in one of Optuna's storages."""

    view: optuna.Study

    def __init__(self, study: Study, grid: Grid, storage: BaseStorage) -> None:
        self._study, self._grid, self.storage = study, grid, storage
        self._tables = OptunaTables(study.database) if has_known_tables(storage) else None
        self._written: int | None = None
        self._directions = [
            StudyDirection.MAXIMIZE if objective.maximise else StudyDirection.MINIMIZE
            for objective in study.settings.objectives
        ]

    def update(self, trials: Sequence[Trial], times: Times) -> None:
        if not self._append(trials, times):
            notes = self._reconcile(trials, times)
            self._append(trials, times)
            if notes:
                notes.save(self.view, self.storage)

    def _append(self, trials: Sequence[Trial], times: Times) -> bool:
        """Add the trials that the view lacks, unless it is not as we left it."""
        if self._written is None:
            return False
        new = [
            optuna_trial(trial, self._grid, self._study.settings, *times.get(at, (None, None)))
            for at, trial in enumerate(trials[self._written :], self._written)
        ]
        if self._tables:
            intact = self._tables.append(self._study.name, self._written, new)
        elif intact := self._count() == self._written:
            self.view.add_trials(new)
        self._written = len(trials) if intact else None
        return intact

    def _count(self) -> int | None:
        """How many trials the view has; None if it was deleted or renamed in the dashboard."""
        try:
            return self.storage.get_n_trials(self.storage.get_study_id_from_name(self._study.name))
        except KeyError:
            return None

    def _reconcile(self, trials: Sequence[Trial], times: Times) -> Notes | None:
        """Leave a view that holds the first of our trials and nothing else.

        If it had to be emptied for that, this returns its notes, to be put back.
        """
        study, storage = self._study, self.storage
        if self._count() is None:
            self._create()
            return None
        self.view = optuna.Study(study.name, storage)
        shown = self.view.get_trials(deepcopy=False)
        original = self.view.user_attrs.get(VIEW_OF, study.name)
        if original != study.name:
            raise StudyError(
                f"The view of study {original!r} was renamed to {study.name!r} in the dashboard. "
                "Rename or delete it there."
            )
        labelled = VIEW_OF in self.view.user_attrs
        is_ours = labelled or is_view(storage, study.name, study.header.fingerprint)
        if (shown and not is_ours) or self.view.directions != self._directions:
            raise StudyError(f"Another Optuna study is named {study.name!r}. Rename or delete it.")
        ours: list[FrozenTrial] = []
        added: list[FrozenTrial] = []
        for each in shown:
            if len(ours) < len(trials) and stands_for(each, trials[len(ours)], study.settings):
                times[len(ours)] = each.datetime_start, each.datetime_complete
                ours.append(each)
            else:
                added.append(each)
        if not added and all(SCORES in each.user_attrs for each in ours):
            self._label()
            self._written = len(ours)
            return None
        if added:
            self._set_aside(added)
        notes = Notes.read(self.view, storage, [each.number for each in ours])
        optuna.delete_study(study_name=study.name, storage=storage)
        self._create()
        return notes

    def _create(self) -> None:
        self.storage.create_new_study(self._directions, self._study.name)
        self.view, self._written = optuna.Study(self._study.name, self.storage), 0
        self._label()

    def _label(self) -> None:
        study = self._study
        key = self.storage.get_study_id_from_name(study.name)
        self.storage.set_study_system_attr(key, IDENTITY, study.header.fingerprint)
        name_objectives(self.view, study.settings)
        self.view.set_user_attr(VIEW_OF, study.name)
        if study.data_caveats:
            self.view.set_user_attr("caveats", study.data_caveats)

    def _set_aside(self, added: Sequence[FrozenTrial]) -> None:
        """Trials that came through Optuna are the user's work, and no part of our search."""
        taken = optuna.get_all_study_names(self.storage)
        names = (f"{self._study.name} (added trials {number})" for number in count(1))
        name = next(name for name in names if name not in taken)
        self.storage.create_new_study(self._directions, name)
        optuna.Study(name, self.storage).add_trials(added)
        _log.warning(
            "Trials that were added through Optuna are no part of this study. They are now in "
            "the Optuna study %r.",
            name,
        )
