"""Replaces many files of a folder as one step, which a kill or a full disk cannot leave half done.

The new files are written and synced out of sight. One rename commits them, and they are then moved into
place. Whoever next opens the folder finishes a move that was interrupted.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

_DRAFT, _COMMITTED, _OBSOLETE = ".draft", ".committed", ".obsolete"
KEYSTONE = "result.json"
"""Taken out first and put in last: wherever it stands, the files beside it belong to it."""


@contextmanager
def transaction(folder: Path) -> Iterator[Path]:
    """An empty folder whose files replace those of `folder` if, and only if, the block ends well."""
    draft = folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    try:
        draft.mkdir()
        yield draft
        for file in files_under(draft):
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        draft.rename(folder / _COMMITTED)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    finish(folder)


def retire(draft: Path, names: Iterable[str]) -> None:
    """Have the transaction delete these files too."""
    (draft / _OBSOLETE).write_text(
        "\n".join(sorted(names, key=lambda name: name != KEYSTONE)), encoding="utf-8"
    )


def unfinished(folder: Path) -> bool:
    return (folder / _COMMITTED).is_dir()


def finish(folder: Path) -> None:
    """Move committed files into place. It may be interrupted and run again any number of times."""
    if not unfinished(folder):
        return
    committed = folder / _COMMITTED
    if (committed / KEYSTONE).exists():
        (folder / KEYSTONE).unlink(missing_ok=True)
    if (obsolete := committed / _OBSOLETE).exists():
        for name in obsolete.read_text(encoding="utf-8").splitlines():
            _inside(folder, name).unlink(missing_ok=True)
        obsolete.unlink()
    for file in sorted(files_under(committed), key=lambda file: file == committed / KEYSTONE):
        target = _inside(folder, file.relative_to(committed))
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)
    shutil.rmtree(committed)


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _inside(folder: Path, name: str | Path) -> Path:
    """A record may come from another lab, so no name or link in it may lead out of its folder."""
    if not (folder / name).parent.resolve().is_relative_to(folder.resolve()):
        raise PermissionError(0, "it lies outside the result folder", str(folder / name))
    return folder / name
