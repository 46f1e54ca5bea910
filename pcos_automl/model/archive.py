"""A fitted pipeline as a skops archive, which may hold only the types that are listed.

One of our own types is stored as `pcos_automl.NAME`, so its class can move between modules. Format
1 stored the module too, and reading ignores it.
"""

import copy
import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from pcos_automl.errors import import_library
from pcos_automl.pipeline.stages import STAGES

_PACKAGE = "pcos_automl"
# Beyond those that skops trusts itself. A component lists its own in the registry.
TRUSTED_TYPES = frozenset(
    (
        "pcos_automl.components.preparer.Preparer",
        "pcos_automl.components.registry.Step",
        "pcos_automl.model.archive.SavedXGBoost",
        "pcos_automl.model.fitted.ColumnReader",
        "pcos_automl.pipeline.classifier.RecipeClassifier",
        "pcos_automl.pipeline.recipe.Recipe",
        "pcos_automl.pipeline.stack.Combiner",
        "pcos_automl.pipeline.stack.Panel",
        "pcos_automl.pipeline.unknown_classifier.AveragingClassifier",
        "pcos_automl.pipeline.unknown_mixture.Mixture",
        "pcos_automl.measures.outcome.decision.SensitivityTable",
        "numpy.dtype",
        *(
            name
            for stage in STAGES.values()
            for component in stage.components.values()
            for name in component.stores
        ),
    )
)
_MODULES = {
    name.rpartition(".")[2]: name.rpartition(".")[0]
    for name in TRUSTED_TYPES
    if name.startswith(f"{_PACKAGE}.")
}
_OUR_TYPE = re.compile(rf'("__class__": "(\w+)",\s*"__module__": )"{_PACKAGE}(?:\.[\w.]+)?"')


@dataclass(frozen=True)
class SavedXGBoost:
    """An XGBoost classifier in the library's model format, the one that later versions read."""

    model: bytes
    settings: dict[str, Any]


def pack(pipeline: Pipeline) -> bytes:
    archive = import_library("skops.io").dumps(_converted(pipeline, _save_xgboost))
    return _with_modules(archive, dict.fromkeys(_MODULES, _PACKAGE), zipfile.ZIP_DEFLATED)


def unpack(archive: bytes) -> Any:
    skops = import_library("skops.io")
    stored = skops.loads(_with_modules(archive, _MODULES), trusted=list(TRUSTED_TYPES))
    return _converted(stored, _load_xgboost)


def foreign_types(archive: bytes) -> str:
    """The types in a skops archive that are not trusted, in words; empty if there are none."""
    held = import_library("skops.io").get_untrusted_types(data=_with_modules(archive, _MODULES))
    return ", ".join(sorted(set(held) - TRUSTED_TYPES))


def _with_modules(
    archive: bytes, modules: dict[str, str], compression: int = zipfile.ZIP_STORED
) -> bytes:
    """The archive with each of our types under the module that is given for its name."""

    def moved(found: re.Match[str]) -> str:
        return f'{found[1]}"{modules[found[2]]}"' if found[2] in modules else found[0]

    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(archive)) as old,
        zipfile.ZipFile(buffer, "w", compression) as new,
    ):
        for name in old.namelist():
            content = old.read(name)
            if name == "schema.json":
                content = _OUR_TYPE.sub(moved, content.decode()).encode()
            new.writestr(name, content)
    return buffer.getvalue()


def _converted(part: Any, convert: Callable[[Any], Any]) -> Any:
    """A copy of a pipeline, with `convert` applied to every learner in it."""
    if type(part) in (list, tuple):
        return type(part)(_converted(item, convert) for item in part)
    ours = isinstance(part, BaseEstimator) and type(part).__name__ in _MODULES
    if not (ours or isinstance(part, Pipeline)):
        return convert(part)
    twin = copy.copy(part)
    vars(twin).update({name: _converted(item, convert) for name, item in vars(part).items()})
    return twin


def _save_xgboost(part: Any) -> Any:
    if type(part).__name__ != "XGBClassifier":
        return part
    settings = {name: value for name, value in part.get_params().items() if value is not None}
    return SavedXGBoost(bytes(part.get_booster().save_raw("ubj")), settings)


def _load_xgboost(part: Any) -> Any:
    if not isinstance(part, SavedXGBoost):
        return part
    learner = import_library("xgboost").XGBClassifier(**part.settings)
    learner.load_model(bytearray(part.model))
    return learner
