"""TIFF in its plain, ImageJ, OME, Olympus and slide forms: which pages are scenes, and at what scale."""

import math
import re
import struct
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from xylokey.errors import InputError
from xylokey.imaging.formats.tiff_pages import page_plane
from xylokey.imaging.planes import Pyramid, Scene, split_scenes
from xylokey.imaging.scales import Scale, in_um, metadata_scale
from xylokey.imaging.stored import ORIENTATIONS

_OLYMPUS_TAG = 33560
_NOT_A_SCENE = re.compile(r"(thumbnail|label|macro|preview|overview)( image)?( \d+x\d+)?", re.IGNORECASE)
_THUMBNAIL_PX = 256
"""An unmarked page no larger than this is a thumbnail, if another page is over twice its size."""
_RESOLUTION_UNITS = {2: "inch", 3: "cm", 4: "mm", 5: "um"}


def read_tiff(file: Path) -> list[Scene]:
    import tifffile

    # A record hashes this one file, so the others that OME metadata may name are left closed.
    with tifffile.TiffFile(file, _multifile=False) as tiff:
        _check_whole(tiff)
        stacks = list(_stacks(tiff))
        every = [levels[0] for _, levels in stacks]
        real = [(number, levels) for number, levels in stacks if not _is_preview(levels[0], every)] or stacks
        scenes = [scene for number, levels in real for scene in _scenes(file, tiff, number, levels)]
    if passed := len(stacks) - len(real):
        note = f"Preview, label and macro pages are passed over: {passed}."
        scenes = [replace(scene, notes=(*scene.notes, note)) for scene in scenes]
    return scenes


def _check_whole(tiff: Any) -> None:
    """tifffile stops without a word at a page that lies past the end of the file."""
    if len(tiff.pages):
        tiff.filehandle.seek(tiff.pages.next_page_offset)
        pointer = tiff.filehandle.read(tiff.tiff.offsetsize)
        if struct.unpack(tiff.tiff.offsetformat, pointer)[0] < tiff.filehandle.size:
            return
    raise InputError("the file is cut short: pages are missing")


def _stacks(tiff: Any) -> Iterator[tuple[int, list[Any]]]:
    """Each series' number and levels. tifffile takes any page of half another's size for its level."""
    for number, series in enumerate(tiff.series):
        first, *rest = series.levels
        levels = [level for level in rest if level.keyframe.is_tiled or level.keyframe.is_reduced]
        yield number, [first, *levels]
        yield from ((number, [level]) for level in rest if all(level is not kept for kept in levels))


def _is_preview(series: Any, every: list[Any]) -> bool:
    page = series.keyframe
    if page.is_mask or any(map(_NOT_A_SCENE.fullmatch, [series.name, page.description])):
        return True
    if _OLYMPUS_TAG not in page.tags and any(_OLYMPUS_TAG in other.keyframe.tags for other in every):
        return True
    widest = max(other.keyframe.imagewidth for other in every)
    small = max(page.imagewidth, page.imagelength) <= _THUMBNAIL_PX and 2 * page.imagewidth < widest
    return page.imagewidth < widest and bool(page.is_reduced or (small and series.kind != "ome"))


def _scenes(file: Path, tiff: Any, number: int, levels: list[Any]) -> Iterator[Scene]:
    series = levels[0]
    outer = list(zip(series.axes, series.shape, strict=True))[: -series.keyframe.ndim]
    # ImageJ calls the pages of every stack slices. Only a spacing shows that they are focal planes.
    renamed = {"Z": "I"} if tiff.is_imagej and "spacing" not in tiff.imagej_metadata else {}
    sizes: dict[str, int] = {}
    for axis, size in outer:
        name = renamed.get(axis, axis)
        sizes[name] = sizes.get(name, 1) * size

    def pyramid_at(index: dict[str, int]) -> Pyramid:
        place = int(np.ravel_multi_index(tuple(index.values()), tuple(sizes.values()))) if sizes else 0
        return tuple(page_plane(file, level, place) for level in levels)

    orientation = int(series.keyframe.tags.valueof("Orientation", 1))
    orientation = orientation if orientation in ORIENTATIONS else 1
    scenes = split_scenes(sizes, pyramid_at, _scale(tiff, number, series.keyframe), orientation)
    if series.kind in ("ome", "imagej") or list(sizes) not in (["I"], ["Q"]):
        yield from scenes
    else:
        # Pages of one size may each come from another objective.
        for scene, page in zip(scenes, cycle(series)):
            yield replace(scene, scale=_scale(tiff, number, page.aspage()))


def _scale(tiff: Any, number: int, page: Any) -> Scale | None:
    if tiff.is_ome and tiff.series[number].kind == "ome":
        pixels = ElementTree.fromstring(tiff.ome_metadata).findall("{*}Image/{*}Pixels")[number]
        x_um, y_um = (
            in_um(float(pixels.get(f"PhysicalSize{axis}", 0)), pixels.get(f"PhysicalSize{axis}Unit", "um"))
            for axis in "XY"
        )
        return metadata_scale(x_um, y_um, "OME PhysicalSizeX")
    if isinstance(olympus := page.tags.valueof(_OLYMPUS_TAG), dict) and "pixelsizex" in olympus:
        x_um, y_um = in_um(olympus["pixelsizex"], "m"), in_um(olympus["pixelsizey"], "m")
        return metadata_scale(x_um, y_um, "Olympus tag")
    if aperio := re.search(r"\|MPP = (\d+[.,]?\d*)", page.description):
        size_um = float(aperio[1].replace(",", "."))
        return metadata_scale(size_um, size_um, "Aperio MPP")
    imagej = tiff.imagej_metadata or {}
    unit = str(imagej.get("unit", _RESOLUTION_UNITS.get(page.resolutionunit, "")))
    x_um = in_um(_per_pixel(page, "XResolution"), unit)
    y_um = in_um(_per_pixel(page, "YResolution"), str(imagej.get("yunit", unit)))
    return metadata_scale(x_um, y_um, "ImageJ calibration" if "unit" in imagej else "TIFF resolution")


def _per_pixel(page: Any, tag: str) -> float:
    pixels, length = page.tags.valueof(tag, (0, 1))[:2]
    return float(length / pixels) if pixels else math.nan
