"""One training crop with its targets, and crops stacked into a batch."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from xylokey.segmentation.maps import CHANNELS, COARSE, COARSE_STRIDE, FINE, KINDS, SURVEY_STRIDE, Kind
from xylokey.simulation.mosaic import BIT

CROP_PX = 224
UNSEEN = np.uint16(1 << 15)
"""The bit of a truth that marks where nothing is known."""
Array = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Sample:
    image: NDArray[np.uint8]
    truth: NDArray[np.uint16]
    """One `BIT` for each channel, on the image's grid or a finer one."""
    known: tuple[str, ...]
    """The channels that `truth` tells about."""
    kind: Kind
    ray_angles: NDArray[np.floating] | None = None
    um_per_px: float | None = None

    def shares(self, channels: tuple[str, ...], stride: int) -> Array:
        """(channels, rows, columns): how much of each block of pixels each channel covers."""
        size = (CROP_PX // stride,) * 2
        unseen, *covers = (
            cv2.resize(((self.truth & bit) > 0).astype(np.float32), size, interpolation=cv2.INTER_AREA)
            for bit in (UNSEEN, *(BIT[name] for name in channels))
        )
        return np.where(unseen > 0.5, np.float32(np.nan), np.stack(covers)).astype(np.float32)

    def transposed(self) -> "Sample":
        angles = None if self.ray_angles is None else np.pi / 2 - self.ray_angles.T
        return replace(self, image=self.image.swapaxes(0, 1), truth=self.truth.T.copy(), ray_angles=angles)

    def mirrored(self, axis: int) -> "Sample":
        angles = None if self.ray_angles is None else -np.flip(self.ray_angles, axis)
        return replace(
            self, image=np.flip(self.image, axis), truth=np.flip(self.truth, axis), ray_angles=angles
        )


@dataclass(frozen=True, eq=False)
class Batch:
    """The samples that have maps come first. NaN marks a target that is not known."""

    images: Array
    fine: Array
    coarse: Array
    known: Array
    kinds: Array
    directions: Array
    log_scales: Array

    @staticmethod
    def of(samples: list[Sample]) -> "Batch":
        samples = sorted(samples, key=lambda sample: not sample.known)
        mapped = [sample for sample in samples if sample.known]
        kinds, directions, scales = (np.stack(part) for part in zip(*map(_survey, samples), strict=True))
        return Batch(
            np.divide([sample.image for sample in samples], 255, dtype=np.float32).transpose(0, 3, 1, 2),
            np.stack([sample.shares(FINE, 1) for sample in mapped]),
            np.stack([sample.shares(COARSE, COARSE_STRIDE) for sample in mapped]),
            np.array([[name in sample.known for name in CHANNELS] for sample in mapped], np.float32),
            kinds,
            directions,
            scales,
        )


def _survey(sample: Sample) -> tuple[Array, Array, Array]:
    (lost,) = sample.shares(("excluded",), SURVEY_STRIDE)
    kinds = np.zeros((len(KINDS), *lost.shape), np.float32)
    kinds[KINDS.index("other")] = lost > 0.8
    kinds[KINDS.index(sample.kind)] = np.maximum(lost <= 0.8, sample.kind == "other")
    blank = np.where(lost > 0.8, np.float32(np.nan), np.float32(0))
    middles = np.s_[SURVEY_STRIDE // 2 :: SURVEY_STRIDE]
    doubled = blank + (np.nan if sample.ray_angles is None else 2 * sample.ray_angles[middles, middles])
    directions = np.stack([np.cos(doubled), np.sin(doubled)]).astype(np.float32)
    return kinds, directions, (blank + np.log(sample.um_per_px or np.nan)).astype(np.float32)
