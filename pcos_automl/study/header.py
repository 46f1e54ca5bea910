"""What a study is, without its rows."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Self

from pcos_automl.data.options import DataOptions
from pcos_automl.data.validation import NO_VALIDATION, ValidationOptions
from pcos_automl.engine.versions import library_versions
from pcos_automl.search.settings import Goal, Settings
from pcos_automl.serial import to_json


@dataclass(frozen=True)
class StudyHeader:
    """A study's options and its size. The defaults are what is known of a format 1 study.

    Attributes
    ----------
    fingerprint, held_out
        Digests of the rows that the search learns from, and of those that are kept from it.
    patients, unit
        How many groups of rows there are, and the noun for one.
    caveat_kinds
        The kinds of the findings behind `caveats`, each with its column.
    marker_answers
        The words that the `--baseline` column holds in place of numbers, lowest first.
    data_name, space_name
        The data file's stem, and the space as the user named it.
    versions
        For each library, the versions that have run the study, in that order.
    format
        The format that the study was begun in.
    """

    settings: Settings
    goal: Goal
    data_options: DataOptions
    fingerprint: str
    rows: int
    positives: int
    patients: int
    synthetic: bool
    caveats: tuple[str, ...]
    unit: str = "group"
    caveat_kinds: tuple[str, ...] = ()
    validation: ValidationOptions = NO_VALIDATION
    held_out: str = ""
    marker_answers: tuple[str, ...] = ()
    data_name: str = ""
    space_name: str = ""
    versions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    format: int = 1

    @property
    def identity(self) -> str:
        """A digest of all that decides the trials, and what must be said of their figures."""
        parts = [self.fingerprint, self.settings, self.held_out, self.unit, self.caveat_kinds]
        return hashlib.sha256(to_json(parts).encode()).hexdigest()

    def with_installed_versions(self) -> Self:
        versions = dict(self.versions)
        for library, version in library_versions().items():
            if version not in (earlier := versions.get(library, ())):
                versions[library] = (*earlier, version)
        return replace(self, versions=versions)


def changed_options(stored: object, given: object) -> list[str]:
    """The flags of the fields in which two dataclasses of options differ."""
    return [
        "--" + name.replace("_", "-")
        for name, value in vars(given).items()
        if to_json(value) != to_json(getattr(stored, name))
    ]
