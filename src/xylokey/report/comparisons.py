"""The exhibit beside each candidate's reference images, plane by plane and at one magnification."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from xylokey.identification.records import Candidate, ReferenceImage
from xylokey.imaging import ArrayPixels, Pixels
from xylokey.pipeline import Result
from xylokey.report.overlays import encoded, scale_bar

CANDIDATES = 5
REFERENCES = 3
"""For each candidate and plane, from as many specimens as there are."""
SIDE_PX = 480
PLANES = ("cross", "tangential")


def comparisons(result: Result) -> tuple[dict[str, list[dict[str, Any]]], dict[str, bytes]]:
    """By taxon, a row of captioned pictures for each plane; and those pictures, by name."""
    rows: dict[str, list[dict[str, Any]]] = {}
    pictures: dict[str, bytes] = {}
    if not (result.identification and result.model_folder):
        return rows, pictures
    candidates = [each for each in result.identification.candidates if each.images][:CANDIDATES]
    for plane in PLANES:
        exhibits = [(n, i) for n, i in enumerate(result.images, 1) if i.used and i.section == plane]
        references = {each.taxon: _references(each, plane, result.model_folder) for each in candidates}
        views = [(f"This exhibit, image {n}", i.micrograph.pixels, i.um_per_px) for n, i in exhibits[:1]]
        shown = [*views, *(view for each in references.values() for view in each)]
        field_um = min((min(p.width, p.height) * scale for _, p, scale in shown if scale), default=None)

        def square(view: _View, field_um: float | None = field_um) -> dict[str, Any]:
            caption, pixels, um_per_px = view
            side = min(pixels.width, pixels.height)
            side_px = min(field_um / um_per_px, side) if field_um and um_per_px else side
            left, top = (pixels.width - side_px) / 2, (pixels.height - side_px) / 2
            box = left, top, min(left + side_px, pixels.width), min(top + side_px, pixels.height)
            pictures[name := f"comparison-{len(pictures)}.jpg"] = encoded(
                Image.fromarray(pixels.read(box, (SIDE_PX, SIDE_PX)))
            )
            bar = scale_bar(side_px * um_per_px) if um_per_px else None
            return {
                "picture": name,
                "caption": caption + ("" if bar else " (no scale)"),
                "bar": bar and vars(bar),
            }

        exhibit = [square(view) for view in views] if any(references.values()) else []
        for taxon, others in references.items():
            if others:
                row = {"plane": f"{plane} section", "views": [*exhibit, *map(square, others)]}
                rows.setdefault(taxon, []).append(row)
    return rows, pictures


_View = tuple[str, Pixels, float | None]


def _references(candidate: Candidate, plane: str, folder: Path) -> Sequence[_View]:
    by_specimen: dict[str, ReferenceImage] = {}
    for image in candidate.images:
        if image.section == plane:
            by_specimen.setdefault(image.specimen, image)
    views = []
    for image in list(by_specimen.values())[:REFERENCES]:
        with Image.open(folder / image.path) as picture:
            pixels = ArrayPixels(np.asarray(picture.convert("RGB")))
        views.append((f"Specimen {image.specimen}", pixels, image.um_per_px))
    return views
