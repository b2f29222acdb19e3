"""How vessels change between the zones of a growth ring, whether or not its boundaries were outlined.

Two windows lie side by side in one zone. They share no vessel, so their covariance over the field is
the variance between zones, free of the chance of which vessels fall in a window.
"""

from dataclasses import dataclass
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from scipy.ndimage import correlate1d

from xylokey.anatomy.geometry import Shapes, ratio, total
from xylokey.anatomy.patches import OUTSIDE, REMEMBERED, Patch, shrunk
from xylokey.anatomy.records import Floats
from xylokey.anatomy.statistics import quantile

LARGE = 0.75
"""This share of the lumen area lies in vessels narrower than the "large" ones. Specks do not move it."""
CELL = 0.5
"""The side of the grid's cells, in diameters of the large vessels."""
DEPTH_CELLS, LENGTH_CELLS = 3, 8
"""A window is about as deep as a row of earlywood vessels, and short enough to stay in a wavy ring."""
SMALLEST_CELL_PIXELS = 10
"""So that windows among the narrowest vessels still hold several."""
ZONED = 0.28
"""The `Zoning.size` of a zone of clearly larger vessels. Diffuse-porous woods reach about 0.2."""


def large_diameter(vessels: Shapes) -> float:
    return quantile(np.sqrt(vessels.area * 4 / np.pi), vessels.area, LARGE)


@dataclass(frozen=True)
class Zoning:
    """See `Fields`. The three are kept as sums of moments, so that patches add up."""

    moments: Floats
    """(3, 4): for each, the weight and the weighted sums of one window, the other, and their product."""

    def _spread(self, row: int, *, relative: bool) -> float:
        weight, left, right, product = self.moments[row]
        if weight <= 0 or (relative and left + right <= 0):
            return np.nan
        centre = (left + right) / (2 * weight)
        return float(np.sqrt(max(product / weight - centre**2, 0)) / (centre if relative else 1))

    @property
    def size(self) -> float:
        return self._spread(0, relative=False)

    @property
    def lumen(self) -> float:
        return self._spread(1, relative=True)

    @property
    def streaking(self) -> float:
        return self._spread(2, relative=True)


def _windows(grid: Floats) -> tuple[Floats, Floats]:
    """Sums over the window to the left of each cell, and over that to its right."""
    deep = correlate1d(grid, np.ones(DEPTH_CELLS), axis=0, mode="constant")
    left = np.repeat([1.0, 0.0], [LENGTH_CELLS, LENGTH_CELLS + 1])
    return correlate1d(deep, left, mode="constant"), correlate1d(deep, left[::-1], mode="constant")


def _moments(amount: Floats, base: Floats, weights: Floats) -> list[float]:
    (left_amount, right_amount), (left_base, right_base) = _windows(amount), _windows(base)
    left, right = ratio(left_amount, left_base), ratio(right_amount, right_base)
    weights = weights * (np.minimum(left_base, right_base) > 0)
    return [float(np.sum(weights * term)) for term in (1, left, right, left * right)]


def zoning_moments(patch: Patch, large_px: float) -> Floats:
    """One patch's share of `Zoning.moments`."""
    if not len(patch.near(patch.tissue.vessels)):
        return np.zeros((3, 4))
    return _on_grid(patch, max(SMALLEST_CELL_PIXELS, round(CELL * large_px / patch.pitch_px)))


@cached(LRUCache(REMEMBERED), key=lambda patch, cell: (patch.contents, cell), lock=Lock())
def _on_grid(patch: Patch, cell: int) -> Floats:
    vessels = patch.tissue.vessels
    rows = patch.near(vessels)
    usable, owned = shrunk(patch.labels != OUTSIDE, cell), shrunk(patch.owned, cell)
    row, column = np.divmod(patch.index(vessels.centres[rows]), patch.size[0])
    cells = row // cell * usable.shape[1] + column // cell

    def grid(values: Floats) -> Floats:
        return total(cells, values, usable.size).reshape(usable.shape)

    area, whole = vessels.area[rows] / (cell * patch.pitch_px) ** 2, vessels.whole[rows]
    log_diameter = np.log(vessels.area[rows]) / 2
    # A window counts by the tissue in it, so that slivers at an edge add no noise.
    beside, above = (owned * np.minimum(*_windows(usable)), owned.T * np.minimum(*_windows(usable.T)))
    return np.array(
        [
            _moments(grid(whole * area * log_diameter), grid(whole * area), beside),
            _moments(grid(area), usable, beside),
            _moments(grid(area).T, usable.T, above),
        ]
    )
