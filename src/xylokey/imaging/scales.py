"""A scale, where it came from, and which figures in a file's metadata count as one."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from xylokey.errors import InputError

ScaleSource = Literal["typed", "table", "profile", "metadata", "scale bar"]

UM_PER_PX_RANGE = (0.001, 999.0)
"""What a person may state. Anything outside is a slip of the unit."""
COARSEST_METADATA_UM_PER_PX = 20.0
"""Screen and print settings, from 72 to 1200 dpi, are coarser than this, and no micrograph of wood is."""
SQUARE_TOLERANCE = 0.01
"""Calibrating each axis on its own gives figures that differ by less than this."""

_UM_PER_UNIT = {
    "pm": 1e-6,
    "nm": 1e-3,
    "nanometer": 1e-3,
    "um": 1.0,
    "micron": 1.0,
    "micrometer": 1.0,
    "mm": 1e3,
    "millimeter": 1e3,
    "cm": 1e4,
    "centimeter": 1e4,
    "m": 1e6,
    "meter": 1e6,
    "in": 25400.0,
    "inch": 25400.0,
}


@dataclass(frozen=True)
class Scale:
    um_per_px: float
    source: ScaleSource
    detail: str = ""
    """What a reader needs to trace the figure: the tag, the bar's label or the profile's name."""

    def __post_init__(self) -> None:
        low, high = UM_PER_PX_RANGE
        if self.source in ("typed", "table", "profile") and not low <= self.um_per_px <= high:
            raise InputError(f"{self.um_per_px:g} µm/px is no scale: give a figure from {low:g} to {high:g}")


def in_um(length: float, unit: str) -> float:
    """A length in µm, or NaN where the unit is none of length, such as `pixel`."""
    name = re.sub(r"\\u00b5|\\u03bc|μ", "u", unit.strip().casefold()).replace("metre", "meter")
    return length * _UM_PER_UNIT.get(re.sub(r"(?<=ch)es$|s$", "", name), math.nan)


def metadata_scale(x_um: float, y_um: float, detail: str) -> Scale | None:
    """The scale that a recorded pixel size gives, if it is a calibration at all."""
    if not 0 < x_um < COARSEST_METADATA_UM_PER_PX:
        return None
    if y_um > 0 and abs(y_um / x_um - 1) > SQUARE_TOLERANCE:
        raise InputError(
            f"its pixels are not square ({x_um:.4g} by {y_um:.4g} µm), so shapes would be distorted. "
            "Export it with square pixels"
        )
    return Scale(x_um, "metadata", detail)
