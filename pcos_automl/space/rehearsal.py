"""Try a user's settings on a toy table, so that a wrong one is named before a search starts."""

import re
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from pcos_automl.components.component import Component
from pcos_automl.components.registry import Step
from pcos_automl.components.samplers import resample
from pcos_automl.errors import LibraryError, OptionError
from pcos_automl.pipeline.stages import STAGES
from pcos_automl.space.definition import Range, Value


def rehearse(
    key: str, choices: Mapping[str, Mapping[str, Range | list[Value]]], label: str
) -> None:
    """Fit each component once with each listed value, or each end of a range."""
    for name, settings in choices.items():
        grids = {
            parameter: [values.low, values.high] if isinstance(values, Range) else values
            for parameter, values in settings.items()
        }
        # A value may be valid only beside another setting, such as a penalty beside its solver.
        first = {parameter: values[0] for parameter, values in grids.items()}
        component = STAGES[key].components[name]
        for parameter, values in grids.items():
            for value in values:
                problem = _problem(key, component, Step(name, {parameter: value}))
                if problem and _problem(key, component, Step(name, {**first, parameter: value})):
                    where = f"{key}.{name}.{parameter}"
                    raise OptionError(f"{label} is not valid. {where} = {value!r}: {problem}")


def _problem(key: str, component: Component, step: Step) -> str | None:
    if component.path is None:
        return "this entry takes no settings."
    X, y = np.random.default_rng(0).normal(size=(60, 4)), (np.arange(60) % 3 == 0).astype(int)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            built = component.build(step.params, 0)
            if key == "sampler":
                resample(step, X, y)
            else:
                built.fit(X, y)
            if unknown := _unknown_keywords(built, component, step):
                return f"{component.title} has no setting {unknown}."
    except LibraryError:
        raise
    except Exception as error:  # Each library has error classes of its own.
        return str(error).strip().partition("\n")[0]
    return None


def _unknown_keywords(built: Any, component: Component, step: Step) -> str | None:
    """XGBoost and LightGBM take any keyword, and ignore a misspelt one."""
    if not (component.path or "").startswith(("xgboost", "lightgbm")):
        return None
    known = {*type(built)().get_params(), *component.fixed}
    # LightGBM's class names only some settings. A saved model lists them all, as "[name: value]".
    if hasattr(built, "booster_"):
        known.update(re.findall(r"^\[(\w+):", built.booster_.model_to_string(), re.MULTILINE))
    return next((name for name in step.params if name not in known), None)
