"""The pattern of axial parenchyma: rays are bridged, and each connected body is named by its shape."""

from dataclasses import dataclass
from threading import Lock

import cv2
import numpy as np
import shapely
from cachetools import LRUCache, cached

from xylokey.anatomy.geometry import cell_sizes, dot, ratio, total, turned
from xylokey.anatomy.patches import (
    GROUND,
    LUMEN,
    PARENCHYMA,
    PITCH_UM,
    RAY,
    REMEMBERED,
    Patch,
    Raster,
    grown,
    runs,
)
from xylokey.anatomy.records import PATTERNS, Flags, Floats, Ints, Parenchyma, Words
from xylokey.anatomy.tissue import Tissue

TYPICAL_CELL_UM = 18.0
"""The radial size of a parenchyma cell, where outlines come without cells."""
PROBES_UM = (6.0, 12.0, 18.0)
"""How far outside a lumen its sheath is looked for: past the wall, and within the first cell."""
WALL_PIXELS = 3
"""Joins a vessel to its sheath across the wall."""
SHEATHED = 0.6
"""The cover of a complete sheath. Thin cells are easily missed, so it is well short of 1."""
TOUCHED = 0.1
ONE_SIDED = 0.55
"""A cap covers this much more of one radial half of the vessel than of the other."""
WING_DIAMETERS, WING_CELLS = 0.3, 1.2
"""An aliform sheath is thicker to each side than radially, by at least these."""
SLENDER_WING = 2.5
"""A wing is this many times as long as thick. The point of a lozenge is less."""
BAND_UM, BAND_THICKNESSES, BAND_DIAMETERS = 400.0, 4.0, 7.0
"""A band is longer than each of these, and so than any pair of wings, or else spans the field."""
BAND_FREE = 1.5
"""A band runs this much further between vessels than through them."""
SPANNING = 0.8
LONE_BANDS_PER_MM = 1.3
"""Bands that span the field, and are as far apart as growth rings, are seemingly marginal."""
LINE_CELLS = 2.5
"""Three cells side by side make an aggregate. Pairs are common by chance."""
ALIFORM_LABELS = ("wing", "aliform")


@dataclass(frozen=True, eq=False)
class Sheaths:
    """How parenchyma meets the vessels of one patch."""

    rows: Ints
    cover: Floats
    capped: Flags
    touches: Ints
    """The pixels at which it does."""

    @property
    def held(self) -> Flags:
        return (self.cover >= SHEATHED) | self.capped


@dataclass(frozen=True, eq=False)
class Bodies:
    """Connected parenchyma with the vessels that it holds, in raster pixels. Body 0 is the background."""

    length: Floats
    """Tangential, from end to end."""
    free_length: Floats
    """Tangential, clear of its vessels, with branches added up."""
    thickness: Floats
    """The radial mean over the free length."""
    on_boundary: Floats
    """The share of the free length that follows a ring boundary."""
    touching: Flags
    groups: Floats
    """How many groups of vessels it holds."""
    vessel_length: Floats
    """Their tangential widths, added up."""
    wing: Floats
    """How far it reaches beyond its vessels to each side."""
    rim: Floats
    """How far it reaches beyond them radially."""
    capped: Flags


@dataclass(frozen=True, eq=False)
class Findings:
    """Of one patch, for each region and each vessel near it, and in all."""

    pattern: Words
    thickness_px: Floats
    sheath: Words
    cover: Floats
    marginal_length_px: float
    band_length_px: float


def bridged(labels: Raster) -> Raster:
    """The raster with parenchyma carried across the rays that cut it."""
    _, lengths, values = runs(labels)
    # Slivers of ground between a ray and the tissue beside it are the gaps between their outlines.
    gap = (values == RAY) | ((values == GROUND) & (lengths <= 1))
    sides, after = values[~gap], np.cumsum(~gap)[gap]
    left, right = sides[after - 1], sides[after]
    between = ((left == PARENCHYMA) & (right >= PARENCHYMA)) | ((left == LUMEN) & (right == PARENCHYMA))
    values[np.flatnonzero(gap)[between]] = PARENCHYMA
    return np.repeat(values, lengths).reshape(labels.shape)


