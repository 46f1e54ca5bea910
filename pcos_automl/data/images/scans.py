"""Decode an image file of any colour mode and depth into 8-bit RGB."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageOps, UnidentifiedImageError

from pcos_automl.errors import DataError, import_library

FORMATS = ("PNG", "JPEG", "BMP", "TIFF")
DEPTHS = (8, 10, 12, 14, 16)
# Pillow decodes outside the interpreter lock, and a GPU outruns one decoder many times.
DECODERS = min(os.cpu_count() or 1, 8)


@dataclass(frozen=True)
class Scan:
    """An image that decodes. `digest` hashes its pixels, so a renamed file is the same scan."""

    path: Path
    digest: str
    width: int
    height: int
    encoding: str

    def load(self) -> Image.Image:
        return _decode(self.path)[0]


def open_scan(path: Path) -> Scan:
    image, encoding = _decode(path)
    digest = hashlib.sha256(repr(image.size).encode() + image.tobytes()).hexdigest()
    return Scan(path, digest, image.width, image.height, encoding)


def open_scans(paths: Sequence[Path | None]) -> tuple[dict[int, Scan], dict[int, str]]:
    """By position: the scans that decode, and why the others do not ("" for no path)."""

    def attempt(position: int) -> Scan | str:
        path = paths[position]
        try:
            return open_scan(path) if path else ""
        except DataError as error:
            return str(error)

    with ThreadPoolExecutor(DECODERS) as pool:
        opened = list(enumerate(pool.map(attempt, range(len(paths)))))
    scans = {position: scan for position, scan in opened if isinstance(scan, Scan)}
    return scans, {position: fault for position, fault in opened if isinstance(fault, str)}


def square(image: Image.Image, side: int) -> Image.Image:
    """Stretch to a square. A centre crop, as is usual for photographs, could cut off a lesion."""
    return image.resize((side, side), Image.Resampling.BICUBIC)


def _decode(path: Path) -> tuple[Image.Image, str]:
    try:
        with Image.open(path, formats=FORMATS) as file:
            deep = file.mode.startswith("RGB") and ";16" in str(file.tile[0].args)
            image = _deep_colour(path) if deep else ImageOps.exif_transpose(file)
            return _to_rgb(image), f"{file.format} {file.mode}"
    except UnidentifiedImageError as error:
        raise DataError(f"{path} is not a PNG, JPEG, BMP or TIFF image") from error
    # Pillow's decoders report damage with many error classes, SyntaxError among them.
    except Exception as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"{path} cannot be read ({cause})") from error


def _deep_colour(path: Path) -> Image.Image:
    """Of 16 bits a colour, Pillow keeps the high eight, which leaves a 12-bit scan black."""
    cv2 = import_library("cv2")
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    return _eight_bits(pixels[..., ::-1])


def _eight_bits(pixels: ArrayLike) -> Image.Image:
    values = np.nan_to_num(np.asarray(pixels, dtype=np.float64), posinf=0, neginf=0)
    values -= min(values.min(), 0)
    # Scanners keep 10 to 14 bits in a 16-bit file, and the file does not say how many.
    whites = [1, *(2**bits - 1 for bits in DEPTHS), values.max()]
    white = next(white for white in whites if white >= values.max())
    return Image.fromarray(np.rint(values * 255 / white).astype(np.uint8))


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow's own conversion clips at 255, which turns a 16-bit scan white.
        image = _eight_bits(np.asarray(image))
    elif image.has_transparency_data:
        black = Image.new("RGBA", image.size, "black")
        image = Image.alpha_composite(black, image.convert("RGBA"))
    return image.convert("RGB")
