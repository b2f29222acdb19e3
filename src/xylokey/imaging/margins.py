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
_AS_BLACK = 6
"""Levels of 255."""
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
    found = _from_corners(grey <= _BLACK * np.percentile(grey, 99))
    if found.any() and not found.all():
        # Dark rays may run into a corner. Within the field's hull, only what is as black as that counts.
        hull = cv2.convexHull(cv2.findNonZero((~found).view(np.uint8)))
        within = cv2.fillConvexPoly(np.zeros_like(grey), hull, (1,)) > 0
        level = np.median(grey[found & ~within] if (found & ~within).any() else grey[found])
        found = _from_corners(found & (~within | (grey <= level + _AS_BLACK)))
    # The rim of a field is blurred, and its dim half is still lighter than the threshold.
    return cv2.dilate(found.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) > 0


def _from_corners(black: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The broad areas of black that reach a corner."""
    thick = cv2.morphologyEx(black.view(np.uint8), cv2.MORPH_OPEN, np.ones((_THINNEST_PX,) * 2, np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(thick)
    large = stats[:, cv2.CC_STAT_AREA] >= _SMALLEST_CORNER * black.size
    at_corners = map(int, labels[np.ix_([0, -1], [0, -1])].flat)
    return np.isin(labels, [label for label in at_corners if label and large[label]])
