"""Generated scans: speckle, with dark follicles in the positive class."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter

from pcos_automl.data.images.scans import open_scan

SIDE = 160


def phantom(seed, follicles=0, region=(0.15, 0.85)):
    rng = np.random.default_rng(seed)
    grains = [gaussian_filter(rng.normal(size=(SIDE, SIDE)), sigma) for sigma in (1.2, 9)]
    tissue = 120 + sum(22 * grain / grain.std() for grain in grains)
    shade = Image.new("L", (SIDE, SIDE), 255)
    for centre in rng.uniform(*region, (follicles, 2)) * SIDE:
        ImageDraw.Draw(shade).circle(tuple(centre), rng.uniform(6, 10), fill=40)
    return Image.fromarray((tissue * np.asarray(shade) / 255).clip(0, 255).astype(np.uint8))


def save(image, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)
    return open_scan(path)


def write_classes(root, count):
    """`count` scans in each of `normal/` and `pcos/`."""
    for index in range(count):
        save(phantom(index), root / "normal" / f"normal ({index}).png")
        save(phantom(1000 + index, follicles=6), root / "pcos" / f"pcos ({index}).png")
    return root
