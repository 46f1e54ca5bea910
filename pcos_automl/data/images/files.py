"""Find the images in a folder, and the class and split that their subfolders name."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from pcos_automl.errors import DataError

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff")
SPLITS = ("train", "training", "val", "valid", "validation", "test", "testing")
MASK = re.compile(r"[ _-]mask([ _-]?\d+)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Listing:
    """A folder's images and its other files, as sorted paths relative to it."""

    images: tuple[Path, ...]
    strays: tuple[Path, ...]


def is_image_name(name: str) -> bool:
    return name.strip().lower().endswith(SUFFIXES)


def list_folder(root: Path) -> Listing:
    """List every file below `root`. A segmentation mask beside its scan is a stray file."""
    files = sorted((path.relative_to(root) for path in _walk(root)), key=Path.as_posix)
    stems = {(path.parent, path.stem) for path in files if is_image_name(path.name)}

    def is_scan(path: Path) -> bool:
        outlined = MASK.sub("", path.stem)
        is_mask = outlined != path.stem and (path.parent, outlined) in stems
        return is_image_name(path.name) and not is_mask

    images = tuple(filter(is_scan, files))
    if not images:
        raise DataError(
            f"{root} holds no PNG, JPEG, BMP or TIFF image. Give a table, or a folder with one "
            "subfolder of images for each class. Export DICOM files as PNG first."
        )
    return Listing(images, tuple(path for path in files if not is_scan(path)))


def split_of(path: Path) -> str | None:
    """The train, validation or test folder that a relative path lies in."""
    return next((part.lower() for part in path.parent.parts if part.lower() in SPLITS), None)


def class_of(path: Path) -> str | None:
    """The first folder of a relative path that is not a split."""
    return next((part for part in path.parent.parts if part.lower() not in SPLITS), None)


def _walk(root: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise DataError(f"{error.filename} cannot be listed ({error.strerror}).") from error

    def visible(names: list[str]) -> list[str]:
        return sorted(name for name in names if not name.startswith((".", "__MACOSX")))

    found: list[Path] = []
    visited: set[Path] = set()
    for folder, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        # Class folders are often links, and a link can lead back up the tree.
        target = Path(folder).resolve()
        folders[:] = [] if target in visited else visible(folders)
        if target not in visited:
            found += [Path(folder, name) for name in visible(files)]
        visited.add(target)
    return found
