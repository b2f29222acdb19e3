"""Chooses and cuts the pictures that a result shows beside the unknown."""

import hashlib
from collections.abc import Sequence

from PIL import Image

from xylokey.identification.model import PICTURES
from xylokey.identification.records import ReferenceImage
from xylokey.pipeline import ExaminedImage
from xylokey.report.overlays import encoded

LONGEST_PX = 800
WIDEST_UM = 4000
"""Of a whole slide only the middle is shown, so that its cells can still be seen."""


def pictures(images: Sequence[ExaminedImage], specimen: str) -> dict[ReferenceImage, bytes]:
    """For each plane, the image with the middle number of outlines, which is seldom a torn or an odd one."""
    chosen = {}
    for section in ("cross", "tangential"):
        if found := sorted(
            (i for i in images if i.used and i.section == section), key=lambda i: len(i.outlines)
        ):
            picture, um_per_px = _middle(found[len(found) // 2])
            jpeg = encoded(picture)
            path = f"{PICTURES}/{hashlib.sha256(jpeg).hexdigest()[:24]}.jpg"
            chosen[ReferenceImage(path, specimen, section, um_per_px)] = jpeg
    return chosen


def _middle(image: ExaminedImage) -> tuple[Image.Image, float | None]:
    pixels, um_per_px = image.micrograph.pixels, image.um_per_px
    reach = round(WIDEST_UM / um_per_px) if um_per_px else max(pixels.width, pixels.height)
    width, height = min(pixels.width, reach), min(pixels.height, reach)
    left, top = (pixels.width - width) // 2, (pixels.height - height) // 2
    zoom = min(1.0, LONGEST_PX / max(width, height))
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    picture = Image.fromarray(pixels.read((left, top, left + width, top + height), size))
    return picture, um_per_px and um_per_px / zoom
