"""YOLO: one text file an image, in fractions of its size, with the class names in a file of the data set."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from xylokey.annotations.labels import label_of
from xylokey.annotations.records import AnnotatedImage, Mark, Sheet
from xylokey.annotations.rings import bounding, enclosed, points_of, score_of, single_ring
from xylokey.errors import InputError
from xylokey.tables import read_text

FIRST_LINE = re.compile(rb"(\xef\xbb\xbf)?\s*(\Z|\d+([ \t]+[-+.,\deE]+){4})")
_NAMES_DEPTH = 3
"""From labels/train up to the data set's folder."""
_OVERHANG = 0.5


def yolo_sheet(file: Path, names: dict[int, str]) -> Sheet:
    marks = []
    for number, line in enumerate(read_text(file).splitlines(), 1):
        if words := line.replace(",", ".").split():
            try:
                marks.append(_mark(names.get(int(words[0]), words[0]), words[1:]))
            except ValueError as error:
                raise InputError(f"{file}, line {number}: not valid YOLO: {error}") from None
    return Sheet(file, tuple(marks), size=(1, 1))


def _mark(label: str, values: list[str]) -> Mark:
    score = score_of(values.pop() if len(values) % 2 else None)
    points = points_of(values)
    if len(points) < 2 or (np.abs(points - 0.5) > 0.5 + _OVERHANG).any():
        raise ValueError("a box or polygon is expected, in fractions of the image from 0 to 1")
    if len(points) == 2:
        centre, size = points
        return Mark(label, bounding(np.stack([centre - size / 2, centre + size / 2])), score, box=True)
    return Mark(label, enclosed(points), score)


def class_names(folder: Path) -> dict[int, str]:
    """From the nearest data set YAML or classes.txt. Without one, classes are known by their numbers."""
    import yaml

    for place in [folder.absolute(), *folder.absolute().parents][:_NAMES_DEPTH]:
        for file in sorted([*place.glob("[!.]*.yaml"), *place.glob("[!.]*.yml")]):
            try:
                document = yaml.safe_load(read_text(file))
            except yaml.YAMLError as error:
                raise InputError(f"{file}: not valid YAML: {' '.join(str(error).split())}") from None
            if isinstance(document, dict) and isinstance(names := document.get("names"), dict | list):
                pairs = names.items() if isinstance(names, dict) else enumerate(names)
                return {int(number): str(name) for number, name in pairs}
        if (file := place / "classes.txt").is_file():
            return dict(enumerate(map(str.strip, read_text(file).splitlines())))
    return {}


def yolo_text(image: AnnotatedImage, names: Sequence[str]) -> str:
    """A pattern that `names` lacks is written as its layer, and a layer that it lacks is not written."""
    lines = []
    for outline in image.outlines:
        if label := next((name for name in (label_of(outline), outline.layer) if name in names), None):
            fractions = np.clip(single_ring(outline.shape) / (image.width, image.height), 0, 1)
            lines.append(f"{names.index(label)} {' '.join(f'{value:.7f}' for value in fractions.flat)}\n")
    return "".join(lines)


def dataset_text(names: Sequence[str], *, train: str, val: str) -> str:
    import yaml

    return yaml.safe_dump({"train": train, "val": val, "names": dict(enumerate(names))}, sort_keys=False)
