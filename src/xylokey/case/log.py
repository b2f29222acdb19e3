"""The file of corrections: one JSON line each, every one sealing all those before it."""

import hashlib
import os
from pathlib import Path

from pydantic import ValidationError

from xylokey.case.corrections import Correction, Edit
from xylokey.case.record import ChangedError, now


def read_log(file: Path) -> tuple[Correction, ...]:
    corrections, seals = [], _seals(file)
    for number, line in enumerate(_whole_lines(file).splitlines(keepends=True), 1):
        try:
            correction = Correction.model_validate_json(line)
        except ValidationError:
            raise ChangedError(f"{file}: line {number} is damaged") from None
        if (correction.number, correction.previous_sha256) != (number, seals[number - 1]):
            raise ChangedError(f"{file}: a line before line {number} was changed or removed")
        corrections.append(correction)
    return tuple(corrections)


def log_length(file: Path) -> int:
    return _whole_lines(file).count(b"\n")


def append_to_log(file: Path, edit: Edit, author: str) -> Correction:
    """The correction is on disk when this returns."""
    earlier = _whole_lines(file)
    correction = Correction(
        number=earlier.count(b"\n") + 1,
        time=now(),
        author=author,
        edit=edit,
        previous_sha256=hashlib.sha256(earlier).hexdigest(),
    )
    with file.open("ab") as log:
        log.truncate(len(earlier))
        log.write(correction.model_dump_json().encode() + b"\n")
        log.flush()
        os.fsync(log.fileno())
    return correction


def log_sha256(file: Path, lines: int) -> str:
    """Of the log as it stood after that many corrections."""
    return _seals(file)[lines]


def begins_with(file: Path, sha256: str) -> bool:
    """Whether the log has only grown since it had this SHA-256."""
    return sha256 in _seals(file)


def _seals(file: Path) -> list[str]:
    seal = hashlib.sha256()
    seals = [seal.hexdigest()]
    for line in _whole_lines(file).splitlines(keepends=True):
        seal.update(line)
        seals.append(seal.hexdigest())
    return seals


def _whole_lines(file: Path) -> bytes:
    """A line that a kill cut short was never confirmed to anyone, and does not count."""
    content = file.read_bytes() if file.exists() else b""
    return content[: content.rfind(b"\n") + 1]
