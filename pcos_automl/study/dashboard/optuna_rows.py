"""Write a finished trial straight into Optuna's tables.

Optuna's own `create_new_trial` takes two statements a parameter, which is most of the work of the
process that owns a study. This takes one a table. A test compares the two.
"""

import json
from datetime import UTC

import sqlalchemy as sql
from optuna.distributions import distribution_to_json
from optuna.trial import FrozenTrial


class OptunaRows:
    """Optuna's tables for trials, as the database at hand defines them."""

    def __init__(self, connection: sql.Connection) -> None:
        tables = sql.MetaData()
        tables.reflect(connection, only=["trial_values", "trial_params", "trial_user_attributes"])
        self._tables = tables.tables

    def insert(self, connection: sql.Connection, study: str, trial: FrozenTrial) -> None:
        """Add a trial after the study's last. Raises `KeyError` if it is not the next."""
        studies, trials = self._tables["studies"], self._tables["trials"]
        # By name each time, because SQLite gives a deleted study's number to the next one.
        key = connection.scalar(sql.select(studies.c.study_id).where(studies.c.study_name == study))
        count = connection.scalar(sql.select(sql.func.count()).where(trials.c.study_id == key))
        if key is None or count != trial.number:
            raise KeyError(study)
        times = {
            name: getattr(trial, name).astimezone(UTC).replace(tzinfo=None)
            for name in ("datetime_start", "datetime_complete")
        }
        row = {"study_id": key, "number": trial.number, "state": trial.state.name, **times}
        added = connection.execute(trials.insert(), row).inserted_primary_key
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
