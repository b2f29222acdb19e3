"""Turns what was drawn into outlines on the upright image at full resolution."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Geometry, affinity

from xylokey.annotations.labels import LINE_LAYERS, REGION, SKIP, layer_and_pattern
from xylokey.annotations.records import Mark, Sheet
from xylokey.errors import InputError
from xylokey.imaging import Area, area_of
from xylokey.imaging.stored import ORIENTATIONS
from xylokey.segmentation.structures import Outline

_STRIP = 0.005
"""Half the width of the strip that stands for a drawn line, as a share of its length."""
_SAME_PROPORTIONS_PX = 1.5
"""Resizing rounds each side to a whole pixel."""
_LIKELY = 0.5
"""A detector's results list its faintest guesses too, and those must not cut into what else it found."""


def fit(
    sheet: Sheet, meanings: Mapping[str, str], width: int, height: int, orientation: int = 1
) -> tuple[Outline, ...]:
    """The sheet's outlines on an image of this upright size, whose file has this EXIF orientation."""
    marks = [mark for mark in sheet.marks if meanings[mark.label] != SKIP]
    shapes = _placed(
        [_drawn(mark, meanings[mark.label]) for mark in marks], sheet, width, height, orientation
    )
    frame = shapely.box(0, 0, width, height)
    if (outside := int(shapely.disjoint(shapes, frame).sum() - shapely.is_empty(shapes).sum())) > len(
        shapes
    ) / 4:
        raise InputError(f"{sheet.file}: {outside} outlines lie outside the image of {width} x {height} px")
    outlines, regions = [], []
    for mark, shape, within in zip(marks, shapes, shapely.covers(frame, shapes), strict=True):
        area = area_of(shape) if within else area_of(area_of(shape) & frame)
        if meanings[mark.label] == REGION:
            regions.append(area)
        elif not area.is_empty:
            layer, pattern = layer_and_pattern(meanings[mark.label])
            outlines.append(Outline(layer, area, mark.score, pattern))
    undrawn = area_of(frame - shapely.union_all(regions)) if regions else shapely.Polygon()
    return leave_out(_without_lumina(outlines), undrawn)


def leave_out(outlines: Iterable[Outline], area: Area) -> tuple[Outline, ...]:
    """The outlines with `area` cut out of them and marked as excluded. A vessel mostly in it is dropped."""
    if area.is_empty:
        return tuple(outlines)
    shapely.prepare(area)
    kept = []
    for outline in outlines:
        if not area.intersects(outline.shape):
            kept.append(outline)
            continue
        rest = area_of(outline.shape - area)
        if outline.layer == "vessel":
            kept += [replace(outline, shape=rest)] if rest.area > outline.shape.area / 2 else []
        elif outline.layer == "parenchyma":
            kept += [replace(outline, shape=part) for part in shapely.get_parts(rest) if not part.is_empty]
        elif not rest.is_empty:
            kept.append(replace(outline, shape=rest))
    return (*kept, *(Outline("excluded", part) for part in shapely.get_parts(area)))


def _drawn(mark: Mark, meaning: str) -> Geometry:
    if meaning in LINE_LAYERS and not mark.shape.area:
        return mark.shape.buffer(max(1.0, _STRIP * mark.shape.length), cap_style="flat")
    if mark.box and meaning in ("vessel", "ray") and mark.shape.area:
        left, top, right, bottom = mark.shape.bounds
        return affinity.scale(mark.shape.centroid.buffer(1), (right - left) / 2, (bottom - top) / 2)
    return mark.shape


def _placed(
    shapes: list[Geometry], sheet: Sheet, width: int, height: int, orientation: int
) -> list[Geometry]:
    """Some tools ignore EXIF, and some people draw on a reduced copy. The recorded size shows both."""
    drawn_on = sheet.size or (width, height)
    if drawn_on == (width, height):
        return shapes
    if drawn_on == (1, 1) or _similar(drawn_on, (width, height)):
        orientation = 1
    elif not (ORIENTATIONS[orientation][0] and _similar(drawn_on, (height, width))):
        raise InputError(
            f"{sheet.file}: drawn on an image of {drawn_on[0]} x {drawn_on[1]} px, "
            f"but {sheet.image or 'its image'} is {width} x {height}"
        )
    swap, *mirrors = ORIENTATIONS[orientation]

    def place(points: NDArray[np.float64]) -> NDArray[np.float64]:
        fractions = (points / drawn_on)[:, :: -1 if swap else 1]
        return np.multiply(np.where(mirrors, 1 - fractions, fractions), (width, height), dtype=np.float64)

    return list(shapely.transform(np.array(shapes, object), place))


def _similar(first: tuple[int, int], second: tuple[int, int]) -> bool:
    small, large = sorted([first, second], key=max)
    zoom = max(small) / max(large)
    return all(abs(a - b * zoom) <= _SAME_PROPORTIONS_PX for a, b in zip(small, large, strict=True))


def _without_lumina(outlines: Sequence[Outline]) -> Iterable[Outline]:
    """Most tools cannot draw a hole, so a sheath of parenchyma is drawn right over its vessel."""
    vessels = shapely.STRtree(
        [outline.shape for outline in outlines if outline.layer == "vessel" and outline.score >= _LIKELY]
    )
    for outline in outlines:
        met = vessels.query(outline.shape, "intersects") if outline.layer == "parenchyma" else ()
        if not len(met):
            yield outline
        elif not (rest := area_of(outline.shape - shapely.union_all(vessels.geometries[met]))).is_empty:
            yield replace(outline, shape=rest)
