"""Our own tables in the study's database. They are the record; Optuna's are a view of them."""

import hashlib
import io
import json
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import sqlalchemy as sql

from pcos_automl.data.dataset import Dataset
from pcos_automl.errors import StudyError
from pcos_automl.measures.arrays import Floats
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.search.estimate import COMPARATOR, Estimate
from pcos_automl.search.trial import Trial
from pcos_automl.serial import from_json, from_plain, to_json
from pcos_automl.study.database import Database

T = TypeVar("T")

FORMAT = 2
# The scope of the user's own search. An outer search's scope is its fold.
MAIN = -1
_ARRAYS = ("labels", "groups", "parents", "file_rows", "dates", "marker")

_TABLES = sql.MetaData()
STUDIES = sql.Table(
    "pcos_studies",
    _TABLES,
    sql.Column("study", sql.Text, primary_key=True),
    sql.Column("format", sql.Integer, nullable=False),
    sql.Column("updated", sql.Double, nullable=False),
    sql.Column("header", sql.Text, nullable=False),
)
DATASETS = sql.Table(
    "pcos_datasets",
    _TABLES,
    sql.Column("study", sql.Text, primary_key=True),
    sql.Column("description", sql.Text, nullable=False),
    sql.Column("arrays", sql.LargeBinary, nullable=False),
)
TRIALS = sql.Table(
    "pcos_trials",
    _TABLES,
    sql.Column("study", sql.Text, primary_key=True),
    sql.Column("scope", sql.Integer, primary_key=True),
    sql.Column("number", sql.Integer, primary_key=True),
    sql.Column("trial", sql.Text, nullable=False),
    sql.Column("risks", sql.LargeBinary),
)
ESTIMATES = sql.Table(
    "pcos_estimates",
    _TABLES,
    sql.Column("study", sql.Text, primary_key=True),
    sql.Column("estimate", sql.Text, nullable=False),
    sql.Column("predictions", sql.LargeBinary, nullable=False),
)


def study_names(database: Database) -> list[str]:
    """The studies in a database, latest first."""
    with database.transaction() as connection:
        if not sql.inspect(connection).has_table(STUDIES.name):
            return []
        return list(connection.scalars(sql.select(STUDIES.c.study).order_by(-STUDIES.c.updated)))


def fingerprint(dataset: Dataset) -> str:
    """A digest of what a search learns from: the same for the same table in another file."""
    digest = hashlib.sha256(repr((dataset.site, dataset.schema.target)).encode())
    for block in dataset.blocks.values():
        digest.update(
            repr([(c.name, c.kind, c.categories, c.missing_codes) for c in block.columns]).encode()
        )
        # Single precision, because a spreadsheet and its CSV differ in the last digits.
        digest.update(np.nan_to_num(block.values, nan=np.pi).astype("<f4").tobytes())
    for array in (dataset.labels, dataset.groups, dataset.parents, dataset.sites):
        digest.update(b"" if array is None else array.astype("<i8").tobytes())
    return digest.hexdigest()


