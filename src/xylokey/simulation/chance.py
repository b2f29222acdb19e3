"""Random numbers, choices and smooth noise."""

from collections.abc import Mapping
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

Rng = np.random.Generator
Floats = NDArray[np.floating]
T = TypeVar("T")


def between(rng: Rng, low: float, high: float) -> float:
    """Uniform in the logarithm, as sizes are."""
    return float(low * (high / low) ** rng.random())


def pick(rng: Rng, odds: Mapping[T, float]) -> T:
    weights = np.array(list(odds.values()), float)
    return list(odds)[rng.choice(len(odds), p=weights / weights.sum())]


def noise(rng: Rng, shape: tuple[int, ...], grain: float, grain_x: float | None = None) -> Floats:
    """Smooth noise of about unit variance, with features `grain` pixels high and `grain_x` wide."""
    rows, columns = shape[:2]
    knots = rng.standard_normal((int(rows / grain) + 2, int(columns / (grain_x or grain)) + 2), np.float32)
    return np.asarray(cv2.resize(knots, (columns, rows), interpolation=cv2.INTER_CUBIC), np.float32)


def wave(rng: Rng, at: Floats, length: float) -> Floats:
    """A smooth random function of unit variance, with features about `length` long."""
    frequencies = 2 * np.pi / length * rng.uniform(0.3, 1.3, 4)
    return np.asarray(np.sin(at[..., None] * frequencies + rng.uniform(0, 7, 4)).sum(-1) / np.sqrt(2))
