"""Whether two images show the same scan, perhaps flipped, shifted, zoomed or rotated.

SIFT keypoints (Lowe 2004) propose how one image maps on to the other. The tissue must then agree
under that map, because keypoints alone also match a scanner's frame and lettering.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from pcos_automl.data.images.scans import Scan, square
from pcos_automl.errors import import_library
from pcos_automl.measures.arrays import Floats

if TYPE_CHECKING:
    import cv2
else:
    cv2 = import_library("cv2")

Bytes: TypeAlias = NDArray[np.uint8]

SIDE = 256
KEYPOINTS = 400
LOWE_RATIO = 0.8
MIN_INLIERS = 6
MAX_ZOOM = 3
TILE = 32
MIN_TILES = 8
# Unrelated scans score about 0 and copies about 1. Neighbouring frames of a clip lie between.
MIN_AGREEMENT = 0.3


@dataclass(frozen=True, eq=False)
class Sketch:
    """A scan as a grey square: where it shows tissue, its keypoints and their descriptors."""

    pixels: Bytes
    tissue: Bytes
    points: Floats
    descriptors: Bytes


@contextmanager
def one_thread() -> Iterator[None]:
    """The steps here are tiny, and threads that share them mostly wait for each other."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(threads)


def sketch(scan: Scan) -> Sketch:
    pixels = np.asarray(square(scan.load().convert("L"), SIDE))
    tissue = _tissue(pixels)
    # Ultrasound has little contrast, and the default threshold leaves a dark scan no keypoints.
    # OpenCV applies its own limit before the mask, so lettering would use that limit up.
    found, descriptors = cv2.SIFT.create(contrastThreshold=0.01).detectAndCompute(pixels, tissue)
    best = np.argsort([-keypoint.response for keypoint in found], kind="stable")[:KEYPOINTS]
    points = np.array([found[index].pt for index in best], np.float32).reshape(-1, 2)
    kept = np.array([descriptors[index] for index in best], np.uint8).reshape(-1, 128)
    return Sketch(pixels, tissue, points, kept)


def mirror(descriptors: Bytes) -> Bytes:
    """The descriptors of the mirrored image: their 4 x 4 cells and 8 directions, reordered."""
    return descriptors.reshape(-1, 4, 4, 8)[:, ::-1][..., -np.arange(8)].reshape(-1, 128)


def agreement(first: Sketch, second: Sketch) -> float:
    """How well the fine texture correlates, under the best alignment found."""
    return max(_correlation(first, second, way) for way in _alignments(first, second))


def _alignments(first: Sketch, second: Sketch) -> Iterator[Floats]:
    # Neighbouring frames of a clip line up as they are, yet may share few keypoints.
    yield np.eye(2, 3)
    if min(len(first.points), len(second.points)) < MIN_INLIERS:
        return
    for descriptors in (first.descriptors, mirror(first.descriptors)):
        ours, theirs = _match(descriptors, second.descriptors)
        if len(ours) < MIN_INLIERS:
            continue
        affine, inliers = cv2.estimateAffine2D(
            first.points[ours], second.points[theirs], maxIters=500
        )
        if affine is not None and inliers.sum() >= MIN_INLIERS and np.isfinite(affine).all():
            zooms = np.linalg.svd(affine[:, :2], compute_uv=False)
            if zooms.min() > 1 / MAX_ZOOM and zooms.max() < MAX_ZOOM:
                yield np.asarray(affine, float)


def _match(first: Bytes, second: Bytes) -> tuple[NDArray[Any], NDArray[Any]]:
    """Positions of the mutual nearest descriptors that pass Lowe's ratio test."""
    ours, theirs = first.astype(np.float32), second.astype(np.float32)
    # One matrix product is several times faster than OpenCV's brute-force matcher.
    distances = (ours**2).sum(1)[:, None] + (theirs**2).sum(1) - 2 * ours @ theirs.T
    rows, nearest = np.arange(len(ours)), distances.argmin(1)
    best = distances[rows, nearest]
    mutual = best <= distances.min(0)[nearest]
    distances[rows, nearest] = np.inf
    kept = mutual & (best < LOWE_RATIO**2 * distances.min(1))
    return rows[kept], nearest[kept]


def _correlation(first: Sketch, second: Sketch, affine: Floats) -> float:
    """The correlation of texture reached in three quarters of the tiles that show tissue."""

    def warp(pixels: Bytes) -> NDArray[Any]:
        return cv2.warpAffine(pixels, affine, (SIDE, SIDE))

    shared = _tiles(warp(first.tissue) & second.tissue)
    usable = shared.mean(1) > 0.25
    if usable.sum() < MIN_TILES:
        return 0.0
    ours = (_tiles(_texture(warp(first.pixels))) * shared)[usable]
    theirs = (_tiles(_texture(second.pixels)) * shared)[usable]
    energy = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    return float(np.quantile((ours * theirs).sum(1) / np.maximum(energy, 1e-6), 0.25))


def _tissue(pixels: Bytes) -> Bytes:
    """1 away from flat background, and so from the fan's edge and the lettering around it."""
    span = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    textured = (span > 1).astype(np.uint8)
    inside = cv2.erode(textured, np.ones((19, 19), np.uint8), borderValue=0)
    return np.asarray(inside, np.uint8)


def _texture(pixels: NDArray[Any]) -> Floats:
    """Detail finer than anatomy, which patients share, and coarser than compression noise."""
    values = pixels.astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(values, (0, 0), sigma) for sigma in (1, 3))
    # Clipped, or one bright letter or caliper would outweigh the rest of its tile.
    return np.subtract(fine, coarse, dtype=np.float32).clip(-2, 2)


def _tiles(values: NDArray[Any]) -> Floats:
    count = SIDE // TILE
    return values.reshape(count, TILE, count, TILE).swapaxes(1, 2).reshape(count**2, -1)
