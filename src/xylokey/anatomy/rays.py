"""The table of an image's rays, and the area in which they crowd into aggregates."""

from threading import Lock

import numpy as np
import shapely
from cachetools import LRUCache, cached
from scipy.ndimage import uniform_filter

from xylokey.anatomy.geometry import Shapes, cell_sizes, dot, ratio, total, turned, widest
from xylokey.anatomy.patches import OUTSIDE, PITCH_UM, RAY, REMEMBERED, Patch, shrunk
from xylokey.anatomy.records import Floats, Rays
from xylokey.anatomy.tiers import find_tiers
from xylokey.anatomy.tissue import Tissue

WINDOW_CELLS = 2.0
"""The widest part is at least this many cells high, so that two staggered cells are not counted abreast."""
WINDOW_SHARE = 0.1
"""The same for a width in µm, as a share of the height: it irons out the steps of an outline."""
PAVED = 0.6
"""The share of a ray that its cells must cover for them to be counted rather than estimated."""
AGGREGATE_WINDOW_UM = (800, 200)
"""Along the rays and across them: about the smallest aggregate that the eye takes for one broad ray."""
AGGREGATE_RAYS_PER_MM, AGGREGATE_COVER = 14.0, 0.4
"""An aggregate has at least this many rays, which fill this much of it."""
AGGREGATE_CONTRAST = 2.0
"""And they fill that many times as much as rays do elsewhere."""


def _widths(rays: Shapes, bases: Floats, heights: Floats) -> Floats:
    """Each ray's width at its widest. An edge on one side adds its offset; one on the other takes it away."""
    fine = Shapes(rays.outline, shapely.segmentize(rays.polygons, heights / 16), rays.whole, rays.directions)
    along = rays.along[fine.owner]
    levels, steps = dot(fine.vertices, along) - bases[fine.owner], dot(fine.edges, along)
    offsets = dot(fine.vertices + fine.edges / 2 - rays.centres[fine.owner], turned(along))
    return widest(fine.owner, levels, levels + steps, offsets, heights, WINDOW_SHARE * heights)


def _widths_in_cells(tissue: Tissue, bases: Floats, heights: Floats, widths: Floats) -> Floats:
    """Cells abreast at each ray's widest. A ray that lacks cells, as a drawn one does, borrows their size."""
    rays, cells = tissue.rays, tissue.structures.ray_cells
    ray, cell = shapely.STRtree(shapely.points(cells.centres)).query(rays.polygons, "contains")
    if not len(cell):
        return np.full(len(rays), np.nan)
    directions = rays.directions.at(cells.centres)
    tall, wide = cell_sizes(cells, directions)[cell], cell_sizes(cells, turned(directions))[cell]
    levels = dot(cells.centres[cell], rays.along[ray]) - bases[ray]
    window = WINDOW_CELLS * ratio(total(ray, tall, len(rays)), np.bincount(ray, minlength=len(rays)), 1)
    counted = widest(ray, levels - tall / 2, levels + tall / 2, np.ones(len(ray)), heights, window)
    paved = total(ray, tall * wide, len(rays)) >= PAVED * rays.area
    return np.where(paved, counted, widths / np.median(wide)).clip(1)


def measure_rays(tissue: Tissue) -> tuple[Rays, float]:
    """The table, and the spacing of tiers in pixels."""
    rays, lengths = tissue.rays, tissue.rays.length()
    widths, tier_px = ratio(rays.area, lengths), np.nan
    heights = in_cells = alignment = np.full(len(rays), np.nan)
    if tissue.structures.section == "tangential" and len(rays):
        bases, tops = rays.span(dot(rays.vertices, rays.along[rays.owner]))
        heights = tops - bases
        widths = np.maximum(_widths(rays, bases, heights), ratio(rays.area, heights))
        in_cells = _widths_in_cells(tissue, bases, heights, widths)
        tier_px, alignment = find_tiers(rays, heights)
    table = Rays(
        **tissue.object_columns(rays),
        section=np.full(len(rays), tissue.structures.section),
        length_px=lengths,
        width_px=widths,
        height_px=heights,
        width_cells=in_cells,
        weight=tissue.size_weights(rays),
        tier_alignment=alignment,
        height_tiers=heights / tier_px,
    )
    return table, tier_px


@cached(LRUCache(REMEMBERED), key=lambda patch: patch.contents, lock=Lock())
def aggregate_area(patch: Patch) -> float:
    """The part of a patch, in image pixels, where many rays stand far closer than elsewhere."""
    cell = 10
    ray = patch.labels == RAY
    window = [round(um / PITCH_UM / cell) | 1 for um in AGGREGATE_WINDOW_UM]
    usable, cover, crossings = (
        uniform_filter(shrunk(mask, cell), window, mode="constant")
        for mask in (patch.labels != OUTSIDE, ray, ray & ~np.roll(ray, 1, axis=1))
    )
    seen = usable > 0.5
    if not seen.any():
        return 0.0
    cover, per_mm = cover[seen] / usable[seen], crossings[seen] / usable[seen] * 1000 / PITCH_UM
    crowded = (cover >= max(AGGREGATE_COVER, AGGREGATE_CONTRAST * np.median(cover))) & (
        per_mm >= max(AGGREGATE_RAYS_PER_MM, np.median(per_mm))
    )
    return float(shrunk(patch.owned, cell)[seen][crowded].sum() * (cell * patch.pitch_px) ** 2)