def _sheaths(patch: Patch, labels: Raster) -> Sheaths:
    vessels = patch.tissue.vessels
    rows = patch.near(vessels)
    vertices, owner = vessels.vertices_of(rows)
    edges = vessels.edges[vertices]
    lengths = np.hypot(*edges.T)
    outward = ratio(turned(edges), lengths[:, None])
    middles = vessels.vertices[vertices] + edges / 2
    probes = np.array([patch.index(middles + outward * patch.tissue.px(um)) for um in PROBES_UM])
    met = labels.ravel()[probes]
    covered = (met == PARENCHYMA).any(axis=0)
    free = covered | (met[1:] == GROUND).all(axis=0)

    def cover(weights: Floats) -> Floats:
        return ratio(
            total(owner, weights * covered, len(rows)), total(owner, weights * free, len(rows)), np.nan
        )

    facing = lengths * dot(outward, vessels.along[rows][owner])
    capped = np.abs(cover(facing.clip(0)) - cover((-facing).clip(0))) >= ONE_SIDED
    return Sheaths(rows, cover(lengths), capped, probes[met == PARENCHYMA])


def _spread(owner: Ints, centres: Floats, sizes: Floats, n: int) -> Floats:
    """The extent of each owner's intervals together."""
    low, high = np.full(n, np.inf), np.full(n, -np.inf)
    np.minimum.at(low, owner, centres - sizes / 2)
    np.maximum.at(high, owner, centres + sizes / 2)
    return np.asarray((high - low).clip(0))


def _name(bodies: Bodies, cell: float, breadth: float, area: float, labelled: Words) -> Words:
    """Each body's pattern. The first test that holds decides."""
    diameter = ratio(bodies.vessel_length, bodies.groups)
    spanning = bodies.length >= SPANNING * breadth
    long = (bodies.length >= BAND_DIAMETERS * diameter) & (bodies.length >= BAND_UM / PITCH_UM)
    band = (
        (long | (spanning & (bodies.groups != 1)))
        & (bodies.length >= BAND_THICKNESSES * bodies.thickness)
        & (bodies.free_length >= BAND_FREE * bodies.vessel_length)
    )
    lone = bodies.free_length[band].sum() / area * 1000 / PITCH_UM < LONE_BANDS_PER_MM
    line = bodies.length >= LINE_CELLS * cell
    held = bodies.groups > 0
    wings = np.where(bodies.wing >= SLENDER_WING * bodies.thickness, "winged-aliform", "lozenge-aliform")
    tests: list[tuple[Flags, str | Words]] = [
        (np.isin(labelled, PATTERNS), labelled),
        (np.isin(labelled, ALIFORM_LABELS), wings),
        ((bodies.on_boundary > 0.5) & (band | (line & ~held)), "marginal"),
        (band & spanning & lone, "marginal"),
        (band, "banded"),
        (bodies.groups > 1, "confluent"),
        (bodies.capped, "unilateral"),
        (
            held & (bodies.wing - bodies.rim >= np.maximum(WING_DIAMETERS * diameter, WING_CELLS * cell)),
            wings,
        ),
        (held, "vasicentric"),
        (bodies.touching, "scanty"),
        (line, "diffuse-in-aggregates"),
    ]
    return np.select([test for test, _ in tests], [name for _, name in tests], "diffuse")


