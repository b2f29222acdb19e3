"""Checks files that vendors' and annotators' own software wrote against what other readers found in them.

python benchmarks/formats.py FOLDER, where FOLDER holds the files and their expected.csv.
"""

import json
import math
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from xylokey.annotations.formats.yolo import class_names
from xylokey.annotations.reading import read_sheets
from xylokey.imaging import open_image, overview, rasterise
from xylokey.imaging.listing import IMAGE_SUFFIXES
from xylokey.tables import read_table


def check_image(file, row):
    """Triples of what is checked, what was found, and what is expected."""
    scenes = open_image(file)
    pixels, scale = scenes[0].pixels, scenes[0].metadata_scale
    yield "size", [pixels.width, pixels.height], [row.number("width"), row.number("height")]
    yield "scenes", len(scenes), row.number("scenes")
    yield "scale", scale.um_per_px if scale else 0, row.number("um_per_px") or 0
    plane = pixels.scene.focal_stack[0][0]
    stored = plane.read((slice(0, plane.height), slice(0, plane.width)))
    means = stored.mean(axis=(0, 1), dtype=float)
    yield "means", means, [float(mean) for mean in row.text("first_plane_mean").split()]
    yield (
        "scenes that show detail",
        sum(np.ptp(overview(each.pixels, 512)) > 0 for each in scenes),
        len(scenes),
    )


def check_annotations(file, row):
    sheets, notes = read_sheets(file), row.text("notes")
    marks = [mark for sheet in sheets for mark in sheet.marks]
    yield "images", len(sheets), row.number("scenes") or 1
    if row.text("width") and sheets[0].size != (1, 1):
        yield "size", sheets[0].size, [row.number("width"), row.number("height")]
    expected = Counter()
    for key, count in json.loads(row.text("shapes_by_label")).items():
        expected[key.rpartition(":")[0]] += count
    # xylokey makes one object of a group, several of a crowd, and labels an unclassified one by its name.
    for group, count in Counter(re.findall(r"\('(\w+)', \d+\)", notes)).items():
        expected[group] -= count - 1
    found = Counter(mark.label if mark.label in expected else "(unclassified)" for mark in marks)
    crowded = crowds(file)
    for label in sorted(expected.keys() | found.keys()):
        yield label, min(found[label], expected[label]) if label in crowded else found[label], expected[label]
    if area := re.search(r"total area ([\d.]+)", notes):
        yield "area", sum(mark.shape.area for mark in marks), float(area[1])
    if box := re.search(r"first box xyxy (\[.*\])", notes):
        yield "first box", marks[0].shape.bounds, json.loads(box[1])
    if count := re.search(r"mask pixels (\d+)", notes):
        filled = sum(rasterise(mark.shape, *sheet.size).sum() for sheet in sheets for mark in sheet.marks)
        yield "mask pixels", filled, int(count[1])


def crowds(file):
    document = json.loads(file.read_bytes()) if file.suffix == ".json" else {}
    names = {category["id"]: category["name"] for category in document.get("categories", ())}
    return {names[each["category_id"]] for each in document.get("annotations", ()) if each["iscrowd"]}


def check_names(file, row):
    yield "classes", len(class_names(file.parent)), int(re.search(r"dict of (\d+)", row.text("notes"))[1])


def agrees(what, found, expected):
    """Means are listed to three decimals, and decoders of JPEG differ by a little more."""
    relative, absolute = {"means": (1e-3, 1e-3), "mask pixels": (1e-3, 0)}.get(what, (1e-6, 0))
    found, expected = np.ravel(found), np.ravel(expected)
    return len(found) == len(expected) and all(
        math.isclose(a, b, rel_tol=relative, abs_tol=absolute) for a, b in zip(found, expected, strict=True)
    )


def main(folder):
    rows, right = read_table(folder / "expected.csv", ["path"]), 0
    for row in rows:
        suffix = (file := folder / row.text("path")).suffix.lower()
        check = (
            check_image
            if suffix in IMAGE_SUFFIXES
            else check_names
            if suffix == ".yaml"
            else check_annotations
        )
        faults = [f"{what} {a}, not {b}" for what, a, b in check(file, row) if not agrees(what, a, b)]
        right += not faults
        print(f"{row.text('path')}: {'; '.join(faults) or 'as expected'}")
    print(f"{right} of {len(rows)} files read as expected")
    return right < len(rows)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
