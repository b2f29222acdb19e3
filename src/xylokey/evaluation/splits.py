"""Ways to hold part of a collection out of learning."""

from collections.abc import Sequence
from typing import NamedTuple

from xylokey.collection import Measured
from xylokey.identification import Specimen

SINGLY, FOLDS = 50, 10
"""Up to this many specimens or genera are held out one at a time. More are held out in that many folds."""


class Fold(NamedTuple):
    kept: tuple[Specimen, ...]
    held: tuple[Specimen, ...]


def by_specimen(specimens: Sequence[Specimen], folds: int | None = None) -> list[Fold]:
    """Dealt out in turn, so that the specimens of a species go to different folds."""
    ordered = sorted(specimens, key=lambda specimen: (specimen.species, specimen.name))
    return _dealt(ordered, range(len(ordered)), folds)


def by_genus(specimens: Sequence[Specimen]) -> list[Fold]:
    places = {genus: place for place, genus in enumerate(sorted({specimen.genus for specimen in specimens}))}
    return _dealt(specimens, [places[specimen.genus] for specimen in specimens], None)


def by_image(members: Sequence[Measured]) -> list[Fold]:
    """Half of each specimen's images are learned and the rest identified, and then the other way round."""
    halves = [
        tuple(member.part(places) for member in members if (places := _in_turn(member)[first::2]))
        for first in (0, 1)
    ]
    return [Fold(*halves), Fold(*halves[::-1])] if all(halves) else []


def _in_turn(member: Measured) -> list[int]:
    return sorted(range(len(member.sections)), key=member.sections.__getitem__)


def _dealt(specimens: Sequence[Specimen], numbers: Sequence[int], folds: int | None) -> list[Fold]:
    units = len(set(numbers))
    count = min(folds or (units if units <= SINGLY else FOLDS), units)
    pairs = list(zip(specimens, numbers, strict=True))
    return [
        Fold(tuple(s for s, n in pairs if n % count != fold), tuple(s for s, n in pairs if n % count == fold))
        for fold in range(count * (count > 1))
    ]