class Survey:
    """What the patches of one image find out about its parenchyma, by region, by vessel and in all."""

    def __init__(self, tissue: Tissue, group: Ints) -> None:
        self._tissue, self._group = tissue, group
        regions, vessels = tissue.parenchyma, tissue.vessels
        self._anchors = shapely.get_coordinates(shapely.point_on_surface(regions.polygons))
        self._labels = np.array([tissue.structures.outlines[i].label or "" for i in regions.outline], str)
        self._diameters = vessels.extent(turned(vessels.along)), vessels.extent(vessels.along)
        cells, directions = tissue.structures.parenchyma_cells, tissue.structures.ray_directions
        sizes = cell_sizes(cells, directions.at(cells.centres))
        self._cell_px = float(np.median(sizes)) if len(cells) else tissue.px(TYPICAL_CELL_UM)
        word = np.array(PATTERNS).dtype
        self.pattern, self.thickness_px = np.full(len(regions), "diffuse", word), np.zeros(len(regions))
        self.sheath, self.cover = np.full(len(vessels), "", word), np.zeros(len(vessels))
        self.band_length_px = self.marginal_length_px = 0.0

    def table(self) -> Parenchyma:
        return Parenchyma(
            **self._tissue.object_columns(self._tissue.parenchyma),
            pattern=self.pattern,
            thickness_px=self.thickness_px,
            thickness_cells=self.thickness_px / self._cell_px,
        )

    def add(self, patch: Patch) -> None:
        regions, vessels = patch.near(self._tissue.parenchyma), patch.near(self._tissue.vessels)
        if not len(regions):
            return
        found = self._look(patch)
        mine = patch.owns(self._anchors[regions])
        self.pattern[regions[mine]] = found.pattern[mine]
        self.thickness_px[regions[mine]] = found.thickness_px[mine]
        mine = patch.owns(self._tissue.vessels.centres[vessels])
        self.sheath[vessels[mine]], self.cover[vessels[mine]] = found.sheath[mine], found.cover[mine]
        self.marginal_length_px += found.marginal_length_px
        self.band_length_px += found.band_length_px

    def _basis(self, patch: Patch) -> tuple[object, ...]:
        """All that `_look` reads."""
        regions, vessels = patch.near(self._tissue.parenchyma), patch.near(self._tissue.vessels)
        groups = np.unique(self._group[vessels], return_inverse=True)[1]
        along = self._tissue.vessels.along[vessels]
        return (
            patch.contents,
            self._cell_px,
            groups.tobytes(),
            along.tobytes(),
            *self._labels[regions].tolist(),
        )

    @cached(LRUCache(REMEMBERED), key=_basis, lock=Lock())
    def _look(self, patch: Patch) -> Findings:
        tissue = self._tissue
        regions = patch.near(tissue.parenchyma)
        labels = bridged(patch.labels)
        sheaths = _sheaths(patch, labels)
        held = sheaths.rows[sheaths.held]
        walled = grown(patch.paint(patch.blank(), tissue.vessels, 1, held), WALL_PIXELS)
        # 1 is parenchyma, 2 a held vessel with its wall.
        mask = np.maximum((labels == PARENCHYMA).view(np.uint8), walled * np.uint8(2))
        n, numbers, boxes, _ = cv2.connectedComponentsWithStats(mask)
        body_at = np.asarray(numbers).ravel()

        starts, lengths, values = runs(np.ascontiguousarray(mask.T))
        column, row = np.divmod(starts + lengths // 2, patch.size[1])
        middles = row * patch.size[0] + column
        strip = grown(patch.paint(patch.blank(), tissue.boundaries, 1), WALL_PIXELS).ravel() > 0
        reach = lengths // 2 * patch.size[0]
        on_boundary = np.any(
            [strip.take(middles + shift, mode="clip") for shift in (-reach, 0, reach)], axis=0
        )
        free = (values == 1) & (np.roll(values, 1) == 0) & (np.roll(values, -1) == 0)
        run_body = body_at[middles]
        free_length = total(run_body, free, n)

        centres = tissue.vessels.centres[held]
        vessel_body = body_at[patch.index(centres)]
        places, sizes = patch.place(centres), [d[held] / patch.pitch_px for d in self._diameters]
        _, leaders, group = np.unique(self._group[held], return_index=True, return_inverse=True)
        width, depth = (
            boxes[:, 2 + axis] - 1.0 - _spread(vessel_body, places[:, axis], sizes[axis], n)
            for axis in (0, 1)
        )
        groups = np.bincount(vessel_body[leaders], minlength=n).astype(float)
        bodies = Bodies(
            length=boxes[:, 2] - 1.0,
            free_length=free_length,
            thickness=ratio(total(run_body, free * (lengths - 1), n), free_length),
            on_boundary=ratio(total(run_body, free & on_boundary, n), free_length),
            touching=np.bincount(body_at[sheaths.touches], minlength=n) > 0,
            groups=groups,
            vessel_length=total(
                vessel_body[leaders], _spread(group, places[:, 0], sizes[0], len(leaders)), n
            ),
            wing=width / 2,
            rim=depth / 2,
            capped=2 * total(vessel_body, sheaths.capped[sheaths.held], n)
            > np.bincount(vessel_body, minlength=n),
        )

        region_body = body_at[patch.index(self._anchors[regions])]
        labelled, given = np.full(n, "", self._labels.dtype), self._labels[regions] != ""
        labelled[region_body[given]] = self._labels[regions][given]
        usable = int(np.count_nonzero(labels))
        breadth = usable / max(int(labels.any(axis=1).sum()), 1)
        pattern = _name(bodies, self._cell_px / patch.pitch_px, breadth, max(usable, 1), labelled)
        pattern[0] = "diffuse"

        sheath = np.where(sheaths.cover >= TOUCHED, "scanty", "").astype(self.sheath.dtype)
        sheath[sheaths.held] = pattern[vessel_body]
        counted = free & patch.owned.ravel()[middles]
        marginal = on_boundary | (pattern == "marginal")[run_body]
        return Findings(
            pattern[region_body],
            bodies.thickness[region_body] * patch.pitch_px,
            sheath,
            sheaths.cover,
            marginal_length_px=np.sum(counted & marginal) * patch.pitch_px,
            band_length_px=np.sum(counted & ~marginal & (pattern == "banded")[run_body]) * patch.pitch_px,
        )
