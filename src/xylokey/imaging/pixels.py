"""Pixels that are read a region at a time, so that a slide never has to fit in memory."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Box = tuple[float, float, float, float]
"""Left, top, right, bottom. Pixel (row i, column j) covers x from j to j + 1 and y from i to i + 1."""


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
        image = Image.fromarray(self.array).convert("L" if grey else "RGB")
        return np.asarray(image.resize(size, Image.Resampling.BICUBIC, box))
