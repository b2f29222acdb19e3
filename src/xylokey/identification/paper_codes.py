"""One image's codes by the rules of the paper whose method `--method codes` reproduces.

The rules are kept as published, faults included: they take the image's axes for the wood's, so rays must
run up and down. The paper states no thresholds, so those below are this project's.
"""

import numpy as np
import shapely

from xylokey.anatomy import Measurements
from xylokey.identification.variables import Floats
from xylokey.segmentation import Structures

PAPER_CODES = (
    6,
    9,
    10,
    11,
    *range(40, 44),
    *range(46, 51),
    79,
    80,
    82,
    83,
    85,
    *range(96, 100),
    114,
    115,
    116,
)

NEIGHBOURHOOD = 1.3
"""DBSCAN's radius, in median vessel widths: a little more than the distance between two that touch."""
TANGENTIAL_SLOPE, RADIAL_SLOPE = np.tan(np.radians([30, 60]))
EVEN_SPREAD = (0.5, 2.0)
"""A cluster spreads in both directions where the ratio of its two standard deviations lies between these."""
TOUCHING = 0.1
"""Lumina never overlap, so each is first grown by a wall of this share of its width."""
LOZENGE = 0.5
"""Aliform parenchyma whose box is at least this high for its width is 80, and a flatter one is 82."""
SEGMENTS = 5
"""Across the middle third of a ray, and lines across the image."""
_PATTERN_CODES = {"vasicentric": 79, "confluent": 83, "banded": 85}


def paper_codes(
    structures: Structures, measurements: Measurements, um_per_px: float | None
) -> frozenset[int]:
    """A code that is not returned counts as absent, whether or not the image could show it."""
    if structures.section == "cross":
        return frozenset(_vessel_codes(structures, um_per_px) | _parenchyma_codes(structures, measurements))
    if structures.section == "tangential":
        return frozenset(_ray_codes(structures, um_per_px))
    return frozenset()


def _class(value: float, first_code: int, limits: tuple[float, ...]) -> int:
    return first_code + int(np.searchsorted(limits, value))


def _vessel_codes(structures: Structures, um_per_px: float | None) -> set[int]:
    shapes = np.array([outline.shape for outline in structures.layer("vessel")])
    if not len(shapes):
        return set()
    boxes = shapely.bounds(shapes)
    widths = boxes[:, 2] - boxes[:, 0]
    codes = arrangement_codes((boxes[:, :2] + boxes[:, 2:]) / 2, NEIGHBOURHOOD * float(np.median(widths)))
    walls = shapely.buffer(shapes, TOUCHING * widths, quad_segs=2)
    first, second = shapely.STRtree(walls).query(walls, "intersects")
    if 1 - len(np.unique(first[first != second])) / len(shapes) >= 0.9:
        codes.add(9)
    if um_per_px is not None:
        area_mm2 = structures.width * structures.height * (um_per_px / 1000) ** 2
        codes.add(_class(widths.mean() * um_per_px, 40, (50, 100, 200)))
        codes.add(_class(len(shapes) / area_mm2, 46, (5, 20, 40, 100)))
    return codes


def arrangement_codes(centres: Floats, radius_px: float) -> set[int]:
    """The paper's Algorithm 1, for features 6, 10 and 11."""
    from sklearn.cluster import DBSCAN

    labels = DBSCAN(eps=radius_px, min_samples=2).fit_predict(centres)
    points, cluster = centres[labels >= 0], labels[labels >= 0]
    sizes = np.bincount(cluster)
    x, y = (axis - (np.bincount(cluster, axis) / sizes)[cluster] for axis in points.T)
    xx, xy, yy = (np.bincount(cluster, products) for products in (x * x, x * y, y * y))
    # The fitted line is the principal axis: regressing y on x would call an upright file horizontal.
    slopes = np.abs(np.tan(np.arctan2(2 * xy, xx - yy) / 2))
    shown = {
        6: (sizes >= 4) & (slopes < TANGENTIAL_SLOPE),
        10: (sizes >= 4) & (slopes > RADIAL_SLOPE),
        11: (sizes >= 3) & (EVEN_SPREAD[0] ** 2 * yy < xx) & (xx < EVEN_SPREAD[1] ** 2 * yy),
    }
    return {code for code, clusters in shown.items() if clusters.any()}


def _parenchyma_codes(structures: Structures, measurements: Measurements) -> set[int]:
    codes = set()
    for place, pattern in zip(measurements.parenchyma.outline, measurements.parenchyma.pattern, strict=True):
        if pattern in _PATTERN_CODES:
            codes.add(_PATTERN_CODES[pattern])
        elif pattern.endswith("aliform"):
            left, top, right, bottom = structures.outlines[place].shape.bounds
            codes.add(80 if bottom - top >= LOZENGE * (right - left) else 82)
    return codes


def _ray_codes(structures: Structures, um_per_px: float | None) -> set[int]:
    rays = np.array([outline.shape for outline in structures.layer("ray")])
    if not len(rays):
        return set()
    codes = set()
    if len(widths := _middle_widths(rays, structures)):
        codes.add(_class(widths.mean(), 96, (1.5, 3.5, 10.5)))
    if um_per_px is not None:
        heights = structures.height * np.arange(1, SEGMENTS + 1) / (SEGMENTS + 1)
        lines = shapely.linestrings([[(0, y), (structures.width, y)] for y in heights])
        crossings = shapely.STRtree(rays).query(lines, "intersects").shape[1] / SEGMENTS
        codes.add(_class(crossings / (structures.width * um_per_px / 1000), 114, (4, 12)))
    return codes


def _middle_widths(rays: np.ndarray, structures: Structures) -> Floats:
    """For each ray with cells, the mean number that lie abreast on level lines through its middle third."""
    cells = structures.ray_cells
    cell, ray = shapely.STRtree(rays).query(shapely.points(cells.centres), "within")
    _, top, _, bottom = shapely.bounds(rays).T
    levels = top[:, None] + (bottom - top)[:, None] * (1 + (np.arange(SEGMENTS) + 0.5) / SEGMENTS) / 3
    half_heights = 2 * np.sqrt(cells.covariances[cell, 1, 1])
    crossed = np.abs(levels[ray] - cells.centres[cell, 1, None]) <= half_heights[:, None]
    widths = np.bincount(ray, crossed.mean(axis=1), len(rays))
    return np.asarray(widths[widths > 0])
