"""The versions that a fit's result depends on."""

import platform
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata

_LIBRARIES = (
    "pcos-automl scikit-learn imbalanced-learn xgboost xgboost-cpu lightgbm catboost numpy scipy "
    "pandas optuna skops"
)


def library_versions() -> dict[str, str]:
    """The versions of Python and of the libraries that a fitted model depends on."""
    found = {"python": platform.python_version()}
    for name in _LIBRARIES.split():
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def changed_libraries(expected: Mapping[str, str]) -> str:
    """The libraries that are installed in another version, in words; empty if there are none."""
    found = library_versions()
    return ", ".join(
        f"{name} {found[name]} instead of {version}"
        for name, version in expected.items()
        if name != "python" and found.get(name, version) != version
    )
