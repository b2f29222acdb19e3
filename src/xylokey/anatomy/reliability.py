"""How often each feature has been right. `benchmarks/features.py` writes the counts."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Counts:
    """Specimens by whether the wood has a feature, and whether it was called."""

    hits: int = 0
    misses: int = 0
    false_alarms: int = 0
    rejections: int = 0

    @property
    def sensitivity(self) -> float:
        """By Laplace's rule, like `false_alarm_rate`: both are a half until something has been counted."""
        return (self.hits + 1) / (self.hits + self.misses + 2)

    @property
    def false_alarm_rate(self) -> float:
        return (self.false_alarms + 1) / (self.false_alarms + self.rejections + 2)


@dataclass(frozen=True)
class ErrorRate:
    simulated: Counts
    """Against the truth of simulated wood."""
    real: Counts
    """Against published descriptions, which an individual tree need not match. Development specimens."""


@cache
def error_rates() -> Mapping[int, ErrorRate]:
    """For each measured IAWA code, with the shipped segmenter."""
    rates = json.loads(files("xylokey.anatomy").joinpath("reliability.json").read_text("utf-8"))
    return {int(code): ErrorRate(Counts(*r["simulated"]), Counts(*r["real"])) for code, r in rates.items()}
