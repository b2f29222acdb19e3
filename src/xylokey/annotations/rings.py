"""Shapes to and from the plain lists of points that annotation formats hold."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import LineString, Polygon

from xylokey.imaging import Area, area_of
from xylokey.imaging.planes import MAX_PIXELS

DECIMALS = 2
"""A hundredth of a pixel is finer than any outline is known."""
_FARTHEST_PX = 1e7


def points_of(values: Any) -> NDArray[np.float64]:
    """(n, 2), from pairs or from x and y in turn."""
    points = np.array(values, np.float64).reshape(-1, 2)
    if not (np.abs(points) < _FARTHEST_PX).all():
        raise ValueError("a coordinate is out of range")
    return np.round(points, 9)


def size_of(width: Any, height: Any) -> tuple[int, int] | None:
    if not width or not height:
        return None
    size = round(float(width)), round(float(height))
    if min(size) < 1 or size[0] * size[1] > MAX_PIXELS:
        raise ValueError(f"an image cannot be {width} x {height} px")
    return size


def score_of(value: Any) -> float:
    if not np.isfinite(score := 1.0 if value is None else float(value)):
        raise ValueError(f"a score is {value}")
    return score


def bounding(points: NDArray[np.float64]) -> Area:
    return area_of(shapely.box(*points.min(axis=0), *points.max(axis=0)))


def enclosed(points: NDArray[np.float64]) -> Area:
    """What a ring encloses by the even-odd rule, so that a `single_ring` gives its holes and parts back."""
    if len(points) < 3:
        return Polygon()
    if (polygon := Polygon(points)).is_valid:
        return polygon
    lines = shapely.get_parts(shapely.union_all(LineString([*points, points[0]])))
    faces = shapely.get_parts(shapely.polygonize(lines))
    inside = shapely.contains_xy(polygon, shapely.get_coordinates(shapely.point_on_surface(faces)))
    return area_of(shapely.union_all(faces[inside]))


def rings_of(shape: Area) -> list[NDArray[np.float64]]:
    """Outer rings and holes, each with its first point repeated at its end."""
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape))]


def single_ring(shape: Area) -> NDArray[np.float64]:
    """One ring for formats that know no other: it visits each hole and part along a bridge of no width."""
    outer, *others = rings_of(shape)
    if not others:
        return outer[:-1]
    from scipy.spatial import KDTree

    tree, detours = KDTree(outer[:-1]), []
    for ring in others:
        distances, nearest = tree.query(ring[:-1])
        start = int(distances.argmin())
        detours.append((int(nearest[start]), np.concatenate([ring[start:-1], ring[: start + 1]])))
    pieces, reached = [], 0
    for anchor, detour in sorted(detours, key=lambda found: found[0]):
        pieces += [outer[reached : anchor + 1], detour]
        reached = anchor
    return np.concatenate([*pieces, outer[reached:-1]])
