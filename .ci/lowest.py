"""Print the lowest version that pyproject.toml allows of each library that users install."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

# On Linux their lowest versions are a download of several gigabytes.
NOT_TRIED = ("torch", "torchvision")

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
extras = [project["optional-dependencies"][name] for name in ("torch", "cluster", "postgres")]
for group in (project["dependencies"], *extras):
    for library in map(Requirement, group):
        (lowest,) = (bound.version for bound in library.specifier if bound.operator == ">=")
        if library.name not in NOT_TRIED:
            print(f"{library.name}=={lowest}")
