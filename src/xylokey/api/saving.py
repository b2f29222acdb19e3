"""A result becomes a folder, which is also its case record."""

import re
from dataclasses import replace
from itertools import count
from pathlib import Path

from xylokey.api.opening import AnyPath
from xylokey.case import CaseFolder
from xylokey.case.record import storable
from xylokey.errors import InputError
from xylokey.pipeline import Bench, Progress, Result, silent
from xylokey.report import render_result


def save_result(
    bench: Bench,
    result: Result,
    out: AnyPath,
    *,
    overwrite: bool = True,
    keep_originals: bool = False,
    reports: bool = True,
    progress: Progress = silent,
) -> Result:
    """Write the whole folder, all or nothing. Its log, and originals that it already carries, stay.

    Without `reports` only the record is written, and what was derived from an earlier one is removed.
    """
    folder = CaseFolder(Path(out))
    location = result.case.location or storable(folder.path.resolve().as_posix())
    folder.save(
        result.case.model_copy(update={"location": location}),
        bench.detections(result),
        lambda draft: render_result(result, draft, progress=progress) if reports else None,
        corrections=len(result.corrections),
        carry=bench.files if keep_originals else {},
        overwrite=overwrite,
    )
    return replace(result, folder=folder.path)


def new_folder(subject: str) -> Path:
    """Make `xylokey-SUBJECT` in the working folder, with a number after it if that name is taken."""
    name = "-".join(["xylokey", *re.findall(r"\w+", subject[:40])])
    for number in count(1):
        folder = Path(name if number == 1 else f"{name}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        except OSError as error:
            raise InputError(
                f"{folder}: cannot be made ({error.strerror}). Choose a place with --out"
            ) from None
        break
    return folder
