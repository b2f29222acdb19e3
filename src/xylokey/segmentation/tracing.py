"""Turns maps of logits into outlines and cells."""

import contourpy
import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.special import expit

from xylokey.segmentation.structures import Cells, Layer, Outline

Logits = NDArray[np.float32]
SIMPLIFY_PX = 0.25


def outlines_of(layer: Layer, logits: Logits, pitch: float, *, smallest_px: float = 0) -> list[Outline]:
    """One outline for each region of positive logits, to a fraction of a pixel. `pitch` is a pixel's size."""
    if logits.max() <= 0:
        return []
    height, width = logits.shape
    x, y = (np.clip(np.arange(-1, count + 1) + 0.5, 0, count) for count in (width, height))
    padded = np.pad(np.tanh(logits / 2), 1, mode="edge")
    tracer = contourpy.contour_generator(
        x, y, padded, fill_type="ChunkCombinedOffsetOffset", corner_mask=False
    )
    (points,), (rings,), (polygons,) = tracer.filled(1e-6, 2)  # type: ignore[misc]
    if points is None:
        return []
    shapes = shapely.from_ragged_array(shapely.GeometryType.POLYGON, points, (rings, polygons))
    shapes = shapes[shapely.area(shapes) >= smallest_px]
    shapes = shapely.simplify(shapes, SIMPLIFY_PX)
    shapes = shapely.transform(shapes, lambda xy: xy * pitch)
    return [Outline(layer, shape) for shape in shapes]


def cells_of(tissue: Logits, cores: Logits, pitch: float) -> Cells:
    """Share a tissue out among the cores in it, and describe each share by its moments."""
    inside = tissue > 0
    seeds = inside & (cores > 0)
    if not seeds.any():
        return Cells()
    _, nearest = cv2.distanceTransformWithLabels((~seeds).view(np.uint8), cv2.DIST_L2, 3)
    rows, columns = np.nonzero(inside)
    owner, x, y = nearest[rows, columns], columns + 0.5, rows + 0.5
    area = np.bincount(owner)
    mx, my, xx, xy, yy = (
        np.bincount(owner, term)[area > 0] / area[area > 0] for term in (x, y, x * x, x * y, y * y)
    )
    covariances = np.stack([xx - mx * mx + 1 / 12, xy - mx * my, xy - mx * my, yy - my * my + 1 / 12], axis=1)
    return Cells(np.stack([mx, my], axis=1) * pitch, covariances.reshape(-1, 2, 2) * pitch**2)
