"""Zeiss CZI, Leica LIF and Nikon ND2, each through the library that its extra brings."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from xylokey.imaging.extras import import_extra
from xylokey.imaging.planes import Plane, Pyramid, Samples, Scene, reading, split_scenes
from xylokey.imaging.scales import in_um, metadata_scale

_CZI_CHUNK_PX = 2048


def read_czi(file: Path) -> list[Scene]:
    czi = import_extra("pylibCZIrw.czi", "czi", "reading CZI")
    with czi.open_czi(str(file)) as document:
        bounds = document.total_bounding_box
        regions = document.scenes_bounding_rectangle_no_pyramid
        regions = regions or {None: document.total_bounding_rectangle_no_pyramid}
        samples = 3 if document.get_channel_pixel_type(bounds["C"][0]).startswith("Bgr") else 1
        metadata = ElementTree.fromstring(document.raw_metadata or "<none/>")
    x_um, y_um = (
        in_um(float(metadata.findtext(f".//Scaling/Items/Distance[@Id='{axis}']/Value") or 0), "m")
        for axis in "XY"
    )
    sizes = {axis: stop - start for axis, (start, stop) in bounds.items() if axis not in "XY"}

    def pyramid_at(scene: int | None, index: dict[str, int]) -> Pyramid:
        left, top, width, height = regions[scene]
        plane = {axis: bounds[axis][0] + place for axis, place in index.items()}

        def load(row: int, column: int) -> Samples:
            x, y = column * _CZI_CHUNK_PX, row * _CZI_CHUNK_PX
            region = (left + x, top + y, min(_CZI_CHUNK_PX, width - x), min(_CZI_CHUNK_PX, height - y))
            with reading(file), czi.open_czi(str(file)) as document:
                blue_first = document.read(region, plane, scene, background_pixel=(1.0, 1.0, 1.0))
                return np.array(blue_first[..., ::-1])

        return (Plane(width, height, samples, (_CZI_CHUNK_PX, _CZI_CHUNK_PX), load),)

    scale = metadata_scale(x_um, y_um, "CZI scaling")
    return [scene for number in regions for scene in split_scenes(sizes, partial(pyramid_at, number), scale)]


def read_lif(file: Path) -> list[Scene]:
    liffile = import_extra("liffile", "lif", "reading LIF")

    def frame(number: int, index: dict[str, int]) -> Samples:
        with liffile.LifFile(file) as document:
            return np.asarray(document.images[number].frame(**index))

    def scenes(number: int, image: Any) -> Iterator[Scene]:
        if image.memory_block.offset + image.nbytes > file.stat().st_size:
            raise EOFError("pixels are missing")
        x_um, y_um = (in_um(abs(float(np.diff(image.coords[axis][:2])[0])), "m") for axis in "XY")
        scale = metadata_scale(x_um, y_um, "LIF dimensions")
        return split_scenes(
            _outer(image.sizes), partial(_whole, file, image.sizes, partial(frame, number)), scale
        )

    with liffile.LifFile(file) as document:
        images = [
            (number, image) for number, image in enumerate(document.images) if {*"XY"} <= {*image.sizes}
        ]
        return [scene for number, image in images for scene in scenes(number, image)]


def read_nd2(file: Path) -> list[Scene]:
    nd2 = import_extra("nd2", "nd2", "reading ND2")
    with nd2.ND2File(file) as document:
        sizes, loops = dict(document.sizes), document.loop_indices
        volume = document.metadata.channels[0].volume
    x_um, y_um = volume.axesCalibration[:2] if volume.axesCalibrated[0] else (math.nan, math.nan)

    def frame(index: dict[str, int]) -> Samples:
        place = next(n for n, loop in enumerate(loops) if all(index.get(a, 0) == i for a, i in loop.items()))
        with nd2.ND2File(file) as document:
            channels = document.read_frame(place).reshape(sizes.get("C", 1), sizes["Y"], sizes["X"], -1)
            return np.array(channels[index.get("C", 0), ..., ::-1])  # Nikon stores blue first.

    scale = metadata_scale(x_um, y_um, "ND2 calibration")
    return list(split_scenes(_outer(sizes), partial(_whole, file, sizes, frame), scale))


def _outer(sizes: Mapping[str, int]) -> dict[str, int]:
    return {axis: size for axis, size in sizes.items() if axis not in "YXS"}


def _whole(
    file: Path, sizes: Mapping[str, int], frame: Callable[[dict[str, int]], Samples], index: dict[str, int]
) -> Pyramid:
    def load(row: int, column: int) -> Samples:
        with reading(file):
            return np.atleast_3d(frame(index))

    return (Plane(sizes["X"], sizes["Y"], sizes.get("S", 1), (sizes["Y"], sizes["X"]), load),)
