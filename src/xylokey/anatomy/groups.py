"""Which vessels share walls, and how they lie among their neighbours."""

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from xylokey.anatomy.geometry import Shapes, dot, ratio, total
from xylokey.anatomy.records import Flags, Floats, Ints, Words
from xylokey.anatomy.tissue import Tissue

DOUBLE_WALL_UM, DOUBLE_WALL_SHARE = 8.0, 0.04
"""Two walls: this much, and this share of the vessels' width. A fibre between would add 10 µm or more."""
BLUR_PX = 0.75
"""Outlines in a coarse image stand further apart than the lumina do."""
RADIAL_CONTACT = np.cos(np.radians(50))
"""Files of vessels zigzag, so a radial contact gets a little more than half of the right angle."""
STRAY_CONTACTS = 0.25
"""A radial multiple stays one while fewer of its contacts than this are tangential."""
NEIGHBOURHOOD = 1.5
"""The reach of a pattern, in mean spacings of the vessels: about seven neighbours in an even scatter."""
FURTHEST = 12.0
"""The cap on that reach, in diameters, for a few outlines in a large image."""


def _slant(steps: Floats, along: Floats) -> Floats:
    """The cosine of each step's angle to the rays."""
    return ratio(np.abs(dot(steps, along)), np.hypot(*steps.T)).clip(0, 1)


def _contacts(tissue: Tissue) -> tuple[Ints, Ints]:
    """The pairs of lumina that no more than a double wall parts.

    The gap between two convex shapes is the widest gap between their shadows. Trying 24 directions is
    exact to 1% of a diameter, and far quicker than comparing edges.
    """
    vessels = tissue.vessels
    reach = (tissue.px(DOUBLE_WALL_UM) + BLUR_PX + DOUBLE_WALL_SHARE * np.sqrt(vessels.area)) / 2
    boxes = shapely.box(*(vessels.bounds + np.outer(reach, [-1, -1, 1, 1])).T)
    pairs = shapely.STRtree(boxes).query(boxes)
    first, second = pairs[:, pairs[0] < pairs[1]]
    gaps = np.full(len(first), -np.inf)
    for angle in np.arange(24) * np.pi / 24:
        low, high = vessels.span(vessels.vertices @ [np.cos(angle), np.sin(angle)])
        gaps = np.maximum(gaps, np.maximum(low[first] - high[second], low[second] - high[first]))
    touching = gaps <= reach[first] + reach[second]
    return first[touching], second[touching]


def find_groups(tissue: Tissue) -> tuple[Ints, Ints, Words]:
    """Each vessel's group, with its size and `Grouping`."""
    n = len(tissue.vessels)
    first, second = _contacts(tissue)
    count, group = connected_components(coo_array((np.ones(len(first)), (first, second)), (n, n)), False)
    centres = tissue.vessels.centres
    radial = _slant(centres[second] - centres[first], tissue.vessels.along[first]) >= RADIAL_CONTACT
    radial_share = ratio(total(group[first], radial, count), np.bincount(group[first], minlength=count))
    size = np.bincount(group, minlength=count)
    grouping = np.select(
        [size == 1, radial_share > 1 - STRAY_CONTACTS, radial_share == 0],
        ["solitary", "radial multiple", "tangential multiple"],
        "cluster",
    )
    return group.astype(int), size[group], grouping[group]


def count_neighbours(tissue: Tissue, chosen: Flags, unit: Ints) -> Floats:
    """(n, 3): tangential, diagonal and radial neighbours among the chosen vessels, over the even number.

    Each `unit` stands as one point, since a radial multiple is no radial pattern.
    """
    vessels, rows = tissue.vessels, np.flatnonzero(chosen)
    counts = np.full((len(vessels), 3), np.nan)
    _, leaders, owner = np.unique(unit[rows], return_index=True, return_inverse=True)
    n = len(leaders)
    if n < 2:
        return counts
    centres = np.column_stack(
        [total(owner, axis, n) / np.bincount(owner) for axis in vessels.centres[rows].T]
    )
    reach = min(NEIGHBOURHOOD * np.sqrt(tissue.shape.area / n), FURTHEST * np.sqrt(vessels.area[rows].mean()))
    first, second = KDTree(centres).query_pairs(reach, output_type="ndarray").T
    steps = centres[second] - centres[first]
    sector = (
        (np.arcsin(_slant(steps, vessels.along[rows[leaders[first]]])) // np.radians(30))
        .astype(int)
        .clip(0, 2)
    )
    weights = tissue.fit_weights(steps)
    seen = total(3 * first + sector, weights, 3 * n) + total(3 * second + sector, weights, 3 * n)
    counts[rows] = seen.reshape(n, 3)[owner] / (n / tissue.shape.area * np.pi * reach**2 / 3)
    return counts


def nearest_distances(vessels: Shapes) -> Floats:
    """From each centre to the nearest other; NaN for a lone vessel."""
    distances = KDTree(vessels.centres).query(vessels.centres, [2])[0][:, 0]
    return np.where(np.isfinite(distances), distances, np.nan)
