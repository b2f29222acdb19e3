"""One image's usable tissue, its scale, and its outlines clipped to it."""

from functools import cached_property
from typing import Any

import numpy as np
import shapely

from xylokey.anatomy.geometry import Shapes
from xylokey.anatomy.records import Floats
from xylokey.segmentation import Layer, Structures

EDGE_UM = 2.0
"""Outlines stop a little short of an edge that cuts them: by this much, or by a pixel."""
TYPICAL_WIDTH_UM: dict[Layer, float] = {"vessel": 80, "ray": 25}
"""The last resort for a nominal scale, where there is neither a calibration nor a size of cells."""
COARSEST_NOMINAL_UM_PER_PX = 16.0
"""Rasters are laid out in µm, so a wild scale would otherwise cost without bound."""
HEAVIEST = 4.0
"""The cap on a size weight, so that one object that barely fits the field cannot decide a mean."""


class Tissue:
    def __init__(self, structures: Structures, um_per_px: float | None) -> None:
        self.structures = structures
        self.um_per_px = um_per_px or np.nan
        nominal = um_per_px or structures.rough_um_per_px or _guess_scale(structures)
        self.nominal_um_per_px = min(nominal, COARSEST_NOMINAL_UM_PER_PX)
        self.size = np.array([structures.width, structures.height], float)
        excluded = shapely.union_all([outline.shape for outline in structures.layer("excluded")])
        self.shape = shapely.box(0, 0, *self.size).difference(excluded)
        self.edge_px = max(1.0, self.px(EDGE_UM))
        self._interior = self.shape.buffer(-self.edge_px, quad_segs=1)
        shapely.prepare([self.shape, self._interior])

    def px(self, nominal_um: float) -> float:
        return nominal_um / self.nominal_um_per_px

    def shapes(self, layer: Layer) -> Shapes:
        outlines = self.structures.outlines
        rows = np.array([i for i, outline in enumerate(outlines) if outline.layer == layer], int)
        polygons = np.array([outlines[i].shape for i in rows], object)
        whole = shapely.covers(self._interior, polygons)
        outside = np.flatnonzero(~whole)[~shapely.covers(self.shape, polygons[~whole])]
        polygons[outside] = shapely.intersection(polygons[outside], self.shape)
        kept = shapely.area(polygons) > 0
        return Shapes(rows[kept], polygons[kept], whole[kept], self.structures.ray_directions)

    @cached_property
    def vessels(self) -> Shapes:
        return self.shapes("vessel")

    @cached_property
    def rays(self) -> Shapes:
        return self.shapes("ray")

    @cached_property
    def parenchyma(self) -> Shapes:
        return self.shapes("parenchyma")

    @cached_property
    def boundaries(self) -> Shapes:
        return self.shapes("ring_boundary")

    @cached_property
    def usable(self) -> Shapes:
        parts = shapely.get_parts(self.shape)
        return Shapes(np.arange(len(parts)), parts, np.ones(len(parts), bool), self.structures.ray_directions)

    @property
    def breadth_px(self) -> float:
        """The mean extent across the rays: the area over the extent along them."""
        along = self.structures.ray_directions.at(shapely.get_coordinates(self.shape.centroid))[0]
        return float(self.shape.area / np.ptp(self.usable.vertices @ along))

    def scale_columns(self, n: int) -> dict[str, Any]:
        """What every table starts with."""
        return {
            "image": np.zeros(n, int),
            "um_per_px": np.full(n, self.um_per_px, float),
            "nominal_um_per_px": np.full(n, self.nominal_um_per_px, float),
        }

    def object_columns(self, shapes: Shapes) -> dict[str, Any]:
        """What every table of objects starts with."""
        return self.scale_columns(len(shapes)) | {
            "outline": shapes.outline,
            "x_px": shapes.centres[:, 0],
            "y_px": shapes.centres[:, 1],
            "area_px2": shapes.area,
            "whole": shapes.whole,
        }

    def fit_weights(self, sizes: Floats) -> Floats:
        """One over the chance that a box of each size (n, 2) fits in the field (Miles and Lantuéjoul)."""
        return np.asarray(
            1 / np.maximum(np.maximum(1 - np.abs(sizes) / self.size, 0).prod(axis=1), 1 / HEAVIEST)
        )

    def size_weights(self, shapes: Shapes) -> Floats:
        """Weights that free a mean over whole objects from its bias towards small ones."""
        return shapes.whole * self.fit_weights(shapes.bounds[:, 2:] - shapes.bounds[:, :2])


def _guess_scale(structures: Structures) -> float:
    for layer, width_um in TYPICAL_WIDTH_UM.items():
        if shapes := [outline.shape for outline in structures.layer(layer) if outline.shape.area]:
            return width_um / float(np.median(4 * shapely.area(shapes) / shapely.length(shapes)))
    return 2000 / max(structures.width, structures.height)
