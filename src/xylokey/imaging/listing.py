"""Finds the image files of a specimen, or of a whole collection, without opening them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from xylokey.errors import InputError
from xylokey.imaging.scales import UM_PER_PX_RANGE
from xylokey.tables import MAX_ROWS, Row, read_table

Section = Literal["cross", "tangential", "radial"]

IMAGE_SUFFIXES = frozenset(
    {".bmp", ".btf", ".czi", ".jpeg", ".jpg", ".lif", ".nd2", ".png", ".svs", ".tif", ".tiff"}
)
MAX_SPECIMEN_IMAGES = 2_000
"""A stage scan saved field by field has a few hundred. More than this is a collection."""

TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".xls", ".xlsx"}
SECTION_NAMES: dict[Section, set[str]] = {
    "cross": {"cross", "transverse", "transversal", "ts", "xs", "x"},
    "tangential": {"tangential", "tls"},
    "radial": {"radial", "rls"},
}


@dataclass(frozen=True)
class Entry:
    """An image file, with what a table says about it."""

    path: str
    """As the user gave it: in a table, relative to that table."""
    file: Path
    section: Section | None = None
    um_per_px: float | None = None


@dataclass(frozen=True)
class Specimen:
    """Names need only differ within a species."""

    name: str
    species: str | None
    images: tuple[Entry, ...]


def find_images(paths: Iterable[str | Path]) -> list[Entry]:
    """One specimen's images, from files, folders (not their subfolders) and tables of `path`."""
    entries: list[Entry] = []
    for path in paths:
        file = Path(path)
        if not file.exists():
            raise InputError(f"{path}: no such file or folder")
        if file.is_dir():
            found = images_in(file)
        elif file.suffix.lower() in TABLE_SUFFIXES:
            found = _one_specimen(file)
        else:
            found = [Entry(str(path), file)]
        if not found:
            raise InputError(f"{path}: {_why_empty(file)}")
        entries += found
    if len(entries) > MAX_SPECIMEN_IMAGES:
        raise InputError(f"{len(entries):,} images: the limit for one specimen is {MAX_SPECIMEN_IMAGES:,}")
    return entries


def read_collection(path: str | Path, *, need_species: bool = True) -> list[Specimen]:
    """The specimens of a table of `path, species, specimen`, or of a folder tree `species/specimen/image`.

    Without `need_species`, a table may lack that column and the tree may be `specimen/image`.
    """
    path = Path(path)
    specimens = _from_tree(path, need_species) if path.is_dir() else _from_table(path, need_species)
    if not specimens:
        raise InputError(f"{path}: {_why_empty(path)}")
    if sum(len(specimen.images) for specimen in specimens) > MAX_ROWS:
        raise InputError(f"{path}: more than the limit of {MAX_ROWS:,} images. Split the collection")
    return specimens


def is_result(folder: Path) -> bool:
    return (folder / "result.json").is_file()


def visible(folder: Path) -> list[Path]:
    """What a folder holds, in natural order, less the litter of operating systems. A result holds nothing."""
    try:
        found = [] if is_result(folder) else list(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    return sorted(
        (path for path in found if not path.name.startswith((".", "__MACOSX", "@eaDir", "$RECYCLE"))),
        key=lambda path: (re.sub(r"\d+", lambda run: run[0].zfill(12), path.name.casefold()), path.name),
    )


def images_in(folder: Path) -> list[Entry]:
    files = (path for path in visible(folder) if path.suffix.lower() in IMAGE_SUFFIXES and not path.is_dir())
    return [Entry(str(file), file) for file in files]


def _why_empty(path: Path) -> str:
    if not path.is_dir():
        return "the table has no rows"
    if is_result(path):
        return "this is a result folder. Give the original images"
    return f"no images in this folder ({', '.join(sorted(IMAGE_SUFFIXES))})"


def _one_specimen(table: Path) -> list[Entry]:
    rows = read_table(table, ["path"])
    if len(names := {_specimen_key(row) for row in rows if row.text("specimen")}) > 1:
        raise InputError(f"{table}: lists {len(names)} specimens, whose images must not be pooled. Give one")
    return [entry_of(row) for row in rows]


def _specimen_key(row: Row) -> tuple[str, str]:
    return _species(row.text("species")).casefold(), row.text("specimen").casefold()


def _species(name: str) -> str:
    return " ".join(name.replace("_", " ").split())


def entry_of(row: Row) -> Entry:
    path = row.required("path")
    # macOS stores accents apart from their letters, and a table typed elsewhere does not.
    spellings = [path, unicodedata.normalize("NFD", path)]
    files = [row.file.parent / spelling.replace("\\", "/") for spelling in spellings]
    low, high = UM_PER_PX_RANGE
    scale = row.number("um_per_px", low=low, high=high)
    return Entry(path, next(filter(_exists, files), files[0]), _section(row), scale)


def _exists(file: Path) -> bool:
    try:
        return file.exists()
    except OSError:
        return False


def _section(row: Row) -> Section | None:
    if not (text := row.text("section")):
        return None
    name = re.sub(r"[\s_-]*(longitudinal|section)", "", text.casefold())
    for section, names in SECTION_NAMES.items():
        if name in names:
            return section
    raise row.error(f"section is {text!r}: write cross, tangential or radial, or leave it empty")


def _from_table(table: Path, need_species: bool) -> list[Specimen]:
    groups: dict[tuple[str, str], list[Row]] = {}
    first_rows: dict[str, Row] = {}
    for row in read_table(table, ["path", "species", "specimen"] if need_species else ["path", "specimen"]):
        row.required("specimen")
        if need_species:
            row.required("species")
        first = first_rows.setdefault(Path(row.required("path").replace("\\", "/")).as_posix(), row)
        if _specimen_key(first) != _specimen_key(row):
            raise row.error(f"line {first.line} gives {row.text('path')!r} to another specimen")
        groups.setdefault(_specimen_key(row), []).append(row)
    return [
        Specimen(
            rows[0].text("specimen"), _species(rows[0].text("species")) or None, tuple(map(entry_of, rows))
        )
        for rows in groups.values()
    ]


def _from_tree(root: Path, need_species: bool, names: Sequence[str] = ()) -> list[Specimen]:
    folder = root.joinpath(*names)
    if len(names) == 2:
        images = _all_images(folder)
        return [Specimen(names[1], _species(names[0]), tuple(images))] if images else []
    specimens = [
        specimen
        for child in filter(Path.is_dir, visible(folder))
        for specimen in _from_tree(root, need_species, [*names, child.name])
    ]
    if not (images := images_in(folder)):
        return specimens
    if need_species:
        raise InputError(
            f"{images[0].path}: belongs to no specimen. Arrange the folders as species/specimen/image, "
            "or give a table of path, species, specimen"
        )
    return [Specimen(folder.resolve().name, None, tuple(images)), *specimens]


def _all_images(folder: Path) -> list[Entry]:
    """A specimen's images, with those that are sorted into folders named for their plane."""
    entries = images_in(folder)
    for child in filter(Path.is_dir, visible(folder)):
        for section, names in SECTION_NAMES.items():
            if child.name.casefold() in names:
                entries += [Entry(entry.path, entry.file, section) for entry in images_in(child)]
    return entries
