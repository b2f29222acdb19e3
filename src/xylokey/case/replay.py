"""The machine's outlines and the examiner's edits become the corrected outlines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from shapely import STRtree

from xylokey.case.corrections import OutlineEdit
from xylokey.segmentation import Layer, Outline, Structures

SAME_OBJECT_IOU = 0.5
"""Above one half, an outline can have only one match among objects that do not overlap."""
COUNTED_LAYERS = ("vessel", "ray")


@dataclass(frozen=True)
class Corrected:
    structures: Structures
    drawn: frozenset[int] = frozenset()
    """Indices of the outlines that the examiner drew or accepted."""
    unmatched: int = 0
    """Removals whose object the detector no longer finds."""


def replay(machine: Structures, edits: Sequence[OutlineEdit]) -> Corrected:
    """Apply `edits` in order. They may have been made on another detector's outlines of the same image."""
    if not edits:
        return Corrected(machine)
    found = {_identity(outline): outline for outline in machine.outlines}
    drawn: dict[tuple[Layer, bytes], Outline] = {}
    tree = STRtree([outline.shape for outline in machine.outlines])

    def drop_twin(outline: Outline) -> bool:
        near = (machine.outlines[index] for index in tree.query(outline.shape))
        twins = (other for other in near if other.layer == outline.layer and _same_object(outline, other))
        return any(found.pop(_identity(twin), None) for twin in twins)

    unmatched = 0
    for edit in edits:
        for outline in (each.outline for each in edit.removed):
            identity = _identity(outline)
            if not (drawn.pop(identity, None) or found.pop(identity, None) or drop_twin(outline)):
                unmatched += 1
        for outline in (each.outline for each in edit.added):
            # A later detector may find what the examiner once had to add: count it once.
            if outline.layer in COUNTED_LAYERS:
                drop_twin(outline)
            drawn[_identity(outline)] = outline
    outlines = (*found.values(), *drawn.values())
    return Corrected(
        replace(machine, outlines=outlines), frozenset(range(len(found), len(outlines))), unmatched
    )


def _identity(outline: Outline) -> tuple[Layer, bytes]:
    return outline.layer, outline.shape.wkb


def _same_object(one: Outline, other: Outline) -> bool:
    shared = one.shape.intersection(other.shape).area
    return bool(shared > SAME_OBJECT_IOU * (one.shape.area + other.shape.area - shared))
