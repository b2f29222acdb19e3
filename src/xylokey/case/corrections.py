"""What an examiner changes after the machine has run, as entries of a log that only grows.

Outlines are named by their shape, never by a number, so a correction still finds its object after a
new segmenter or a new scale has redrawn the image.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Self

import shapely
from pydantic import AwareDatetime, Field

from xylokey.case.record import FORMAT_VERSION, Stored
from xylokey.imaging.scales import UM_PER_PX_RANGE
from xylokey.segmentation import Layer, Outline, Section

TextField = Literal["declared", "case_number", "exhibit", "examiner", "reviewer", "laboratory"]


class Drawn(Stored):
    """An outline in the log, in pixels at full resolution."""

    layer: Layer
    wkt: str
    label: str | None = None

    @classmethod
    def of(cls, outline: Outline) -> Self:
        # The default rounds to six decimals, after which the shape is no longer its own exact match.
        wkt = shapely.to_wkt(outline.shape, rounding_precision=-1)
        return cls(layer=outline.layer, wkt=wkt, label=outline.label)

    @property
    def outline(self) -> Outline:
        return Outline(self.layer, shapely.from_wkt(self.wkt), label=self.label)


class OutlineEdit(Stored):
    kind: Literal["outlines"] = "outlines"
    image: str
    action: Literal["add", "delete", "reshape", "split", "merge", "relabel", "exclude", "accept"]
    removed: tuple[Drawn, ...] = ()
    added: tuple[Drawn, ...] = ()


class ScaleEdit(Stored):
    kind: Literal["scale"] = "scale"
    image: str
    value: Annotated[float, Field(ge=UM_PER_PX_RANGE[0], le=UM_PER_PX_RANGE[1])] | None
    """µm per pixel."""
    trusted: bool = False
    """Kept although the size of the cells contradicts it."""


class SectionEdit(Stored):
    kind: Literal["section"] = "section"
    image: str
    value: Section | None


class SetAside(Stored):
    kind: Literal["set aside"] = "set aside"
    image: str
    value: str | None
    """Why the image is not to be used."""


class FeatureEdit(Stored):
    kind: Literal["feature"] = "feature"
    code: Annotated[int, Field(ge=1, le=221)]
    value: Literal["present", "absent"] | None


class TextEdit(Stored):
    kind: Literal["text"] = "text"
    field: TextField
    value: str | None


class Undo(Stored):
    kind: Literal["undo"] = "undo"
    number: int
    """The entry that no longer counts. Undoing an undo restores what that took back."""


ValueEdit = ScaleEdit | SectionEdit | SetAside | FeatureEdit | TextEdit
"""These set one thing. A value of None hands it back to the machine or to the case's settings."""
Edit = Annotated[OutlineEdit | ValueEdit | Undo, Field(discriminator="kind")]


class Correction(Stored):
    """One line of the log."""

    format_version: int = FORMAT_VERSION
    number: int
    """From 1."""
    time: AwareDatetime
    author: str
    edit: Edit
    previous_sha256: str
    """Of all the lines before, so that none of them can be changed or dropped unnoticed."""


def in_force(corrections: Sequence[Correction]) -> list[Correction]:
    """The corrections that have not been undone, oldest first, without the undos themselves."""
    undone: set[int] = set()
    standing = []
    for correction in reversed(corrections):
        if correction.number in undone:
            continue
        if isinstance(correction.edit, Undo):
            undone.add(correction.edit.number)
        else:
            standing.append(correction)
    return standing[::-1]


def latest_values(corrections: Iterable[Correction]) -> list[ValueEdit]:
    """The last word on each scale, plane, feature or text, leaving out those that were handed back."""
    edits = [each.edit for each in corrections if isinstance(each.edit, ValueEdit)]
    latest = {edit.model_dump_json(exclude={"value", "trusted"}): edit for edit in edits}
    return [edit for edit in latest.values() if edit.value is not None]
