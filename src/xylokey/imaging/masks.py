"""Masks become shapes, and shapes become masks. A pixel belongs to the shape that holds its centre."""

from typing import TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Geometry, MultiPolygon, Polygon

Area: TypeAlias = Polygon | MultiPolygon
"""Valid, and maybe empty."""


def area_of(geometry: Geometry) -> Area:
    """What a geometry encloses, mended where it crosses itself, and without its points and lines."""
    if not geometry.is_valid:
        geometry = shapely.make_valid(geometry)
    if isinstance(geometry, Polygon):
        return geometry
    parts = [part for part in shapely.get_parts(shapely.get_parts(geometry)) if part.area > 0]
    return parts[0] if len(parts) == 1 else MultiPolygon(parts)


def trace(mask: NDArray[np.bool_], left: float = 0, top: float = 0) -> Area:
    """The shape of a mask whose corner lies at (`left`, `top`), half way between the pixels in and out."""
    import contourpy

    if not mask.any():
        return Polygon()
    x, y = (np.clip(np.arange(-1, count + 1) + 0.5, 0, count) for count in mask.shape[::-1])
    tracer = contourpy.contour_generator(
        x + left, y + top, np.pad(mask, 1, mode="edge"), fill_type="ChunkCombinedOffsetOffset"
    )
    (points,), (rings,), (polygons,) = tracer.filled(0.5, 2)  # type: ignore[misc]
    parts = shapely.from_ragged_array(shapely.GeometryType.POLYGON, points, (rings, polygons))
    return area_of(shapely.simplify(shapely.multipolygons(parts), 0))


def run_edges(shape: Area, width: int, height: int) -> NDArray[np.int64]:
    """Where runs of the shape's pixels start and stop in turn, counting down one column after another.

    The cost follows the perimeter, so a band across a whole slide needs no mask.
    """
    points, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(shape)), return_index=True)
    joined = ring[:-1] == ring[1:]
    (x0, y0), (x1, y1) = points[:-1][joined].T, points[1:][joined].T
    first, stop = np.sort(np.clip(np.ceil(np.stack([x0, x1]) - 0.5), 0, width), axis=0).astype(np.int64)
    side = np.repeat(np.arange(len(first)), stop - first)
    columns = stop[side] - np.cumsum(stop - first)[side] + np.arange(len(side))
    y = y0[side] + (columns + 0.5 - x0[side]) * (y1 - y0)[side] / (x1 - x0)[side]
    rows = np.clip(np.ceil(y - 0.5), 0, height).astype(np.int64)
    edges, crossings = np.unique(columns * height + rows, return_counts=True)
    return np.asarray(edges[crossings % 2 == 1])


def fill_runs(edges: NDArray[np.int64], height: int) -> tuple[NDArray[np.bool_], int, int]:
    """The inverse of `run_edges`: a mask cropped to the runs, and its left and top."""
    starts, lengths = edges[::2], edges[1::2] - edges[::2]
    starts, lengths = starts[lengths > 0], lengths[lengths > 0]
    if not len(starts):
        return np.zeros((0, 0), bool), 0, 0
    columns, rows = np.divmod(starts, height)
    wraps = (rows + lengths > height).any()
    top, bottom = (0, height) if wraps else (int(rows.min()), int((rows + lengths).max()))
    left, right = int(columns[0]), int((starts[-1] + lengths[-1] - 1) // height) + 1
    steps = np.zeros((right - left) * (bottom - top) + 1, np.int8)
    places = (columns - left) * (bottom - top) + rows - top
    steps[places] += 1
    steps[places + lengths] -= 1
    return np.cumsum(steps[:-1], dtype=np.int8).astype(bool).reshape(right - left, -1).T, left, top


def rasterise(shape: Area, width: int, height: int) -> NDArray[np.bool_]:
    """The shape as a mask of the whole frame."""
    frame = np.zeros((height, width), bool)
    mask, left, top = fill_runs(run_edges(shape, width, height), height)
    frame[top : top + mask.shape[0], left : left + mask.shape[1]] = mask
    return frame
