"""Finds what the camera never saw: transparent areas, and the black corners round a circular field."""

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Polygon, affinity

from xylokey.imaging.masks import Area, area_of, trace
from xylokey.imaging.pixels import fitted, overview
from xylokey.imaging.stored import StoredPixels

_ALPHA_PX = 2048
_CORNERS_PX = 256
_BLACK = 0.15
"""Of the image's bright level. Stray light lifts the corners of a photo through the eyepiece this far."""
_THINNEST_PX = 5
"""At `_CORNERS_PX`. Black walls and rays are thinner, and so do not join a corner."""
_SMALLEST_CORNER = 0.001
"""Of the image's area."""


def margins(pixels: StoredPixels) -> Area:
    masks = [_black_corners(pixels)]
    if pixels.has_alpha:
        masks.append(pixels.opacity(fitted(pixels, _ALPHA_PX)) < 128)
    shapes = [
        affinity.scale(
            trace(mask), pixels.width / mask.shape[1], pixels.height / mask.shape[0], origin=(0, 0)
        )
        for mask in masks
        if mask.any()
    ]
    return area_of(shapely.union_all(shapes)) if shapes else Polygon()


def _black_corners(pixels: StoredPixels) -> NDArray[np.bool_]:
    # A look at the corners alone spares most images a whole reading.
    side = min(_THINNEST_PX, pixels.width, pixels.height)
    boxes = [(x, y, x + side, y + side) for x in (0, pixels.width - side) for y in (0, pixels.height - side)]
    if all(pixels.read(box, (side, side), grey=True).mean() > _BLACK * 255 for box in boxes):
        return np.zeros((1, 1), bool)
    grey = overview(pixels, _CORNERS_PX, grey=True)
    black = grey <= _BLACK * np.percentile(grey, 99)
    corners = np.ix_([0, -1], [0, -1])
    thick = cv2.morphologyEx(black.view(np.uint8), cv2.MORPH_OPEN, np.ones((_THINNEST_PX,) * 2, np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(thick)
    large = stats[:, cv2.CC_STAT_AREA] >= _SMALLEST_CORNER * grey.size
    found = np.isin(labels, [label for label in map(int, labels[corners].flat) if label and large[label]])
    # The rim of a field is blurred, and its dim half is still lighter than the threshold.
    return np.asarray(
        found | (cv2.dilate(found.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) > 0)
    )
