"""The table of an image's vessels."""

import numpy as np
import shapely

from xylokey.anatomy.geometry import Shapes, total, turned
from xylokey.anatomy.groups import count_neighbours, nearest_distances
from xylokey.anatomy.parenchyma import Survey
from xylokey.anatomy.records import Flags, Floats, Ints, Vessels, Words
from xylokey.anatomy.tissue import Tissue
from xylokey.anatomy.zoning import large_diameter

LARGER_CLASS = 0.55
"""Earlywood vessels, or the larger of two classes, reach this share of the large vessels' diameter."""
FILLED = 0.1
"""Less of a lumen than this is a speck of dirt, not a tylosis or a deposit."""


def _filled(vessels: Shapes, fills: Shapes) -> Flags:
    fill, vessel = vessels.tree.query(fills.polygons, "intersects")
    shared = np.minimum(fills.area[fill], vessels.area[vessel])
    # A fill in one lumen is that lumen's. Only those that span several need the cost of cutting.
    spans = np.bincount(fill)[fill] > 1
    shared[spans] = shapely.area(
        shapely.intersection(fills.polygons[fill[spans]], vessels.polygons[vessel[spans]])
    )
    return total(vessel, shared, len(vessels)) >= FILLED * vessels.area


def _counts(tissue: Tissue) -> Floats:
    """Halves at an edge and quarters in a corner: the mean of the four ways to lay a counting frame."""
    bounds = tissue.vessels.bounds
    at_side = (bounds[:, :2] < tissue.edge_px) | (bounds[:, 2:] > tissue.size - tissue.edge_px)
    return np.select([tissue.vessels.whole, at_side.all(axis=1)], [1.0, 0.25], 0.5)


def measure_vessels(
    tissue: Tissue,
    groups: tuple[Ints, Ints, Words],
    survey: Survey,
    fills: tuple[Shapes, Shapes],
    *,
    zoned: bool,
) -> Vessels:
    vessels, (group, group_size, grouping) = tissue.vessels, groups
    diameter, radial_diameter = vessels.extent(turned(vessels.along)), vessels.extent(vessels.along)
    relative = np.sqrt(vessels.area * 4 / np.pi) / large_diameter(vessels)
    earlywood = (relative >= LARGER_CLASS) & zoned
    unit = np.where(grouping == "radial multiple", group, len(vessels) + np.arange(len(vessels)))
    tangential, diagonal, radial = count_neighbours(tissue, ~earlywood, unit).T
    return Vessels(
        **tissue.object_columns(vessels),
        diameter_px=diameter,
        radial_diameter_px=radial_diameter,
        roundness=vessels.area / (np.pi / 4 * diameter * radial_diameter),
        count=_counts(tissue),
        weight=tissue.size_weights(vessels),
        relative_diameter=relative,
        earlywood=earlywood,
        group=group,
        group_size=group_size,
        grouping=grouping,
        nearest_px=nearest_distances(vessels),
        tangential_neighbours=tangential,
        diagonal_neighbours=diagonal,
        radial_neighbours=radial,
        tylosis=_filled(vessels, fills[0]),
        deposit=_filled(vessels, fills[1]),
        sheath_cover=survey.cover,
        sheath=survey.sheath,
    )
