"""The paper's classical image processing. It names the steps but none of their settings."""

from collections.abc import Sequence

import cv2
import numpy as np

from pcos_automl.data.images.augmentation import COPIES, views
from pcos_automl.data.images.matching import Bytes
from pcos_automl.data.images.scans import Scan

MEDIAN_WINDOW = 5
KERNEL = np.ones((3, 3), np.uint8)
MARK_RADIUS = 3


def mark_key_regions(grey: Bytes) -> Bytes:
    """Equalise, median filter, erode, dilate and threshold; ring the ORB key points on the scan."""
    smooth = cv2.medianBlur(cv2.equalizeHist(grey), MEDIAN_WINDOW)
    opened = cv2.dilate(cv2.erode(smooth, KERNEL), KERNEL)
    _, segmented = cv2.threshold(opened, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    marked = grey.copy()
    for keypoint in cv2.ORB.create().detect(segmented):
        cv2.circle(marked, tuple(map(round, keypoint.pt)), MARK_RADIUS, (255,))
    return marked


def pixel_squares(scans: Sequence[Scan], side: int, size: int) -> tuple[Bytes, Bytes]:
    """Grey squares of the scans and then of their copies: as they are, and with regions marked."""
    raw, marked = np.empty((2, COPIES + 1, len(scans), size, size), np.uint8)
    for at, scan in enumerate(scans):
        for number, view in enumerate(views(scan, side, range(COPIES + 1))):
            grey = np.asarray(view.convert("L"))
            for squares, pixels in ((raw, grey), (marked, mark_key_regions(grey))):
                squares[number, at] = cv2.resize(pixels, (size, size), interpolation=cv2.INTER_AREA)
    return raw.reshape(-1, size, size), marked.reshape(-1, size, size)
