"""A fitted pipeline as a skops archive, which may hold only the types that are listed here."""

import importlib
import io
import re
import sys
import zipfile
from functools import cache
from typing import Any

_OURS = (
    "components.mlp.MLPClassifier",
    "components.ppca.PPCAImputer",
    "components.preparer.Preparer",
    "components.registry.Step",
    "components.scalers.IQRClipper",
    "components.scalers.QuantileScaler",
    "components.weighted_average.WeightedAverage",
    "model.fitted.ColumnReader",
    "pipeline.classifier.RecipeClassifier",
    "pipeline.recipe.Recipe",
    "pipeline.stack.Combiner",
    "pipeline.stack.Panel",
)

# Beyond those that skops trusts itself.
TRUSTED_TYPES = (
    *(f"pcos_automl.{name}" for name in _OURS),
    "catboost.core.CatBoostClassifier",
    "collections.OrderedDict",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBMClassifier",
    "numpy.dtype",
    "sklearn.tree._tree.Tree",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
)


@cache
def _skops() -> Any:
    """skops imports all of scikit-learn, whose array adapters would spend seconds on torch."""
    adapters = {f"sklearn.externals.array_api_compat.{name}" for name in ("torch", "dask.array")}
    hidden: dict[str, Any] = dict.fromkeys(adapters - sys.modules.keys())
    sys.modules.update(hidden)
    try:
        return importlib.import_module("skops.io")
    finally:
        for name in hidden:
            sys.modules.pop(name, None)


def _relocated(archive: bytes) -> bytes:
    """The archive with each of our classes under the module where it lives now."""
    homes = {name.rpartition(".")[2]: name.rpartition(".")[0] for name in _OURS}

    def home(found: re.Match[str]) -> str:
        if found[2] not in homes:
            return found[0]
        return f'{found[1]}"pcos_automl.{homes[found[2]]}"'

    ours = r'("__class__": "(\w+)",\s*"__module__": )"pcos_automl[\w.]*"'
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == "schema.json":
                content = re.sub(ours, home, content.decode()).encode()
            new.writestr(name, content)
    return buffer.getvalue()


def pack(pipeline: object) -> bytes:
    return bytes(_skops().dumps(pipeline, compression=zipfile.ZIP_DEFLATED))


def unpack(archive: bytes) -> Any:
    return _skops().loads(_relocated(archive), trusted=list(TRUSTED_TYPES))


def foreign_types(archive: bytes) -> str:
    """The types in a skops archive that are not trusted, in words; empty if there are none."""
    held = _skops().get_untrusted_types(data=_relocated(archive))
    return ", ".join(sorted(set(held) - set(TRUSTED_TYPES)))
