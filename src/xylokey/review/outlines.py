"""An image's outlines for the page: the machine's, which are sent once, and how the corrected ones differ."""

import hashlib
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import shapely
from cachetools import cached

from xylokey.pipeline import ExaminedImage
from xylokey.report.overlays import outline_kinds
from xylokey.segmentation import Outline

FIRST_DRAWN = 2**48
"""Ids below this are places among the machine's outlines. All ids fit in a JavaScript number."""


@cached(WeakKeyDictionary(), key=lambda image: image)
def outline_ids(image: ExaminedImage) -> list[int]:
    """An id for each corrected outline, which no edit of another outline changes."""
    places = {id(outline): place for place, outline in enumerate(_machine(image))}
    return [places[id(each)] if id(each) in places else drawn_id(each) for each in image.outlines]


def drawn_id(outline: Outline) -> int:
    digest = hashlib.sha256(outline.layer.encode() + outline.shape.wkb).digest()
    return FIRST_DRAWN + int.from_bytes(digest[:6])


def machine_outlines(image: ExaminedImage) -> dict[str, Any]:
    outlines = _machine(image)
    return {"layers": [outline.layer for outline in outlines], "rings": _rings(outlines)}


def differences(image: ExaminedImage) -> dict[str, Any]:
    ids = outline_ids(image)
    drawn = {key: outline for key, outline in zip(ids, image.outlines, strict=True) if key >= FIRST_DRAWN}
    kinds = zip(ids, outline_kinds(image), image.outlines, strict=True)
    return {
        "removed": sorted(set(range(len(_machine(image)))).difference(ids)),
        "drawn": [
            {"id": key, "layer": outline.layer, "rings": rings}
            for (key, outline), rings in zip(drawn.items(), _rings(tuple(drawn.values())), strict=True)
        ],
        "patterns": {key: kind for key, kind, outline in kinds if kind != outline.layer},
    }


def _machine(image: ExaminedImage) -> tuple[Outline, ...]:
    return image.detection.structures.outlines if image.detection else ()


def _rings(outlines: tuple[Outline, ...]) -> list[list[list[int]]]:
    """Each outline's rings, holes among them, as x, y, x, y... in tenths of a pixel."""
    shapes = np.array([outline.shape for outline in outlines], object)
    polygons, owners = shapely.get_parts(shapes, return_index=True)
    rings, ring_polygons = shapely.get_rings(polygons, return_index=True)
    tenths = np.rint(10 * shapely.get_coordinates(rings)).astype(int).ravel().tolist()
    ends = pairwise([0, *np.cumsum(2 * shapely.get_num_coordinates(rings)).tolist()])
    found: list[list[list[int]]] = [[] for _ in outlines]
    for owner, (start, end) in zip(owners[ring_polygons].tolist(), ends, strict=True):
        found[owner].append(tenths[start : end - 2])
    return found
