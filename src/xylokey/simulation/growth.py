"""Where in its growth ring each point of a cross section lies."""

import numpy as np

from xylokey.simulation.chance import Floats, Rng, between, wave
from xylokey.simulation.wood import Rings

PLAN_UM = 4.0
"""The pitch of the coarse grid on which tissues are laid out before they are cut into cells."""


class Growth:
    """The ring boundaries of one section. The tree grows towards +y."""

    def __init__(self, rings: Rings, size_um: tuple[float, float], rng: Rng) -> None:
        width, height = size_um
        self.x, self.y = (np.arange(PLAN_UM / 2, extent + PLAN_UM, PLAN_UM) for extent in size_um)
        self._sag = rng.normal(0, 0.06) * (self.x - width / 2) + between(rng, 4, 50) * wave(rng, self.x, 1300)
        self._sag += 22 * rng.random() ** 2 * wave(rng, self.x, between(rng, 150, 500))
        widths = rings.width_um * rng.lognormal(0, 0.25, int(2 * (height + width) / rings.width_um) + 8)
        self.starts = np.cumsum(widths) - widths[:3].sum() - rng.random() * widths[3]
        self.age = self.y[:, None] - self._sag
        """On the plan: the distance grown, which is constant along a ring."""
        self.since, self.until = self.place(self.age)

    def sag(self, x: Floats) -> Floats:
        """How far the rings lie from straight at `x`."""
        return np.asarray(np.interp(x, self.x, self._sag))

    def place(self, age: Floats) -> tuple[Floats, Floats]:
        """The distances in µm to the start and to the end of the ring."""
        ring = np.clip(np.searchsorted(self.starts, age), 1, len(self.starts) - 1)
        return np.abs(age - self.starts[ring - 1]), np.abs(self.starts[ring] - age)

    def index(self, points: Floats) -> tuple[np.ndarray, np.ndarray]:
        """The row and column of the plan under each point (x, y)."""
        columns, rows = np.clip(points // PLAN_UM, 0, (len(self.x) - 1, len(self.y) - 1)).astype(int).T
        return rows, columns
