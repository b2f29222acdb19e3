"""The sizes of a wood's rays, which both planes share."""

import numpy as np

from xylokey.simulation.chance import Floats, Rng
from xylokey.simulation.wood import Rays


def crossed_rays(rays: Rays, length_um: float, rng: Rng) -> tuple[Floats, Floats]:
    """The width in cells and the height in µm of each ray that a tangential line of this length crosses."""
    count = int(rays.per_mm * length_um / 1000 + rng.random())
    large = rng.random(count) < rays.large_share
    small = 1 if rays.two_sizes else 1 + rng.random(count) ** 2 * 0.6 * (rays.width_cells - 1)
    size = rng.lognormal(0, 0.13, count)
    widths = np.maximum(1, np.rint(np.where(large, rays.width_cells * size, small)))
    if rays.width_cells <= 3:
        widths = np.minimum(widths, 3 if rays.width_cells > 1.4 else 1)
    low = min(rays.height_um, 9 * rays.cell_um * rays.uprightness)
    heights = low + (rays.height_um - low) * (widths - 0.9) / (rays.width_cells - 0.9 + 1e-3)
    if rays.storied == "all" or rays.storied == "irregular":
        return widths, rays.height_um * rng.uniform(0.8, 1.1, count)
    return widths, np.maximum(np.abs(heights) * rng.lognormal(0, 0.28, count), 3.8 * widths * rays.cell_um)
