"""The tissue as small rasters, each turned so that its rays run down the columns.

A usual field is one patch. A slide is cut up to bound the memory, and a small stem to follow its rays.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from xylokey.anatomy.geometry import Shapes
from xylokey.anatomy.records import Flags, Floats, Ints
from xylokey.anatomy.tissue import Tissue

Raster = NDArray[np.uint8]
OUTSIDE, GROUND, PARENCHYMA, RAY, LUMEN = range(5)

PITCH_UM = 4.0
"""Fine enough to keep one fibre between two rays."""
LARGEST_UM, SMALLEST_UM = 5000.0, 700.0
HALO_UM = 500.0
"""Context from the neighbouring patches: enough to tell a band from a short line."""
STRAIGHT = np.cos(2 * np.radians(12))
"""The mean cosine of doubled angles, in a patch whose rays stray by about 12 degrees."""
REMEMBERED = 256
"""How many patches' findings are kept, so that a correction redraws only the patches that it touches."""
_SUBPIXEL_BITS = 4


@dataclass(frozen=True, eq=False)
class Patch:
    tissue: Tissue
    core: Floats
    """(2, 2): the corners of the part of the image that this patch answers for."""
    angle: float

    @cached_property
    def pitch_px(self) -> float:
        return self.tissue.px(PITCH_UM)

    @cached_property
    def _box(self) -> Floats:
        halo = self.tissue.px(HALO_UM)
        return np.asarray(np.clip(self.core + np.array([[-halo], [halo]]), 0, self.tissue.size))

    @cached_property
    def axes(self) -> Floats:
        """Columns: across the rays and along them."""
        return np.array([[np.sin(self.angle), np.cos(self.angle)], [-np.cos(self.angle), np.sin(self.angle)]])

    @cached_property
    def size(self) -> Ints:
        """Width and height, with an empty margin so that no run of pixels goes on into the next row."""
        return np.asarray(
            np.round((self._box[1] - self._box[0]) @ np.abs(self.axes) / self.pitch_px) + 4, int
        )

    def place(self, points: Floats) -> Floats:
        """From the image to (column, row), in which pixel centres are whole numbers."""
        return np.asarray(
            (points - self._box.mean(axis=0)) @ (self.axes / self.pitch_px) + (self.size - 1) / 2
        )

    def index(self, points: Floats) -> Ints:
        """From the image to the flattened raster. Points beyond it fall on the margin."""
        columns, rows = np.rint(self.place(points)).astype(int).T
        return np.asarray(rows.clip(0, self.size[1] - 1) * self.size[0] + columns.clip(0, self.size[0] - 1))

    def near(self, shapes: Shapes) -> Ints:
        return np.sort(shapes.tree.query(shapely.box(*self._box.ravel())))

    @cached_property
    def contents(self) -> bytes:
        """A digest of all that the patch's rasters are drawn from."""
        tissue = self.tissue
        digest = hashlib.sha256(np.array([*self.core.ravel(), *tissue.size, self.angle, self.pitch_px]).data)
        for shapes in (tissue.usable, tissue.parenchyma, tissue.rays, tissue.vessels, tissue.boundaries):
            rows = self.near(shapes)
            digest.update(np.append(len(rows), np.diff(shapes.starts)[rows]).data)
            digest.update(shapes.vertices.take(shapes.vertices_of(rows)[0], axis=0).tobytes())
        return digest.digest()

    def owns(self, points: Floats) -> Flags:
        """Each point of the image has one owner."""
        before_end = (points < self.core[1]) | (self.core[1] >= self.tissue.size)
        return np.asarray(((points >= self.core[0]) & before_end).all(axis=1))

    def blank(self) -> Raster:
        return np.zeros(self.size[::-1], np.uint8)

    def paint(self, raster: Raster, shapes: Shapes, value: int, rows: Ints | None = None) -> Raster:
        """Edges are painted too: the thinnest ray stays whole, and every run gains one pixel."""
        rows = self.near(shapes) if rows is None else rows
        points, done = self._fixed(shapes.vertices[shapes.vertices_of(rows)[0]]), 0
        for first, last in zip(
            shapes.first_rings[rows].tolist(), shapes.first_rings[rows + 1].tolist(), strict=True
        ):
            starts = shapes.ring_starts[first : last + 1].tolist()
            rings = [points[done + a - starts[0] : done + b - starts[0]] for a, b in pairwise(starts)]
            cv2.fillPoly(raster, rings, [value], shift=_SUBPIXEL_BITS)
            done += starts[-1] - starts[0]
        return raster

    def _fixed(self, points: Floats) -> NDArray[np.int32]:
        return np.asarray(np.rint(self.place(points) * 2**_SUBPIXEL_BITS), np.int32)

    def _mask(self, box: Floats) -> Raster:
        raster, corners = self.blank(), shapely.get_coordinates(shapely.box(*box.ravel()))
        cv2.fillPoly(raster, [self._fixed(corners)], [1], shift=_SUBPIXEL_BITS)
        return raster

    @cached_property
    def labels(self) -> Raster:
        tissue, raster = self.tissue, self.blank()
        for value, shapes in enumerate(
            [tissue.usable, tissue.parenchyma, tissue.rays, tissue.vessels], GROUND
        ):
            self.paint(raster, shapes, value)
        return raster * self._mask(self._box)

    @cached_property
    def owned(self) -> Flags:
        """The usable pixels of the core."""
        return np.logical_and(self.labels, self._mask(self.core))


def patches(tissue: Tissue, core: Floats | None = None) -> Iterator[Patch]:
    core = np.array([[0, 0], tissue.size]) if core is None else core
    if not tissue.shape.intersects(shapely.box(*core.ravel())):
        return
    sides = core[1] - core[0]
    points = core[0] + sides * np.array(list(product((np.arange(12) + 0.5) / 12, repeat=2)))
    inside = shapely.contains_xy(tissue.shape, points)
    doubled = np.mean((tissue.structures.ray_directions.at(points[inside | ~inside.any()]) @ [1, 1j]) ** 2)
    longest_um = sides.max() * tissue.nominal_um_per_px
    if longest_um <= LARGEST_UM and (abs(doubled) >= STRAIGHT or longest_um < 2 * SMALLEST_UM):
        yield Patch(tissue, core, float(np.angle(doubled)) / 2)
        return
    cuts = [np.linspace(low, high, 3 if high - low > 0.7 * sides.max() else 2) for low, high in core.T]
    for xs, ys in product(*map(pairwise, cuts)):
        yield from patches(tissue, np.array([xs, ys]).T)


def runs(raster: Raster) -> tuple[Ints, Ints, Raster]:
    """The runs of equal pixels along the rows: their starts in the flattened raster, lengths and values."""
    flat = raster.ravel()
    starts = np.concatenate([[0], np.flatnonzero(flat[1:] != flat[:-1]) + 1])
    return starts, np.diff(starts, append=flat.size), flat[starts]


def grown(mask: Raster, pixels: int) -> Raster:
    return np.asarray(cv2.dilate(mask, np.ones((2 * pixels + 1,) * 2, np.uint8)), np.uint8)


def shrunk(mask: Flags, cell: int) -> Floats:
    """The share of each square of `cell` pixels that is set."""
    padded = np.pad(mask.view(np.uint8) * np.uint8(255), [(0, -side % cell) for side in mask.shape])
    return np.asarray(
        cv2.resize(padded, None, fx=1 / cell, fy=1 / cell, interpolation=cv2.INTER_AREA) / 255, float
    )
