"""The outlines of one layer as arrays of edges, so that thousands are measured at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from xylokey.anatomy.records import Flags, Floats, Ints
from xylokey.segmentation import Cells, Directions


def dot(a: Floats, b: Floats) -> Floats:
    """Row by row, for arrays of shape (n, 2)."""
    return a[:, 0] * b[:, 0] + a[:, 1] * b[:, 1]


def turned(vectors: Floats) -> Floats:
    """By a right angle: from along the rays to across them, or from an edge to its outward normal."""
    return np.column_stack([vectors[:, 1], -vectors[:, 0]])


def total(owner: Ints, values: Floats | Flags, n: int) -> Floats:
    """The sum of `values` for each of `n` owners."""
    return np.bincount(owner, values, n).astype(float)


def ratio(numerator: Floats, denominator: Floats | Ints, otherwise: float = 0.0) -> Floats:
    quotient = np.full(numerator.shape, otherwise, float)
    np.divide(numerator, denominator, quotient, where=denominator > 0)
    return quotient


def cell_sizes(cells: Cells, directions: Floats) -> Floats:
    """The room that each cell takes in a row that runs this way: the side of a box with its moments."""
    return np.asarray(np.sqrt(12 * np.einsum("ni,nij,nj->n", directions, cells.covariances, directions)))


@dataclass(frozen=True, eq=False)
class Shapes:
    """Shapes clipped to usable tissue. Arrays have one row per shape, or per vertex where it says so."""

    outline: Ints
    polygons: NDArray[np.object_]
    whole: Flags
    directions: Directions

    def __len__(self) -> int:
        return len(self.polygons)

    @cached_property
    def area(self) -> Floats:
        return np.asarray(shapely.area(self.polygons))

    @cached_property
    def bounds(self) -> Floats:
        return np.asarray(shapely.bounds(self.polygons))

    @cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.polygons)

    @cached_property
    def centres(self) -> Floats:
        return np.asarray(shapely.get_coordinates(shapely.centroid(self.polygons)))

    @cached_property
    def along(self) -> Floats:
        """The direction of the rays at each centre."""
        return self.directions.at(self.centres)

    @cached_property
    def _rings(self) -> tuple[Floats, Ints, Ints]:
        parts, part_owner = shapely.get_parts(shapely.orient_polygons(self.polygons), return_index=True)
        rings, ring_part = shapely.get_rings(parts, return_index=True)
        vertices, ring = shapely.get_coordinates(rings, return_index=True)
        return vertices, np.searchsorted(ring, np.arange(len(rings) + 1)), part_owner[ring_part]

    @property
    def vertices(self) -> Floats:
        """Ring after ring, each closed, with the inside to the left."""
        return self._rings[0]

    @property
    def ring_starts(self) -> Ints:
        """Where each ring starts among the vertices, and where the last one ends."""
        return self._rings[1]

    @cached_property
    def first_rings(self) -> Ints:
        """Where each shape starts among the rings, and where the last one ends."""
        return np.searchsorted(self._rings[2], np.arange(len(self) + 1))

    @cached_property
    def starts(self) -> Ints:
        """Where each shape starts among the vertices, and where the last one ends."""
        return self.ring_starts[self.first_rings]

    @cached_property
    def owner(self) -> Ints:
        """Per vertex: its shape."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @cached_property
    def edges(self) -> Floats:
        """Per vertex: the step to the next, or nothing where a ring closes."""
        steps = np.roll(self.vertices, -1, axis=0) - self.vertices
        steps[self.ring_starts[1:] - 1] = 0
        return steps

    def vertices_of(self, rows: Ints) -> tuple[Ints, Ints]:
        """The vertices of these shapes, and for each its shape's place in `rows`."""
        counts = self.starts[rows + 1] - self.starts[rows]
        place = np.repeat(np.arange(len(rows)), counts)
        return np.arange(len(place)) + (self.starts[rows] - np.cumsum(counts) + counts)[place], place

    def span(self, values: Floats) -> tuple[Floats, Floats]:
        """The least and the greatest of per-vertex values, for each shape."""
        return np.minimum.reduceat(values, self.starts[:-1]), np.maximum.reduceat(values, self.starts[:-1])

    def extent(self, directions: Floats) -> Floats:
        """Each shape's calliper size in its own direction."""
        low, high = self.span(dot(self.vertices, directions[self.owner]))
        return high - low

    def length(self, *, across: bool = False) -> Floats:
        """Each shape's length along the rays or across them, following their bends and adding up branches."""
        directions = self.directions.at(self.vertices + self.edges / 2)
        steps = dot(self.edges, turned(directions) if across else directions)
        return total(self.owner, np.abs(steps), len(self)) / 2


def widest(
    owner: Ints, starts: Floats, ends: Floats, heights: Floats, lengths: Floats, window: Floats
) -> Floats:
    """The peak of each owner's profile, once that is averaged over the owner's `window`.

    A profile runs from 0 to the owner's length, and is a sum of steps: `heights` from `starts` to `ends`.
    All profiles are laid end to end, so that one sort and one running sum integrate them.
    """
    if not len(owner):
        return np.zeros(len(lengths))
    offsets = np.cumsum(lengths) - lengths
    positions = np.concatenate([np.clip(p, 0, lengths[owner]) + offsets[owner] for p in (starts, ends)])
    order = np.argsort(positions)
    positions, profile = positions[order], np.cumsum(np.concatenate([heights, -heights])[order])
    integral = np.concatenate([[0], np.cumsum(profile[:-1] * np.diff(positions))])
    window = np.minimum(window, lengths)[:, None]
    lows = offsets[:, None] + np.linspace(0, 1, 33) * (lengths[:, None] - window)
    sums = np.interp(lows + window, positions, integral) - np.interp(lows, positions, integral)
    return np.asarray((sums / window).max(axis=1))
