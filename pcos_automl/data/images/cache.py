"""Arrays kept between runs, in a folder that only its owner can read."""

import contextlib
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Raise this whenever decoding, augmentation, pooling or matching changes what they compute.
VERSION = 1


def cache_folder() -> Path:
    """`PCOS_AUTOML_CACHE`, or else the platform's place for a user's caches."""
    if chosen := os.environ.get("PCOS_AUTOML_CACHE"):
        return Path(chosen)
    usual = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
    return Path(os.environ.get(variable) or usual) / "pcos-automl"


@dataclass(frozen=True)
class ArrayCache:
    """One kind of array, a file for each key. A fault costs time, never a result."""

    name: str

    @property
    def folder(self) -> Path:
        return cache_folder() / f"images-{VERSION}" / self.name

    def get(self, key: str) -> NDArray[Any] | None:
        """The stored array, or None if it is absent or fails the archive's checksum."""
        try:
            with (self.folder / f"{key}.npz").open("rb") as file, np.load(file) as archive:
                return np.asarray(archive[key])
        # A damaged archive raises whatever the byte that changed leads to.
        except Exception:
            return None

    def put(self, key: str, values: NDArray[Any]) -> None:
        """Store an array in one step, so that a kill or another run sees all of it or none."""
        folder = self.folder
        with contextlib.suppress(OSError):
            for level in (folder.parent.parent, folder.parent, folder):
                level.mkdir(mode=0o700, parents=True, exist_ok=True)
            handle, draft = tempfile.mkstemp(dir=folder)
            try:
                with os.fdopen(handle, "wb") as file:
                    np.savez(file, allow_pickle=False, **{key: values})
                Path(draft).replace(folder / f"{key}.npz")
            finally:
                Path(draft).unlink(missing_ok=True)
