"""Whether rays stand in tiers in a tangential section. Only neighbours are compared: tiers wander."""

import numpy as np
import shapely
from scipy.spatial import KDTree

from xylokey.anatomy.geometry import Shapes, dot, ratio, total, turned
from xylokey.anatomy.records import Floats

TIER_HEIGHTS = np.geomspace(0.95, 2.4, 48)
"""The spacings that are tried, in median ray heights: a storied ray fills most of its tier."""
SIDEWAYS = 2.5
"""How far to each side a ray's neighbours stand, in the same unit."""
TALL = 1.25
"""A ray taller than this many tiers spans two, and its middle says nothing about them."""
FEWEST_RAYS = 12
STORIED, IRREGULARLY_STORIED = 0.42, 0.22
"""Limits of the rays' mean alignment."""
COLUMN_UM = 80.0
"""Tier lines are compared within columns this wide, and are at least as far apart."""


def _alignment(offsets: Floats, tier: float) -> tuple[Floats, Floats]:
    """The cosine of each offset's phase, and its weight. Over three whole tiers, chance gives a mean of 0."""
    return np.cos(2 * np.pi * offsets / tier), (offsets <= 1.5 * tier).astype(float)


def find_tiers(rays: Shapes, heights: Floats) -> tuple[float, Floats]:
    """The spacing that fits best, in pixels, and how well each ray keeps to it; NaN among too few rays."""
    alignment = np.full(len(rays), np.nan)
    if rays.whole.sum() < FEWEST_RAYS:
        return np.nan, alignment
    typical = float(np.median(heights[rays.whole]))
    rows = np.flatnonzero(rays.whole & (heights <= 1.5 * typical))
    reach = typical * np.hypot(SIDEWAYS, 1.5 * TIER_HEIGHTS[-1])
    pairs = rows[KDTree(rays.centres[rows]).query_pairs(reach, output_type="ndarray")]
    steps, along = rays.centres[pairs[:, 1]] - rays.centres[pairs[:, 0]], rays.along[pairs[:, 0]]
    beside = np.abs(dot(steps, turned(along))) <= SIDEWAYS * typical
    pairs, offsets = pairs[beside], np.abs(dot(steps, along))[beside]
    counts, edges = np.histogram(offsets, 256, (0, reach))

    def fit(tier: float) -> float:
        cosines, weights = _alignment((edges[1:] + edges[:-1]) / 2, tier)
        return float(np.sum(cosines * weights * counts) / max(np.sum(weights * counts), 1))

    tier = float(max(typical * TIER_HEIGHTS, key=fit))
    cosines, weights = _alignment(offsets, tier)
    sums, counted = (total(pairs.ravel(), np.repeat(v, 2), len(rays)) for v in (cosines * weights, weights))
    return tier, ratio(sums, counted, np.nan)


def line_spacing(lines: Shapes, column_px: float) -> float:
    """The spacing of tier lines. A missed line doubles a gap, so a low quantile of the gaps is taken."""
    if not len(lines):
        return np.nan
    points, line = shapely.get_coordinates(
        shapely.segmentize(lines.polygons, column_px / 4), return_index=True
    )
    along = lines.along[:1]
    columns = points @ turned(along)[0] // column_px
    pieces, piece = np.unique(np.column_stack([columns, line]), axis=0, return_inverse=True)
    levels = total(piece.ravel(), points @ along[0], len(pieces)) / np.bincount(piece.ravel())
    order = np.lexsort([levels, pieces[:, 0]])
    gaps = np.diff(levels[order])[np.diff(pieces[order, 0]) == 0]
    gaps = gaps[gaps >= column_px]
    return float(np.quantile(gaps, 0.35)) if len(gaps) else np.nan
