"""The one change to how a library loads. It is made only in the command's own process."""

import sys
from typing import Any

_ARRAY_ADAPTERS = ("torch", "dask.array")


def skip_array_adapters() -> None:
    """Keep scikit-learn's adapters for other array libraries, which no command uses, from loading.

    skops imports every module of scikit-learn, and the adapter for torch imports torch: seconds
    for each command that opens a model. Python takes None here for a module that is absent.
    """
    modules: dict[str, Any] = sys.modules
    for library in _ARRAY_ADAPTERS:
        modules.setdefault(f"sklearn.externals.array_api_compat.{library}", None)
