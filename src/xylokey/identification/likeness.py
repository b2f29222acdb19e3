"""What a learned method says of one specimen, before calibration."""

from dataclasses import dataclass
from typing import Protocol

from xylokey.identification.observation import Reading
from xylokey.identification.records import Evidence
from xylokey.identification.variables import Floats


@dataclass(frozen=True, eq=False)
class Likeness:
    """For each learned species, log likelihood ratios against the collection's average wood."""

    own: Floats
    """If the specimen belongs to that species."""
    congener: Floats
    """If it belongs to another species of the same genus."""
    stranger: Floats
    """If it belongs to another genus that resembles that species."""
    compared: int
    """How many figures went into them."""


class Comparer(Protocol):
    """A method, fitted to some specimens."""

    @property
    def species(self) -> tuple[str, ...]: ...

    def compare(self, reading: Reading) -> Likeness: ...

    def explain(self, reading: Reading, species: str) -> list[Evidence]:
        """Shares that add up to that species' `Likeness.own`."""
        ...
