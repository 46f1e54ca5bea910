"""Optuna's handle on our database, and which of its studies are views of ours."""

import warnings
import weakref
from contextlib import suppress

import optuna
from optuna.exceptions import ExperimentalWarning
from optuna.storages import BaseStorage, InMemoryStorage, RDBStorage

from pcos_automl.errors import StudyError
from pcos_automl.search.settings import Settings
from pcos_automl.study.database import Database

# A view's system attribute: the fingerprint of its study's data. Renaming a view drops it.
IDENTITY = "pcos_automl:identity"
# A view's user attributes, which the dashboard lists. Renaming a view keeps them.
VIEW_OF, STATUS, SELECTED = "pcos-automl study", "status", "selected trial"
SEARCHING, FINISHED = "running or interrupted", "finished"


def optuna_storage(database: Database) -> BaseStorage:
    """Optuna's handle on the database, with our busy timeout."""
    if database.in_memory:
        return InMemoryStorage()
    # Two first searches must not both create Optuna's tables.
    with database.lock("", wait=True), database.guard():
        url = database.url.render_as_string(hide_password=False)
        try:
            storage = RDBStorage(url, engine_kwargs=database.engine_options)
        except RuntimeError as error:  # Its tables are of another version of Optuna.
            raise StudyError(f"Cannot use {database.label}. {error}") from None
    weakref.finalize(storage, storage.engine.dispose)
    return storage


def is_view(storage: BaseStorage, name: str, fingerprint: str) -> bool:
    """Whether Optuna has a study of this name that we made."""
    try:
        key = storage.get_study_id_from_name(name)
    except KeyError:
        return False
    return storage.get_study_system_attrs(key).get(IDENTITY) == fingerprint


def name_objectives(view: optuna.Study, settings: Settings) -> None:
    with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
        view.set_metric_names([objective.title for objective in settings.objectives])


def renamed_from(database: Database, name: str) -> str | None:
    """The study whose view was given this name in the dashboard, if there is one."""
    with suppress(KeyError, StudyError), database.guard():
        original = optuna.Study(name, optuna_storage(database)).user_attrs.get(VIEW_OF, name)
        return None if original == name else str(original)
    return None
