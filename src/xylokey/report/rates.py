"""The measured error rates that reports quote. Each stage's benchmark writes its own file of them."""

from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter

_KINDS = ("scoring", "development", "simulated")


class MeasuredRate(BaseModel, frozen=True):
    what: str
    value: float
    low: float
    high: float
    """The 95% interval."""
    n: int
    unit: str
    """What `n` counts."""
    woods: str
    kind: Literal["scoring", "development", "simulated"]
    """Real images kept for scoring, real images that were also tuned against, or simulated wood."""
    cites_timber: bool = False
    """Whether real sections of a CITES-listed timber were among the woods."""


@cache
def measured_rates() -> dict[str, list[MeasuredRate]]:
    """By stage, which is the file's name, with the most telling kind first."""
    files = sorted((Path(__file__).parent / "error_rates").glob("*.json"))
    read = TypeAdapter(list[MeasuredRate]).validate_json
    return {file.stem: sorted(read(file.read_bytes()), key=lambda r: _KINDS.index(r.kind)) for file in files}
