"""pipeline.py: the script in an export that rebuilds its pipeline."""

from dataclasses import fields

from pcos_automl.model.manifest import Manifest

_SCRIPT = '''"""Rebuild this model's pipeline and refit it: python pipeline.py [TRAINING_DATA]"""

import sys
from pathlib import Path

from pcos_automl import DataOptions, Recipe, Step, refit

RECIPE = {recipe}
OPTIONS = {options}
SEED = {seed}

if __name__ == "__main__":
    data = sys.argv[1] if len(sys.argv) > 1 else None
    model = refit(RECIPE, data, OPTIONS, SEED, folder=Path(__file__).parent)
    print(model.pipeline)
    print("Columns:", model.features)
    print("Threshold:", model.manifest.threshold)
'''


def script(manifest: Manifest) -> str:
    origin = manifest.origin
    options = _call(origin.data_options, defaults=False)
    return _SCRIPT.format(recipe=_call(manifest.recipe), options=options, seed=int(origin.seed))


def _call(value: object, *, defaults: bool = True) -> str:
    """A dataclass as the call that makes it, a field on each line."""
    shown = [f for f in fields(value) if defaults or getattr(value, f.name) != f.default]  # type: ignore[arg-type]
    if not shown:
        return f"{type(value).__name__}()"
    lines = "".join(f"    {field.name}={getattr(value, field.name)!r},\n" for field in shown)
    return f"{type(value).__name__}(\n{lines})"
