"""A section as a mosaic of numbered cells, and the walls that follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from xylokey.segmentation.maps import CELLS, CHANNELS
from xylokey.simulation.chance import Floats

Ids = NDArray[np.int32]
Mask = NDArray[np.bool_]
LEVELS = 16
"""The steps in which wall cover and cell contents are stored."""
LARGEST_CORNER_UM = 16
BIT = {name: np.uint16(1 << index) for index, name in enumerate(CHANNELS)}


class Tissue(IntEnum):
    FIBRE = 0
    PARENCHYMA = 1
    RAY = 2
    VESSEL = 3
    BARK = 4


@dataclass(frozen=True, eq=False)
class Drawing:
    """An unstained section with its rays upright, and the truth about each pixel."""

    matter: NDArray[np.uint16]
    """An index into an array of shape (tissue, on the middle lamella or not, wall cover, contents)."""
    truth: NDArray[np.uint16]
    """One `BIT` for each of the segmenter's channels."""
    um_per_px: float


class Mosaic:
    """Cells are added tissue by tissue, and later ones are painted over earlier ones in `ids`."""

    def __init__(self, size_um: tuple[float, float], um_per_px: float) -> None:
        self.size_um, self.um_per_px = size_um, um_per_px
        self.shape = (round(size_um[1] / um_per_px), round(size_um[0] / um_per_px))
        self.ids: Ids = np.zeros(self.shape, np.int32)
        self.overlay = np.zeros(self.shape, np.float32)
        """Contents that do not follow the cells: gum, tyloses, walls out of focus."""
        self.dense = np.zeros(self.shape, bool)
        """Where walls take as much stain as a middle lamella does."""
        self.truth = np.zeros(self.shape, np.uint16)
        self._cells = [np.array([[Tissue.FIBRE, 2, 0]], np.float32)]
        self._count = 1

    def add(self, count: int, tissue: ArrayLike, wall_um: ArrayLike, contents: ArrayLike = 0) -> Ids:
        """Number `count` new cells."""
        columns = [np.broadcast_to(np.asarray(column), count) for column in (tissue, wall_um, contents)]
        self._cells.append(np.stack(columns, axis=1).astype(np.float32))
        self._count += count
        return np.arange(self._count - count, self._count, dtype=np.int32)

    def window(
        self, x: float, y: float, half_x: float, half_y: float
    ) -> tuple[tuple[slice, slice], Floats, Floats]:
        """The pixels near a point, and their offsets from it in µm, as a row and a column."""
        spans = []
        for centre, half, limit in ((y, half_y, self.shape[0]), (x, half_x, self.shape[1])):
            start, stop = (
                min(max(int((centre + side) / self.um_per_px), 0), limit) for side in (-half, half + 2)
            )
            offsets = (np.arange(start, stop, dtype=np.float32) + 0.5) * self.um_per_px - np.float32(centre)
            spans.append((slice(start, stop), offsets))
        (rows, dy), (columns, dx) = spans
        return (rows, columns), dx[None, :], dy[:, None]

    def mark(self, channel: str, mask: Mask, where: tuple[slice, slice] = np.s_[:, :]) -> None:
        self.truth[where] |= mask * BIT[channel]

    def finish(self, counted: Tissue, roundness: Mapping[Tissue, float]) -> Drawing:
        """Grow the walls. The cells of the `counted` tissue are told apart in the truth.

        `roundness` runs from 0, for lumina with sharp corners, to 1, for discs.
        """
        ids, (tissues, walls, contents) = self.ids, np.concatenate(self._cells).T
        inside = np.ones(self.shape, np.uint8)
        inside[:, 1:] = ids[:, 1:] == ids[:, :-1]
        inside[1:] &= ids[1:] == ids[:-1]
        depth = cv2.distanceTransform(inside, cv2.DIST_L2, 5)
        index = ids.astype(np.intp)
        radii = np.zeros(self._count, np.float32)
        np.maximum.at(radii, index.ravel(), depth.ravel())
        # Walls are thickest in a cell's corners: its lumen is what a disc of this radius can reach.
        shares = np.array([roundness.get(tissue, 0.25) for tissue in Tissue], np.float32)
        disc = np.minimum(shares[tissues.astype(int)] * radii, LARGEST_CORNER_UM / self.um_per_px)[index]
        beyond = cv2.distanceTransform((depth < disc).view(np.uint8), cv2.DIST_L2, 5)
        depth = np.where(beyond > 0, np.minimum(depth, disc - beyond + 0.5), depth)
        walls = np.minimum(walls / self.um_per_px, 0.95 * radii + 0.3).astype(np.float32)
        cores = np.where(
            tissues == Tissue.VESSEL,
            walls + core_depth(radii - walls, self.um_per_px),
            0.42 * radii,
        )
        tissue, cover = tissues.astype(np.uint16)[index], np.clip(walls[index] + 0.5 - depth, 0, 1)
        core = depth > cores.astype(np.float32)[index]

        lumen = (tissue == Tissue.VESSEL) & (cover < 0.5)
        self.truth &= ~(~lumen * (BIT["tylosis"] | BIT["deposit"]))
        if counted == Tissue.PARENCHYMA:
            self.mark("vessel", lumen)
            self.mark("vessel_core", lumen & core)
            self.mark("ray", tissue == Tissue.RAY)
        cells, cores_of_cells = CELLS["cross" if counted == Tissue.PARENCHYMA else "tangential"]
        self.mark(cells, tissue == counted)
        self.mark(cores_of_cells, (tissue == counted) & core)
        self.truth[tissue == Tissue.BARK] = BIT["excluded"]

        filling = np.clip(contents[index] + self.overlay, 0, 1)
        cover_level, filling_level = ((LEVELS - 0.01) * np.stack([cover, np.sqrt(filling)])).astype(np.uint16)
        matter = ((tissue * 2 + ((inside == 0) | self.dense)) * LEVELS + cover_level) * LEVELS + filling_level
        return Drawing(matter.astype(np.uint16), self.truth, self.um_per_px)


def core_depth(radius_px: Floats | float, um_per_px: float) -> Floats:
    """How far inside a vessel's lumen its core starts, in pixels."""
    return np.asarray(np.minimum(0.45 * radius_px, 9 / um_per_px))


def sow(seeds: Ids, points_px: Floats, ids: Ids) -> None:
    """Put each id at its point (x, y), if that lies in the image."""
    x, y = np.floor(points_px).astype(int).T
    within = (x >= 0) & (y >= 0) & (x < seeds.shape[1]) & (y < seeds.shape[0])
    seeds[y[within], x[within]] = ids[within]


def grow(seeds: Ids) -> Ids:
    """Give each pixel the id of the nearest seed."""
    empty = seeds == 0
    _, nearest = cv2.distanceTransformWithLabels(
        empty.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return np.asarray(np.append(np.int32(0), seeds[~empty])[nearest])


def contents_of(rng: np.random.Generator, count: int, filled: float) -> Floats:
    """How dark each of `count` living cells is, when the share `filled` of them hold extractives."""
    return np.where(rng.random(count) < filled, rng.uniform(0.25, 1, count), rng.uniform(0, 0.06, count))
