"""DATA that holds images, as a table with a column of paths. Needs no torch."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pcos_automl.data.dataset import Finding
from pcos_automl.data.images.files import class_of, is_image_name, list_folder
from pcos_automl.data.images.scans import Scan, open_scans
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.cells import texts
from pcos_automl.data.read.files import read_table
from pcos_automl.data.read.table import Table, frame_table
from pcos_automl.data.wording import counted, listed, named, quoted
from pcos_automl.errors import DataError

IMAGE, CLASS = "image", "class"
_SAMPLED_ROWS = 200


def read_source(path: Path, options: DataOptions) -> Table:
    """Read a table, or list a folder of images as one."""
    return folder_table(path) if path.is_dir() else read_table(path, options)


def folder_table(path: Path, image: str = IMAGE, label: str = CLASS) -> Table:
    """A row for each image in a folder, or for one image: its path, and its class folder if any."""
    if not path.is_dir():
        return frame_table(pd.DataFrame({image: [path.name], label: [None]}), path.stem)
    listing = list_folder(path)
    cells = {image: [file.as_posix() for file in listing.images]}
    frame = pd.DataFrame(cells | {label: list(map(class_of, listing.images))})
    # Messages count rows from 1, as `explain --row` does.
    table = replace(frame_table(frame, path.resolve().name), rows=np.arange(len(frame)) + 1)
    if not listing.strays:
        return table
    strays = named((file.as_posix() for file in listing.strays), 5)
    message = f"Skipped {counted(len(listing.strays), 'stray file')}: {strays}."
    return replace(table, findings=(Finding("stray_files", message),))


def image_column(table: Table, options: DataOptions) -> str | None:
    """The column of image paths, unless there is none or `--drop` names it."""
    dropped = {table.header.find(name) for name in options.drop}
    found = []
    for at, cells in enumerate(table.cells):
        if at not in dropped and not isinstance(cells, np.ndarray):
            sample = list(filter(str.strip, texts(cells.drop_null()[:_SAMPLED_ROWS])))
            if sum(map(is_image_name, sample)) > len(sample) / 2:
                found.append(table.names[at])
    if len(found) > 1:
        raise DataError(
            f"Several columns name images: {named(found)}. Pass --drop for all but one, or give "
            "each image its own row and name the patient with --group."
        )
    return found[0] if found else None


def open_rows(table: Table, column: str, path: Path) -> tuple[dict[int, Scan], str]:
    """The scans that decode, by their row's position, and a sentence that names the others."""
    root = path if path.is_dir() else path.parent
    scans, faults = open_scans([_locate(cell, root) for cell in table.text(column)])
    reasons = (fault or f"{table.place(at)} names no image" for at, fault in faults.items())
    unread = listed(reasons, len(faults), 50 if scans else 3)
    if not scans:
        message = f"No image can be read: {unread}."
        if not path.is_dir():
            message += " Paths start from the table's folder;"
            message += f" --drop {quoted(column)} ignores them."
        raise DataError(message)
    return scans, f"{counted(len(faults), 'image')} cannot be read: {unread}." if faults else ""


def _locate(cell: str, root: Path) -> Path | None:
    if not cell.strip():
        return None
    # Tables that were made on Windows, or for a script run from the working folder, are common.
    portable = cell.strip().replace("\\", "/")
    places = [root / cell, root / portable, Path(portable)]
    return next(filter(os.path.isfile, places), places[1])
