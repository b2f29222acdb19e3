"""Pascal VOC: one XML file an image, with boxes only."""

import math
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from xylokey.annotations.labels import label_of
from xylokey.annotations.records import AnnotatedImage, Mark, Sheet
from xylokey.annotations.rings import bounding, points_of, size_of

_SIDES = ("xmin", "ymin", "xmax", "ymax")


def voc_sheet(file: Path, root: Element) -> Sheet:
    marks = (
        Mark(
            thing.findtext("name", "").strip(),
            bounding(points_of([thing.findtext(f"bndbox/{side}") for side in _SIDES])),
            box=True,
        )
        for thing in root.findall("object")
    )
    size = size_of(*(float(root.findtext(f"size/{side}") or 0) for side in ("width", "height")))
    return Sheet(file, tuple(marks), root.findtext("filename", "").strip() or None, size)


def voc_text(image: AnnotatedImage) -> str:
    def add(parent: Element, tag: str, **children: object) -> Element:
        element = SubElement(parent, tag)
        for name, value in children.items():
            SubElement(element, name).text = str(value)
        return element

    root = Element("annotation")
    SubElement(root, "filename").text = image.name
    add(root, "size", width=image.width, height=image.height, depth=3)
    for outline in image.outlines:
        left, top, right, bottom = outline.shape.bounds
        sides = math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)
        thing = add(root, "object", name=label_of(outline), pose="Unspecified", truncated=0, difficult=0)
        add(thing, "bndbox", **dict(zip(_SIDES, sides, strict=True)))
    indent(root)
    return tostring(root, encoding="unicode")