class Store:
    """Reads and writes one study's rows. Each write is one transaction."""

    def __init__(self, database: Database, study: str) -> None:
        self.database, self.study = database, study

    def create(self, header: object, dataset: Dataset) -> None:
        description, arrays = _split(dataset)
        self.database.make_private()
        with self.database.transaction() as connection:
            connection.execute(
                STUDIES.insert().values(
                    study=self.study, format=FORMAT, updated=time.time(), header=to_json(header)
                )
            )
            connection.execute(
                DATASETS.insert().values(study=self.study, description=description, arrays=arrays)
            )

    def header(self, kind: type[T]) -> T:
        with self.intact():
            ((version, text),) = self.select(STUDIES.c.format, STUDIES.c.header)
            if version > FORMAT:
                raise StudyError(
                    f"Study {self.study!r} has format {version}, and this release reads up to "
                    f"{FORMAT}. Upgrade pcos-automl."
                )
            fields = json.loads(text)
            # Format 1 knew one scheme, in which every search draws its own folds and halves.
            fields["settings"].setdefault("scheme", {"shared": False})
            return from_plain(kind, fields)

    def set_header(self, header: object) -> None:
        change = STUDIES.update().values(format=FORMAT, header=to_json(header), updated=time.time())
        with self.database.transaction() as connection:
            connection.execute(change.where(STUDIES.c.study == self.study))

    def dataset(self) -> Dataset:
        with self.intact():
            ((description, arrays),) = self.select(DATASETS.c.description, DATASETS.c.arrays)
            return _join(description, unzip_arrays(arrays))

    def set_dataset(self, dataset: Dataset) -> None:
        """Replace what a search does not learn from, such as findings and dates."""
        description, arrays = _split(dataset)
        change = DATASETS.update().values(description=description, arrays=arrays)
        with self.database.transaction() as connection:
            connection.execute(change.where(DATASETS.c.study == self.study))

    def trials(self, scope: int = MAIN) -> list[Trial]:
        rows = self.select(TRIALS.c.number, TRIALS.c.trial, where=TRIALS.c.scope == scope)
        with self.intact():
            trials = [from_json(Trial, text) for _, text in sorted(rows)]
            if any(trial.number != at for at, trial in enumerate(trials)):
                raise ValueError("a trial is missing")
        return trials

    def trial_count(self) -> int:
        return len(self.select(TRIALS.c.number, where=TRIALS.c.scope == MAIN))

    def add_trials(self, trials: Iterable[tuple[int, Trial, Floats | None]]) -> None:
        """Store trials, each with its scope and its out-of-fold risks, all or none."""
        rows = [
            {
                "study": self.study,
                "scope": scope,
                "number": trial.number,
                "trial": to_json(trial),
                "risks": None if risks is None else risks.astype("<f8").tobytes(),
            }
            for scope, trial, risks in trials
        ]
        if rows:
            with self.database.transaction() as connection:
                connection.execute(TRIALS.insert(), rows)

    def risks(self, number: int) -> Floats:
        """A completed trial's out-of-fold risks."""
        trial = (TRIALS.c.scope == MAIN) & (TRIALS.c.number == number)
        with self.intact():
            return np.frombuffer(self.select(TRIALS.c.risks, where=trial)[0][0], dtype="<f8")

    def estimate(self) -> Estimate | None:
        rows = self.select(ESTIMATES.c.estimate)
        with self.intact():
            return from_json(Estimate, rows[0][0]) if rows else None

    def predictions(self, rule: str | None = None) -> tuple[Predictions, Predictions]:
        """Held-out predictions: of a rule, by default the estimate's own, and of the comparator."""
        with self.intact():
            ((text, blob),) = self.select(ESTIMATES.c.estimate, ESTIMATES.c.predictions)
            arrays, own = unzip_arrays(blob), json.loads(text)["choose"]
            names = list(arrays.pop("names", [own, COMPARATOR]))  # Format 1 has just these two.
            wanted = names.index(rule or own), names.index(COMPARATOR)
        ours, theirs = (Predictions(**{k: v[at] for k, v in arrays.items()}) for at in wanted)
        return ours, theirs

    def set_rule(self, estimate: Estimate) -> None:
        """Store the same estimate with another rule at its top."""
        change = ESTIMATES.update().values(estimate=to_json(estimate))
        with self.database.transaction() as connection:
            connection.execute(change.where(ESTIMATES.c.study == self.study))

    def set_estimate(self, estimate: Estimate, predictions: Mapping[str, Predictions]) -> None:
        parts = [vars(each) for each in predictions.values()]
        arrays = {key: np.stack([part[key] for part in parts]) for key in parts[0]}
        blob = zip_arrays(arrays | {"names": np.array(list(predictions))})
        row = {"study": self.study, "estimate": to_json(estimate), "predictions": blob}
        with self.database.transaction() as connection:
            connection.execute(ESTIMATES.delete().where(ESTIMATES.c.study == self.study))
            connection.execute(ESTIMATES.insert(), row)

    def select(self, *columns: sql.Column[Any], where: Any = True) -> list[tuple[Any, ...]]:
        query = sql.select(*columns).where(columns[0].table.c.study == self.study, where)
        with self.database.transaction() as connection:
            return [tuple(row) for row in connection.execute(query)]

    @contextmanager
    def intact(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
            where = f"Study {self.study!r} in {self.database.label}"
            raise StudyError(
                f"{where} is damaged. Restore a copy, or start another study."
            ) from None


def create_tables(database: Database) -> None:
    with database.transaction() as connection:
        for table in _TABLES.sorted_tables:
            connection.execute(sql.schema.CreateTable(table, if_not_exists=True))


def zip_arrays(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
    return buffer.getvalue()


def unzip_arrays(blob: bytes) -> dict[str, Any]:
    return dict(np.load(io.BytesIO(blob), allow_pickle=False))


def _split(dataset: Dataset) -> tuple[str, bytes]:
    """A dataset as JSON in which each array is a name, and those arrays as one archive."""
    arrays: dict[str, Any] = {}

    def set_aside(array: Any) -> str:
        arrays[str(len(arrays))] = array
        return str(len(arrays) - 1)

    return to_json(dataset.without_quotes(), set_aside), zip_arrays(arrays)


def _join(description: str, arrays: Mapping[str, Any]) -> Dataset:
    fields = json.loads(description)
    for block in [*fields["blocks"].values(), *filter(None, [fields["context"]])]:
        block["values"] = arrays[block["values"]]
    fields |= {name: arrays[fields[name]] for name in _ARRAYS if fields.get(name) is not None}
    return from_plain(Dataset, fields)
