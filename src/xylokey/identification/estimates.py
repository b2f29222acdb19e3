"""What a cross section suggests about a feature that only a tangential one can show."""

import numpy as np

from xylokey.identification.observation import Reading
from xylokey.identification.variables import VARIABLES, Sighting

RAY_WIDTH = next(variable for variable in VARIABLES if 96 in variable.codes)
WIDEST_RAYS_UM = (16.0, 26.0, 45.0, 130.0)
"""For each class of ray width. A cross section cuts few rays at their widest, so these are narrow."""
LOG_SD = 0.5


def with_estimates(seen: list[Sighting], reading: Reading) -> list[Sighting]:
    """Cells cannot be counted across a ray in cross section, but an oak's rays are plainly not a poplar's."""
    log_width = reading.traits.get("cross_ray_widest")
    if log_width is None or any(sighting.variable == RAY_WIDTH for sighting in seen):
        return seen
    centres = np.log(WIDEST_RAYS_UM)
    chances = np.exp(-(((np.clip(log_width, centres[0], centres[-1]) - centres) / LOG_SD) ** 2) / 2)
    basis = f"the widest rays of the cross section are about {np.exp(log_width):.0f} µm wide"
    return [*seen, Sighting(RAY_WIDTH, chances / chances.sum(), by_examiner=False, estimate=basis)]
