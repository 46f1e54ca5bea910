"""Run scans through a network in batches, each distinct view once ever."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import groupby
from operator import itemgetter

import numpy as np
from PIL import Image

from pcos_automl.data.dataset import Block
from pcos_automl.data.images.augmentation import views
from pcos_automl.data.images.cache import ArrayCache
from pcos_automl.data.images.network import Network
from pcos_automl.data.images.progress import progress
from pcos_automl.data.images.scans import Scan
from pcos_automl.data.schema import Column, image_feature_name
from pcos_automl.data.wording import counted
from pcos_automl.measures.arrays import Floats


def embed(network: Network, scans: Sequence[Scan], copies: int = 0) -> Block:
    """Features of the scans, then of every scan's first augmented copy, then its second..."""
    values = _encode(network, scans, copies, "pooled", network.embed)
    names = (image_feature_name(network.backbone.name, at) for at in range(values.shape[1]))
    return Block(tuple(map(Column, names)), values)


def feature_maps(network: Network, scans: Sequence[Scan], copies: int = 0) -> Floats:
    """Unpooled feature maps of the scans in grey, in the row order of `embed`."""

    def grey_maps(images: Sequence[Image.Image]) -> Floats:
        return network.feature_maps([image.convert("L").convert("RGB") for image in images])

    return _encode(network, scans, copies, "maps", grey_maps)


def _encode(
    network: Network,
    scans: Sequence[Scan],
    copies: int,
    kind: str,
    compute: Callable[[Sequence[Image.Image]], Floats],
) -> Floats:
    cache = ArrayCache(f"{network.backbone.digest[:32]}-{network.side}-{kind}")
    rows = defaultdict(list)
    for row in range(len(scans) * (copies + 1)):
        number, position = divmod(row, len(scans))
        rows[_key(scans[position], number)].append(row)
    values: Floats = np.empty(0)

    def place(key: str, features: Floats) -> None:
        nonlocal values
        if not values.size:
            values = np.empty((len(scans) * (copies + 1), *features.shape), features.dtype)
        values[rows[key]] = features

    missing = []
    for key, (row, *_) in rows.items():
        number, position = divmod(row, len(scans))
        if (stored := cache.get(key)) is None:
            missing.append((scans[position], number))
        else:
            place(key, stored)
    if not missing:
        return values

    def run(batch: list[tuple[Scan, int]]) -> Floats:
        images = []
        for scan, wanted in groupby(batch, key=itemgetter(0)):
            images += views(scan, network.side, [number for _, number in wanted])
        features = compute(images)
        for view, one in zip(batch, features, strict=True):
            cache.put(_key(*view), one)
        return features

    # A scan's copies go together, so that it is decoded once.
    missing.sort(key=lambda view: view[0].digest)
    step, count = network.batch_size, len({scan for scan, _ in missing})
    batches = [missing[start : start + step] for start in range(0, len(missing), step)]
    task = f"Embedding {counted(count, 'image')} with {network.backbone.name} on {network.device}"
    with closing(network.map(run, batches)) as results:
        for batch, features in zip(progress(batches, task), results, strict=True):
            for view, one in zip(batch, features, strict=True):
                place(_key(*view), one)
    return values


def _key(scan: Scan, number: int) -> str:
    return f"{scan.digest}-{number}"
