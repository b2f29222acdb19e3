"""Deep Zoom tiles, cut when they are asked for, so that a slide opens without being converted."""

import io
import math
from threading import Condition, Lock

from cachetools import LRUCache, cached
from PIL import Image
from werkzeug.exceptions import NotFound

from xylokey.imaging import ArrayPixels, Micrograph, Pixels, overview

TILE_PX = 512
OVERVIEW_PX = 4096
"""Coarser tiles are cut from one reduced copy: with no pyramid, each would read much of the slide."""
THUMBNAIL_PX = 256


def tile(micrograph: Micrograph, level: int, column: int, row: int) -> bytes:
    """At level 0 the whole image is one pixel, and each level doubles it."""
    pixels: Pixels = micrograph.pixels
    width, height = pixels.width, pixels.height
    finest = (max(width, height) - 1).bit_length()
    shrink = 2 ** max(finest - level, 0)
    left, top = column * TILE_PX * shrink, row * TILE_PX * shrink
    if level > finest or left >= width or top >= height:
        raise NotFound("The image has no such tile")
    right, bottom = min(left + TILE_PX * shrink, width), min(top + TILE_PX * shrink, height)
    size = math.ceil((right - left) / shrink), math.ceil((bottom - top) / shrink)
    if max(width, height) > OVERVIEW_PX >= max(width, height) / shrink:
        pixels = _reduced(micrograph)
    x, y = pixels.width / width, pixels.height / height
    box = left * x, top * y, min(right * x, pixels.width), min(bottom * y, pixels.height)
    return _jpeg(Image.fromarray(pixels.read(box, size)))


@cached(LRUCache(512), key=lambda micrograph: (micrograph.sha256, micrograph.scene), lock=Lock())
def thumbnail(micrograph: Micrograph) -> bytes:
    large = max(micrograph.pixels.width, micrograph.pixels.height) > OVERVIEW_PX
    pixels = _reduced(micrograph) if large else micrograph.pixels
    return _jpeg(Image.fromarray(overview(pixels, THUMBNAIL_PX)))


@cached(LRUCache(3), condition=Condition())
def _reduced(micrograph: Micrograph) -> ArrayPixels:
    return ArrayPixels(overview(micrograph.pixels, OVERVIEW_PX))


def _jpeg(picture: Image.Image) -> bytes:
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=93, subsampling=0)
    return encoded.getvalue()
