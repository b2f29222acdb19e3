"""What the page may ask to change, and the edit that each request stands for."""

from typing import Annotated, Literal

from pydantic import Field
from werkzeug.exceptions import NotFound

from xylokey.case import Edit, Undo
from xylokey.case.corrections import ValueEdit
from xylokey.case.record import Stored
from xylokey.errors import InputError
from xylokey.pipeline import ExaminedImage, Result, image_key
from xylokey.review.drawing import Gesture, outline_edit
from xylokey.review.history import steps


class Retrace(Stored):
    kind: Literal["undo", "redo"]


class Change(Stored):
    revision: str
    """Of the case as the page showed it."""
    edit: Annotated[ValueEdit | Gesture | Retrace, Field(discriminator="kind")]

    def edit_of(self, result: Result) -> Edit:
        match self.edit:
            case Retrace(kind=kind):
                if not (step := steps(result.corrections).get(kind)):
                    raise InputError(f"There is nothing to {kind}.")
                return Undo(number=step.number)
            case Gesture():
                return outline_edit(self.edit, _image_named(result, self.edit.image))
            case edit:
                if hasattr(edit, "image"):
                    _image_named(result, edit.image)
                return edit


def _image_named(result: Result, key: str) -> ExaminedImage:
    for image in result.images:
        if image_key(image.micrograph) == key:
            return image
    raise NotFound("The case has no such image")
