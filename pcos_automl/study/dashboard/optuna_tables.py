"""Write finished trials straight into Optuna's tables: our one reach into its private parts.

`Study.add_trial` takes three statements a parameter, which is over a tenth of the CPU time of a
default search. This takes one a table. It is used only on the schema that it was written for, and a
test compares it with `add_trial`.
"""

import json
from collections.abc import Sequence
from datetime import UTC

import sqlalchemy as sql
from optuna.distributions import distribution_to_json
from optuna.storages import BaseStorage, RDBStorage
from optuna.trial import FrozenTrial

from pcos_automl.study.database import Database

_SCHEMA = "v3.2.0.a"


def has_known_tables(storage: BaseStorage) -> bool:
    return isinstance(storage, RDBStorage) and storage.get_current_version() == _SCHEMA


class OptunaTables:
    """Optuna's tables for trials, as the database at hand defines them."""

    def __init__(self, database: Database) -> None:
        tables, details = sql.MetaData(), ["trial_values", "trial_params", "trial_user_attributes"]
        with database.transaction() as connection:
            tables.reflect(connection, only=details)
        self._database, self._tables = database, tables.tables

    def append(self, study: str, count: int, trials: Sequence[FrozenTrial]) -> bool:
        """Add trials in one transaction, unless the study is gone or has other than `count`."""
        studies, shown = self._tables["studies"], self._tables["trials"]
        with self._database.transaction() as connection:
            # By name each time, because SQLite gives a deleted study's number to the next one.
            named = sql.select(studies.c.study_id).where(studies.c.study_name == study)
            key = connection.scalar(named)
            counted = sql.select(sql.func.count()).where(shown.c.study_id == key)
            if key is None or connection.scalar(counted) != count:
                return False
            for trial in trials:
                self._insert(connection, key, trial)
        return True

    def _insert(self, connection: sql.Connection, study: int, trial: FrozenTrial) -> None:
        times = {
            name: getattr(trial, name).astimezone(UTC).replace(tzinfo=None)
            for name in ("datetime_start", "datetime_complete")
        }
        row = {"study_id": study, "number": trial.number, "state": trial.state.name, **times}
        added = connection.execute(self._tables["trials"].insert(), row).inserted_primary_key
        assert added is not None
        details = {
            "trial_values": [
                {"objective": at, "value": value, "value_type": "FINITE"}
                for at, value in enumerate(trial.values or ())
            ],
            "trial_params": [
                {
                    "param_name": name,
                    "param_value": distribution.to_internal_repr(trial.params[name]),
                    "distribution_json": distribution_to_json(distribution),
                }
                for name, distribution in trial.distributions.items()
            ],
            "trial_user_attributes": [
                {"key": name, "value_json": json.dumps(value)}
                for name, value in trial.user_attrs.items()
            ],
        }
        for table, rows in details.items():
            if rows:
                owned = [{"trial_id": added[0], **row} for row in rows]
                connection.execute(self._tables[table].insert(), owned)
