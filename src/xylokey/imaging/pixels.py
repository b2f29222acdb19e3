"""Pixels that are read a region at a time, so that a slide never has to fit in memory."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Box = tuple[float, float, float, float]
"""Left, top, right, bottom. Pixel (row i, column j) covers x from j to j + 1 and y from i to i + 1."""
Window = tuple[slice, slice]
"""Whole rows and columns, inside the image, with both ends given."""

_PIECE_PIXELS = 4096**2
"""The most that is fetched at once, however much of a slide is asked for."""


class Pixels(Protocol):
    """An upright image of any size."""

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    def read(self, box: Box, size: tuple[int, int], *, grey: bool = False) -> NDArray[np.uint8]:
        """Resample `box`, which lies inside the image, to `size` (width, height), without aliasing.

        Returns RGB of shape (height, width, 3), or luminance of shape (height, width) if `grey`.
        """
        ...


@dataclass(frozen=True)
class ArrayPixels:
    """Pixels held in memory: 8-bit grey (height, width) or RGB (height, width, 3)."""

    array: NDArray[np.uint8]

    @property
    def width(self) -> int:
        return int(self.array.shape[1])

    @property
    def height(self) -> int:
        return int(self.array.shape[0])

    def read(self, box: Box, size: tuple[int, int], *, grey: bool = False) -> NDArray[np.uint8]:
        return resample(self.array.__getitem__, (self.width, self.height), box, size, grey=grey)


def overview(pixels: Pixels, longest_px: int, *, grey: bool = False) -> NDArray[np.uint8]:
    """The whole image, reduced if need be so that neither side is longer than `longest_px`."""
    return pixels.read((0, 0, pixels.width, pixels.height), fitted(pixels, longest_px), grey=grey)


def fitted(pixels: Pixels, longest_px: int) -> tuple[int, int]:
    zoom = min(1.0, longest_px / max(pixels.width, pixels.height))
    return max(1, round(pixels.width * zoom)), max(1, round(pixels.height * zoom))


def resample(
    fetch: Callable[[Window], NDArray[np.uint8]],
    extent: tuple[int, int],
    box: Box,
    size: tuple[int, int],
    *,
    grey: bool,
) -> NDArray[np.uint8]:
    """`Pixels.read` for an image of `extent` (width, height) whose grey or RGB windows come from `fetch`."""
    import cv2
    from PIL import Image

    left, top, right, bottom = box
    width, height = size
    if (right - left) * (bottom - top) > _PIECE_PIXELS and max(size) > 1:
        if width > height:
            x = left + (right - left) * (width // 2) / width
            halves = [((left, top, x, bottom), (width // 2, height))]
            halves += [((x, top, right, bottom), (width - width // 2, height))]
        else:
            y = top + (bottom - top) * (height // 2) / height
            halves = [((left, top, right, y), (width, height // 2))]
            halves += [((left, y, right, bottom), (width, height - height // 2))]
        pieces = [resample(fetch, extent, *half, grey=grey) for half in halves]
        return np.concatenate(pieces, axis=int(width > height))

    if (left % 1, top % 1, right - left, bottom - top) == (0, 0, width, height):
        source = fetch((slice(int(top), int(bottom)), slice(int(left), int(right))))
        if grey == (source.ndim == 2):
            return np.ascontiguousarray(source)
        return np.asarray(cv2.cvtColor(source, cv2.COLOR_RGB2GRAY if grey else cv2.COLOR_GRAY2RGB), np.uint8)

    # Averaging blocks first is many times faster than one wide filter. The blocks are aligned with the image,
    # not with the box, so that tiles equal the whole.
    shrinks = (right - left) / width, (bottom - top) / height
    block = max(1, int(min(shrinks) / 2 + 1e-6))
    columns = _reach(left, right, shrinks[0], block, extent[0])
    rows = _reach(top, bottom, shrinks[1], block, extent[1])
    source = np.ascontiguousarray(fetch((rows, columns)))
    image = Image.fromarray(cv2.cvtColor(source, cv2.COLOR_RGB2GRAY) if grey and source.ndim == 3 else source)
    inner = (
        max(0.0, left - columns.start) / block,
        max(0.0, top - rows.start) / block,
        min(right - columns.start, image.width) / block,
        min(bottom - rows.start, image.height) / block,
    )
    image = (image.reduce(block) if block > 1 else image).resize(size, Image.Resampling.BICUBIC, inner)
    return np.asarray(image if grey or image.mode == "RGB" else image.convert("RGB"))


def _reach(start: float, stop: float, shrink: float, block: int, limit: int) -> slice:
    """The whole blocks that a bicubic filter touches."""
    margin = 2 * max(1.0, shrink)
    first, last = math.floor((start - margin) / block), math.ceil((stop + margin) / block)
    return slice(max(0, first * block), min(limit, last * block))
