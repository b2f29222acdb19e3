"""What goes wrong in cutting, mounting and framing a section."""

import cv2
import numpy as np
from numpy.typing import NDArray

from xylokey.simulation.chance import Floats, Rng, between, noise, wave
from xylokey.simulation.mosaic import Mask

Image = NDArray[np.float32]
"""RGB, from 0 to 1."""
UNITS = (" um", "um", " um", "um", " microns")


def spoil(image: Image, um_per_px: float, rng: Rng) -> Mask:
    """Tear, fold and soil the section in place, by chance. Returns the area that is no longer usable."""
    lost = np.zeros(image.shape[:2], bool)
    if rng.random() < 0.25:  # Knife marks.
        across, _ = _axes(lost.shape, um_per_px, rng)
        image **= np.exp(0.1 * rng.random() * np.sin(across / between(rng, 4, 40) + np.sin(across / 47)))[
            ..., None
        ]
    for flaw, chance in ((_tear, 0.1), (_edge, 0.05), (_fold, 0.025), (_bubble, 0.03)):
        if rng.random() < chance:
            lost |= flaw(image, um_per_px, rng)
    if rng.random() < 0.3:
        dust = np.zeros(lost.shape, np.float32)
        for _ in range(rng.integers(1, 8)):
            centre = int(rng.integers(image.shape[1])), int(rng.integers(image.shape[0]))
            cv2.circle(dust, centre, int(between(rng, 2, 18) / um_per_px), (rng.random(),), -1)
        image *= 1 - cv2.GaussianBlur(dust, (0, 0), between(rng, 0.6, 5))[..., None]
    return lost


def frame(image: Image, um_per_px: float, rng: Rng) -> Mask:
    """Add a field stop, a margin or a scale bar in place, by chance. Returns the area that they hide."""
    height, width = shape = image.shape[:2]
    hidden = np.zeros(shape, np.uint8)
    if rng.random() < 0.1:
        across, along = _axes(shape, 1, rng)
        radius = between(rng, 0.6, 3) * max(shape)
        outside = np.hypot(across + radius - max(shape) * rng.uniform(0, 0.4), along) > radius
        if rng.random() < 0.3:
            outside = np.rot90(np.indices((max(shape),) * 2)[0] < between(rng, 3, 90), int(rng.integers(4)))[
                :height, :width
            ]
        image[outside] = rng.choice([0, 1, 1, rng.random()])
        hidden |= outside
    if rng.random() < 0.1:
        x, y = int(rng.integers(width)), int(rng.integers(height))
        length, size = int(between(rng, 40, 200)), between(rng, 0.35, 1)
        ink, bold = float(rng.random() < 0.25), int(rng.integers(1, 3))
        text = f"{(length + 1) * um_per_px:.0f}{rng.choice(UNITS)}"
        if rng.random() < 0.5:
            box = np.s_[
                max(0, y - 8) : y + int(32 * size) + 8, max(0, x - 6) : x + max(length, int(125 * size)) + 6
            ]
            image[box], hidden[box] = 1 - ink, 1
        marks = np.zeros(shape, np.uint8)
        cv2.rectangle(marks, (x, y), (x + length, y + int(between(rng, 1, 8))), (1,), -1)
        cv2.putText(marks, text, (x, y + int(26 * size) + 6), cv2.FONT_HERSHEY_SIMPLEX, size, (1,), bold)
        image[marks > 0] = ink
        hidden |= cv2.dilate(marks, np.ones((7, 7), np.uint8)) > 0
    return hidden > 0


def _axes(shape: tuple[int, ...], um_per_px: float, rng: Rng) -> tuple[Floats, Floats]:
    """Distances in µm across and along a random line through the image."""
    y, x = (
        (np.arange(count, dtype=np.float32) - count * rng.uniform(0.15, 0.85)) * um_per_px
        for count in shape[:2]
    )
    angle = rng.uniform(0, 2 * np.pi)
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    return x * cos + y[:, None] * sin, y[:, None] * cos - x * sin


def _ragged(shape: tuple[int, ...], um_per_px: float, rng: Rng) -> Floats:
    return sum(
        (size / 4 * noise(rng, shape, size / um_per_px + 1) for size in (14, 40, 110)), np.zeros(shape[:2])
    )


def _tear(image: Image, um_per_px: float, rng: Rng) -> Mask:
    across, along = _axes(image.shape, um_per_px, rng)
    width = between(rng, 8, 80) * (1 - (along / between(rng, 150, 1500)) ** 2)
    gap = np.abs(across + _ragged(image.shape, um_per_px, rng)) < width + 3 * noise(rng, image.shape, 5)
    image[gap] = rng.uniform(0.93, 1)
    return np.asarray(gap)


def _edge(image: Image, um_per_px: float, rng: Rng) -> Mask:
    across, _ = _axes(image.shape, um_per_px, rng)
    beyond = across + rng.random() * _ragged(image.shape, um_per_px, rng) > 60
    image[beyond] = 1
    return np.asarray(beyond)


def _fold(image: Image, um_per_px: float, rng: Rng) -> Mask:
    across, along = _axes(image.shape, um_per_px, rng)
    folded = np.abs(across + 8 * wave(rng, along, 500)) < between(rng, 35, 130)
    for _ in range(2):
        image[folded] *= np.roll(image, rng.integers(5, 60, 2), axis=(0, 1))[folded] * 0.9
    return np.asarray(folded)


def _bubble(image: Image, um_per_px: float, rng: Rng) -> Mask:
    depth = between(rng, 30, 250) - np.hypot(*_axes(image.shape, um_per_px, rng))
    inside = depth > 0
    image[inside] = (image[inside] ** 1.5) * (
        1 - 0.92 * np.exp(-((depth[inside] / between(rng, 6, 25)) ** 2))
    )[:, None]
    return np.asarray(inside)
