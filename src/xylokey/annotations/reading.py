"""Finds annotation files, and tells their formats by what they hold."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from xylokey.annotations.formats import coco, geojson, labelme, voc, yolo
from xylokey.annotations.records import Sheet, parsing
from xylokey.errors import InputError
from xylokey.imaging.listing import is_result, visible
from xylokey.tables import MAX_ROWS, read_text

FORMATS = "LabelMe, COCO, YOLO, QuPath GeoJSON or VOC"
_DEEPEST = 6
"""Species, specimen, plane, labels and split fit. A link that leads in a circle does not."""


def read_sheets(path: str | Path) -> list[Sheet]:
    """The annotations in a file, a result folder, a YOLO data set, or a folder and all its subfolders."""
    path = root_of(Path(path))
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    names = cache(yolo.class_names)
    sheets = [sheet for file in (walk(path) if path.is_dir() else [path]) for sheet in _sheets(file, names)]
    if not sheets:
        raise InputError(f"{path}: holds no {FORMATS} annotations")
    return sheets


def result_sheets(path: Path, truth: Path) -> list[Sheet]:
    """What a detector found. COCO results name no image or category, only the ids of the file `truth`."""
    results = _json(path) if path.suffix.lower() == ".json" else None
    if not isinstance(results, list) or any(
        isinstance(each, dict) and "type" in each for each in results[:1]
    ):
        return read_sheets(path)
    own = {
        sheet.file for sheet in read_sheets(truth if truth.suffix != ".csv" else truth.parent) if sheet.shared
    }
    if len(own) != 1:
        raise InputError(
            f"{path}: COCO results hold only ids, so the truth must be the COCO file that those refer to"
        )
    with parsing(path, "COCO results"):
        return coco.coco_sheets(file := own.pop(), _json(file) | {"annotations": results})


def root_of(path: Path) -> Path:
    if path.suffix.lower() in (".yaml", ".yml") and path.is_file():
        return path.parent
    return path / "annotations.json" if is_result(path) else path


def walk(folder: Path) -> list[Path]:
    def files(folder: Path, depth: int) -> Iterator[Path]:
        for path in visible(folder):
            if not path.is_dir():
                yield path
            elif depth < _DEEPEST:
                yield from files(path, depth + 1)

    found = []
    for file in files(folder, 0):
        found.append(file)
        if len(found) > MAX_ROWS:
            raise InputError(f"{folder}: holds more than the limit of {MAX_ROWS:,} files")
    return found


def _sheets(file: Path, names: Callable[[Path], dict[int, str]]) -> list[Sheet]:
    """Nothing, for a file that is no annotation, such as notes or a microscope's settings."""
    suffix = file.suffix.lower()
    if suffix in (".json", ".geojson"):
        return _json_sheets(file)
    if suffix not in (".xml", ".txt"):
        return []
    with parsing(file, "VOC" if suffix == ".xml" else "YOLO"):
        with file.open("rb") as stream:
            start = stream.read(1000)
        if suffix == ".txt":
            return [yolo.yolo_sheet(file, names(file.parent))] if yolo.FIRST_LINE.match(start) else []
        if b"<annotation>" in start or b"<annotation " in start:
            return [voc.voc_sheet(file, ElementTree.fromstring(read_text(file)))]
        return []


def _json(file: Path) -> Any:
    with parsing(file, "JSON"):
        return json.loads(read_text(file))


def _json_sheets(file: Path) -> list[Sheet]:
    document = _json(file)
    first = document[0] if isinstance(document, list) and document else document
    if document == [] or (isinstance(first, dict) and first.get("type") in ("Feature", "FeatureCollection")):
        with parsing(file, "GeoJSON"):
            return [geojson.geojson_sheet(file, document)]
    if isinstance(document, dict) and "shapes" in document:
        with parsing(file, "LabelMe"):
            return [labelme.labelme_sheet(file, document)]
    if isinstance(document, dict) and "annotations" in document:
        with parsing(file, "COCO"):
            return coco.coco_sheets(file, document)
    return []
