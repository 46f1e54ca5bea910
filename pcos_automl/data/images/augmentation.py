"""Altered copies of a scan, to be trained on and never scored."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from pcos_automl.data.images.scans import Scan, square

COPIES = 3
MAX_DEGREES = 15
MAX_SHIFT = 0.1
CONTRAST = (0.8, 1.25)
SHARPNESS = (1.0, 2.0)


def views(scan: Scan, side: int, numbers: Sequence[int]) -> list[Image.Image]:
    """Square views of a scan: number 0 is the scan itself, and the others are augmented copies.

    A copy depends only on the pixels and its number, so every study can share its features.
    """
    image = square(scan.load(), side)
    seed = int(scan.digest, 16)
    return [_augment(image, seed, number) if number else image for number in numbers]


def _augment(image: Image.Image, seed: int, number: int) -> Image.Image:
    rng = np.random.default_rng([seed, number])
    # Left and right only: the probe is always at the top, and shadows fall away from it.
    if number % 2:
        image = ImageOps.mirror(image)
    image = ImageEnhance.Contrast(image).enhance(rng.uniform(*CONTRAST))
    image = ImageEnhance.Sharpness(image).enhance(rng.uniform(*SHARPNESS))
    right, down = rng.uniform(-MAX_SHIFT, MAX_SHIFT, 2) * image.width
    angle = rng.uniform(-MAX_DEGREES, MAX_DEGREES)
    return image.rotate(angle, Image.Resampling.BILINEAR, translate=(right, down))
