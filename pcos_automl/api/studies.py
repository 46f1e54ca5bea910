"""What a database holds: its studies, and what sets each apart."""

from collections.abc import Iterator
from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from typing import Any

from pcos_automl.data.wording import counted
from pcos_automl.measures.intervals import Interval
from pcos_automl.study.database import Database
from pcos_automl.study.format1 import stored_space_name
from pcos_automl.study.store import study_names
from pcos_automl.study.study import Study


@dataclass(frozen=True)
class StudyEntry:
    """A study's line in the list.

    Attributes
    ----------
    roc_auc, feature_count
        The estimate's AUC and the chosen model's size; None where the study has none yet.
    sets_apart
        The data and the options that are not defaults, less those that every listed study has.
    """

    study: str
    rows: int
    metric: str
    trials: int
    synthetic: bool
    roc_auc: Interval | None
    feature_count: int | None
    sets_apart: tuple[str, ...]
    caveats: tuple[str, ...]


def list_studies(storage: str | Path | None = None) -> list[StudyEntry]:
    """The stored studies, latest first."""
    database = Database(storage)
    names = study_names(database)
    traits = [_traits(Study(database, name)) for name in names]
    common = set.intersection(*map(set, traits)) if len(traits) > 1 else set()
    return [
        _entry(Study(database, name), tuple(trait for trait in own if trait not in common))
        for name, own in zip(names, traits, strict=True)
    ]


def _entry(study: Study, sets_apart: tuple[str, ...]) -> StudyEntry:
    return StudyEntry(
        study.name,
        study.header.rows,
        study.settings.metric,
        len(study.trials),
        study.header.synthetic,
        study.estimate.metrics["roc_auc"] if study.estimate else None,
        len(study.chosen().features) if study.has_choice else None,
        sets_apart,
        tuple(study.caveats),
    )


def _traits(study: Study) -> list[str]:
    header = study.header
    traits = [header.data_name] if header.data_name else []
    if (space := header.space_name or stored_space_name(header.settings.space)) != "default":
        traits.append(f"--space {space}")
    for options in (header.data_options, header.validation, header.settings, header.goal):
        traits += _flags(options)
    # --date drops its column by itself, and the list has a column for the trials.
    implied = (f"--drop {header.validation.date}", f"--trials {header.goal.trials}")
    return [trait for trait in traits if trait not in implied]


def _flags(options: Any) -> Iterator[str]:
    """The flags that would give a dataclass of options its values."""
    for field in fields(options):
        value, flag = getattr(options, field.name), field.name.replace("_", "-")
        if field.default is MISSING or value == field.default or field.name == "scheme":
            continue
        if field.name == "prices":
            yield f"--prices of {counted(len(value), 'test')}"
        elif isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif isinstance(value, tuple):
            yield from (f"--{flag} {each}" for each in value)
        else:
            yield f"--{flag.removesuffix('-limit')} {value}"
