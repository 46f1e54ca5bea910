"""AutoML for small clinical data sets. Names load on first use, so that the command starts fast."""

import importlib
from typing import Any

_SELECTORS = (
    "Anova ChiSquare ChiSquareAnova EEFOA EnsembleFilter EnsembleWrapper Forest Lasso MRMR "
    "MutualInfo PCA RFE ReliefF XGBoost"
)
_MODULES = {
    "PipelineSearch": "api.classifier",
    "open_study": "study.study",
    "load_model": "model.folder",
    "refit": "api.refit",
    "DataOptions": "data.options",
    "demo_frame": "data.demo",
    "Recipe": "pipeline.recipe",
    "RecipeClassifier": "pipeline.classifier",
    "Step": "components.registry",
    "PPCAImputer": "components.ppca",
    "jensen_shannon_stability": "measures.stability",
    "nogueira_stability": "measures.stability",
    "PcosAutomlError": "errors",
    **{f"{name}Selector": "components.selectors" for name in _SELECTORS.split()},
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
