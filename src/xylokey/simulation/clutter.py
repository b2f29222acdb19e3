"""Pictures of anything but wood, for the segmenter to decline."""

import cv2
import numpy as np
from numpy.typing import NDArray

from xylokey.simulation.camera import expose
from xylokey.simulation.chance import Rng, between, noise


def clutter(size: tuple[int, int], rng: Rng) -> NDArray[np.uint8]:
    """Overlapping shapes, lettering and clouds, which have the statistics of photographs; or a blank."""
    width, height = size
    image = np.full((height, width, 3), rng.random() ** 0.4 * 255, np.uint8)
    tint, vivid, largest = rng.random(3), rng.random(), between(rng, 8, 300)
    shapes = rng.permutation(4)[: rng.integers(1, 5)]
    for _ in range(int(between(rng, 0.4, 600))):
        colour = (255 * (vivid * rng.random(3) + (1 - vivid) * (tint + rng.random()) / 2)).tolist()
        x, y, reach = int(rng.integers(width)), int(rng.integers(height)), int(between(rng, 3, largest))
        corners = (rng.normal(0, reach, (int(rng.integers(3, 7)), 2)) + np.array([x, y])).astype(np.int32)
        match rng.choice(shapes):
            case 0:
                cv2.ellipse(
                    image, (x, y), (reach, int(reach * rng.random())), rng.uniform(0, 180), 0, 360, colour, -1
                )
            case 1:
                cv2.fillPoly(image, [corners], colour)
            case 2:
                cv2.rectangle(image, (x, y), tuple(corners[0].tolist()), colour, int(rng.choice([-1, 1, 3])))
            case _:
                text = "".join(map(chr, rng.integers(48, 123, 12)))
                cv2.putText(
                    image, text, (x - 60, y), cv2.FONT_HERSHEY_SIMPLEX, between(rng, 0.4, 2), colour, 2
                )
    light = cv2.GaussianBlur(image.astype(np.float32) / 255, (0, 0), between(rng, 0.4, 4))
    rough, slope, streak = 0.2 * rng.random() ** 2, rng.uniform(0, 0.6), between(rng, 0.3, 3)
    for grain in (2, 5, 12, 30, 80):
        light *= (
            1 + rough * (grain / 12) ** slope * noise(rng, light.shape, grain, grain * streak + 1)[..., None]
        )
    return expose(np.asarray(light, np.float32), between(rng, 1, 3), rng)
