"""The detector that xylokey ships: survey, resample, run the network in tiles, and trace."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import shapely

from xylokey.imaging import Pixels, Section
from xylokey.segmentation.maps import CELLS, LAYERS, SURVEY_STRIDE, WORKING_UM_PER_PX
from xylokey.segmentation.model import SHIPPED, Maps, Model
from xylokey.segmentation.pose import Posed
from xylokey.segmentation.structures import Cells, Directions, Layer, Outline, Structures
from xylokey.segmentation.survey import REASONS, survey
from xylokey.segmentation.tiles import LAP_PX, Tile, joined, moved, scaled, tiles
from xylokey.segmentation.tracing import cells_of, outlines_of, part_vessels, without_holes

TRACING_VERSION = 1
"""Raised whenever the same weights would give other outlines."""
LEAST_SCORE = {"vessel": 0.87, "spindle": 0.8}
"""Wide cells that pass for vessels, and scraps that pass for rays, mostly score below these."""
VESSEL_LEEWAY = 0.1
"""Narrow vessels all score low, so one that is this near to its image's typical score is kept."""
MULTISERIATE_CELLS = 1.3
"""Of a ray's mean width, which its tapering ends bring well below its count of cells."""
SMALLEST_PX: dict[Layer, float] = {
    "vessel": 10,
    "ray": 30,
    "parenchyma": 8,
    "excluded": 150,
    "tylosis": 30,
    "deposit": 20,
    "ring_boundary": 300,
    "tier_line": 150,
}
"""Areas at the working scale below which an outline is noise."""


class Segmenter:
    """Finds the structures of hardwood sections, with the shipped model or the one in `folder`."""

    def __init__(self, folder: str | Path | None = None, *, tile_px: int = 1280) -> None:
        self.model = Model(Path(folder or SHIPPED))
        self.tile_px = tile_px // SURVEY_STRIDE * SURVEY_STRIDE

    @property
    def fingerprint(self) -> str:
        return f"segmenter {TRACING_VERSION} sha256:{self.model.sha256}"

    def __call__(
        self, pixels: Pixels, *, um_per_px: float | None = None, section: Section | None = None
    ) -> Structures:
        posed = Posed.standard(pixels)
        found = survey(self.model, posed)
        size = pixels.width, pixels.height
        undirected = Directions(np.zeros((1, 1)), max(size))
        declined = Structures(*size, None, undirected, declined=REASONS.get(found.kind))
        # Along the grain, tracheids and fibres look much alike. The rays will decide.
        undecided = (
            found.kind == "softwood" and found.plane == "tangential" and section in (None, "tangential")
        )
        if declined.declined and not undecided:
            return declined
        section = section or found.plane
        if section == "radial":
            return Structures(*size, section, undirected, rough_um_per_px=found.um_per_px)
        upright = posed.transposed() if found.sideways else posed
        structures = upright.restored(self._segment(upright, section, found.believed(um_per_px)))
        if undecided and not _multiseriate(structures):
            return declined
        return replace(structures, rough_um_per_px=found.um_per_px)

    def _segment(self, pixels: Pixels, section: Section, scale: float) -> Structures:
        size = pixels.width, pixels.height
        width, height = (max(1, round(side * scale / WORKING_UM_PER_PX[section])) for side in size)
        pitch = (pixels.width / width, pixels.height / height)
        layers: dict[Layer, list[Outline]] = {layer: [] for layer in LAYERS[section]}
        doubled = np.zeros((2, -(-height // SURVEY_STRIDE), -(-width // SURVEY_STRIDE)), np.float32)
        cells = []
        for tile in tiles(width, height, self.tile_px):
            left, top, right, bottom = tile.seen
            box = np.minimum(np.multiply(tile.seen, pitch * 2), size * 2).tolist()
            maps = self.model(pixels.read(tuple(box), (right - left, bottom - top)))
            for layer, outlines in layers.items():
                outlines += _outlines(maps, layer, LAYERS[section][layer], tile)
            cells.append(_cells(maps, section, tile))
            blocks = Tile(tile.own, (0, 0, width, height)).within(stride=SURVEY_STRIDE)
            doubled[:, *blocks] = maps.doubled_directions[:, *tile.within(stride=SURVEY_STRIDE)]

        kept = [
            outline
            for layer, outlines in layers.items()
            for outline in _credible(joined(outlines, self.tile_px), layer, LAYERS[section][layer])
        ]
        if section == "tangential":
            kept = [without_holes(outline) if outline.layer == "ray" else outline for outline in kept]
        cos, sin = (cv2.GaussianBlur(part, (0, 0), 1.5).astype(float) for part in doubled)
        return Structures(
            *size,
            section,
            Directions(np.arctan2(sin, cos) / 2 % np.pi, SURVEY_STRIDE * pitch[0]),
            tuple(moved(kept, pitch)),
            ray_cells=scaled(cells, pitch) if section == "tangential" else Cells(),
            parenchyma_cells=scaled(cells, pitch) if section == "cross" else Cells(),
        )


def _outlines(maps: Maps, layer: Layer, channel: str, tile: Tile) -> list[Outline]:
    logits = part_vessels(maps["vessel"], maps["vessel_core"]) if layer == "vessel" else maps[channel]
    rows, columns = tile.within(LAP_PX)
    return moved(
        outlines_of(layer, logits[rows, columns]),
        1,
        (tile.seen[0] + columns.start, tile.seen[1] + rows.start),
    )


def _credible(outlines: list[Outline], layer: Layer, channel: str) -> list[Outline]:
    large = [outline for outline in outlines if outline.shape.area >= SMALLEST_PX[layer]]
    least = LEAST_SCORE.get(channel, 0)
    if layer == "vessel" and large:
        scores, areas = [outline.score for outline in large], [outline.shape.area for outline in large]
        typical = np.quantile(scores, 0.5, weights=areas, method="inverted_cdf")
        least = min(least, float(typical) - VESSEL_LEEWAY)
    return [outline for outline in large if outline.score >= least]


def _multiseriate(found: Structures) -> bool:
    """Whether most of the ray tissue is several cells wide, as a softwood's is not."""
    rays = [outline.shape for outline in found.layer("ray")]
    if not rays or not len(found.ray_cells):
        return False
    cell = 4 * np.median(np.sqrt(np.linalg.eigvalsh(found.ray_cells.covariances)[:, 0]))
    areas = shapely.area(rays)
    return bool(np.average(2 * areas / shapely.length(rays) > MULTISERIATE_CELLS * cell, weights=areas) > 0.5)


def _cells(maps: Maps, section: Section, tile: Tile) -> Cells:
    cells = cells_of(*(maps[channel] for channel in CELLS[section]))
    centres = cells.centres + tile.seen[:2]
    own = ((centres >= tile.own[:2]) & (centres < tile.own[2:])).all(axis=1)
    return Cells(centres[own], cells.covariances[own])
