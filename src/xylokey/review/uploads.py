"""Dropped files become originals that the case's record carries."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from werkzeug.datastructures import FileStorage

from xylokey.case import Case, CaseFolder, Input, Item
from xylokey.errors import InputError
from xylokey.imaging import Entry, open_image
from xylokey.imaging.listing import MAX_SPECIMEN_IMAGES
from xylokey.review.desk import Desk
from xylokey.review.tiles import thumbnail

LONGEST_NAME_BYTES = 120
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE)
"""What some file system refuses or hides. A record must open on all of them."""


def add_images(desk: Desk, uploads: Sequence[FileStorage]) -> list[str]:
    """Returns why each file that was left out was left out."""
    refusals = []

    def with_images(case: Case) -> Case:
        if len(case.items) + len(uploads) > MAX_SPECIMEN_IMAGES:
            raise InputError(f"A case holds at most {MAX_SPECIMEN_IMAGES:,} images.")
        items = list(case.items)
        for done, upload in enumerate(uploads):
            desk.report("Reading the files", done, len(uploads))
            try:
                items.append(Item(file=_store(upload, desk.folder, case, items)))
            except InputError as error:
                refusals.append(str(error))
        return case.model_copy(update={"items": tuple(items)})

    desk.amend(with_images)
    return refusals


def _store(upload: FileStorage, folder: CaseFolder, case: Case, items: Sequence[Item]) -> Input:
    name = _file_name(upload.filename or "image")
    with TemporaryDirectory(prefix=".upload-", dir=folder.path, ignore_cleanup_errors=True) as scratch:
        upload.save(draft := Path(scratch, name))
        try:
            scenes = open_image(Entry(name, draft))
            for scene in scenes:
                scene.scales(case.settings.um_per_px, case.settings.profile)
                thumbnail(scene)
        except InputError as error:
            raise InputError(str(error).replace(str(draft), name)) from None
        found = Input.of(draft, path=name, sha256=scenes[0].sha256)
        for item in items:
            if item.file.sha256 == found.sha256:
                raise InputError(f"{name}: already in the case, as {item.file.name}")
        place = folder.original(found)
        place.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(place)
    return Input.of(place, path=name, sha256=found.sha256)


def _file_name(given: str) -> str:
    return _UNSAFE.sub("_", given.encode()[-LONGEST_NAME_BYTES:].decode(errors="ignore"))
