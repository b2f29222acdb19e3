"""Turns maps of logits into outlines and cells, in the maps' own pixels."""

from dataclasses import replace

import contourpy
import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from xylokey.segmentation.structures import Cells, Layer, Outline

Logits = NDArray[np.float32]
SIMPLIFY_PX = 0.2
VESSEL_CORE_LOGIT = 1.3
"""Above zero, so that even a faint wall between two vessels parts their cores."""


def outlines_of(layer: Layer, logits: Logits) -> list[Outline]:
    """One outline for each region of positive logits, to a fraction of a pixel, scored by its mean chance."""
    inside = logits > 0
    if not inside.any():
        return []
    chances = 0.5 + np.tanh(logits / 2) / 2
    x, y = (np.clip(np.arange(-1, count + 1) + 0.5, 0, count) for count in logits.shape[::-1])
    tracer = contourpy.contour_generator(
        x, y, np.pad(chances, 1, "edge"), fill_type="ChunkCombinedOffsetOffset"
    )
    (points,), (rings,), (polygons,) = tracer.filled(0.5 - 1e-9, 2)  # type: ignore[misc]
    shapes = shapely.from_ragged_array(shapely.GeometryType.POLYGON, points, (rings, polygons))
    shapes = shapely.simplify(shapes, SIMPLIFY_PX, preserve_topology=False)
    shapes = shapes[shapely.area(shapes) > 0.5]

    _, regions = cv2.connectedComponents(inside.view(np.uint8), connectivity=8)
    owner = regions[inside]
    means = np.bincount(owner, chances[inside]) / np.maximum(np.bincount(owner), 1)
    columns, rows = shapely.get_coordinates(shapely.point_on_surface(shapes)).astype(int).T
    scores = np.maximum(means[regions[rows, columns]], 0.5).round(3)
    return [Outline(layer, shape, score) for shape, score in zip(shapes, scores.tolist(), strict=True)]


def without_holes(outline: Outline) -> Outline:
    """A canal or a wide cell in a ray is part of the ray."""
    shells = shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(outline.shape)))
    return replace(outline, shape=shapely.union_all(shells))


def part_vessels(lumina: Logits, cores: Logits) -> Logits:
    """Drop each lumen that has no core, and cut apart those that have several."""
    inside = lumina > 0
    seeds = inside & (cores > VESSEL_CORE_LOGIT)
    count, regions, boxes, _ = cv2.connectedComponentsWithStats(inside.view(np.uint8), connectivity=8)
    core_count, core_ids = cv2.connectedComponents(seeds.view(np.uint8), connectivity=8)
    owners = np.zeros(core_count, int)
    owners[core_ids[seeds].astype(int)] = regions[seeds]
    cores_in = np.bincount(owners[1:], minlength=count)
    parted = lumina.copy()
    for region in np.flatnonzero(cores_in[1:] != 1) + 1:
        left, top, width, height, _ = boxes[region]
        box = np.s_[top : top + height, left : left + width]
        cut = regions[box] == region
        if cores_in[region]:
            nearest = _nearest(seeds[box] & cut).astype(np.float32)
            cut &= cv2.dilate(nearest, np.ones((3, 3), np.uint8)) != nearest
        parted[box][cut] = -1
    return parted


def cells_of(tissue: Logits, cores: Logits) -> Cells:
    """Share a tissue out among the cores in it, and describe each share by its moments."""
    inside = tissue > 0
    seeds = inside & (cores > 0)
    if not seeds.any():
        return Cells()
    nearest = _nearest(seeds)
    count, regions = cv2.connectedComponents(inside.view(np.uint8))
    homes = np.full(nearest.max() + 1, count)
    homes[nearest[seeds]] = regions[seeds]
    rows, columns = np.nonzero(inside)
    own = homes[nearest[rows, columns]] == regions[rows, columns]  # A cell stays within its ray or band.
    owner, x, y = nearest[rows[own], columns[own]], columns[own] + 0.5, rows[own] + 0.5
    area = np.bincount(owner)
    mx, my, xx, xy, yy = (
        np.bincount(owner, term)[area > 0] / area[area > 0] for term in (x, y, x * x, x * y, y * y)
    )
    covariances = np.stack([xx - mx * mx + 1 / 12, xy - mx * my, xy - mx * my, yy - my * my + 1 / 12], axis=1)
    return Cells(np.stack([mx, my], axis=1), covariances.reshape(-1, 2, 2))


def _nearest(seeds: NDArray[np.bool_]) -> NDArray[np.int32]:
    """For each pixel, the number of the nearest connected group of seeds."""
    return np.asarray(cv2.distanceTransformWithLabels((~seeds).view(np.uint8), cv2.DIST_L2, 3)[1], np.int32)
