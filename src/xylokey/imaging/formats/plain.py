"""PNG, JPEG and BMP: one picture, decoded whole."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from xylokey.imaging.planes import Plane, Samples, Scene, reading
from xylokey.imaging.scales import in_um, metadata_scale
from xylokey.imaging.stored import ORIENTATIONS

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

# Pillow's classes are called directly, because `Image.open` has a limit on pixels that is lower than ours and
# can only be raised for the whole process.
_LIFTING = Lock()


def read_png(file: Path) -> list[Scene]:
    import imagecodecs
    from PIL.PngImagePlugin import PngImageFile

    # Pillow drops the low byte of 16-bit colour, which is most of what a 12-bit camera recorded.
    return [_scene(file, PngImageFile, lambda: np.asarray(imagecodecs.png_decode(file.read_bytes())))]


def read_jpeg(file: Path) -> list[Scene]:
    return [_scene(file, _open_jpeg, lambda: _decode(_open_jpeg(file)))]


def _open_jpeg(file: Path) -> "ImageFile":
    """This class applies that limit itself, so it is lifted while the header is read."""
    from PIL import Image
    from PIL.JpegImagePlugin import JpegImageFile

    with _LIFTING:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return JpegImageFile(file)
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def read_bmp(file: Path) -> list[Scene]:
    from PIL.BmpImagePlugin import BmpImageFile

    return [_scene(file, BmpImageFile, lambda: _decode(BmpImageFile(file)))]


def _decode(image: "ImageFile") -> Samples:
    with image:
        return np.asarray(image if image.mode in ("L", "RGB", "RGBA") else image.convert("RGB"))


def _scene(file: Path, opener: Callable[[Path], "ImageFile"], decode: Callable[[], Samples]) -> Scene:
    from PIL import ExifTags, Image

    def load(row: int, column: int) -> Samples:
        with reading(file):
            return np.atleast_3d(decode())

    with opener(file) as image:
        samples = (1 if Image.getmodebase(image.mode) == "L" and image.mode != "P" else 3) + int(
            image.has_transparency_data
        )
        plane = Plane(image.width, image.height, samples, (image.height, image.width), load)
        # PNG's own method would decode the picture to look for more.
        orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
        x_um, y_um = (in_um(1 / float(dpi), "inch") if dpi else 0 for dpi in image.info.get("dpi", (0, 0)))
    scale = metadata_scale(x_um, y_um, f"{image.format} resolution")
    return Scene(((plane,),), scale, orientation if orientation in ORIENTATIONS else 1)
