"""The real images that benchmarks score, and the outlines that exist for them."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

HERE = Path(__file__).resolve().parent
DATA = HERE.parent.parent / "shared" / "data"
IGNORE = 65535
SCORING_ONLY = tuple((HERE / "scoring_only.txt").read_text().split())


def split(path: Path) -> str:
    return "scoring" if path.relative_to(DATA).as_posix().startswith(SCORING_ONLY) else "development"


def rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def painted(shapes, shape: tuple[int, int]) -> np.ndarray:
    """A label image: a pixel belongs to the shape that holds its centre."""
    labels = np.zeros(shape, int)
    for number, outline in enumerate(shapes, 1):
        left, top, right, bottom = np.clip(
            np.array(outline.bounds) + np.array([0, 0, 1, 1]), 0, shape[::-1] * 2
        ).astype(int)
        y, x = np.mgrid[top:bottom, left:right] + 0.5
        labels[top:bottom, left:right][shapely.contains_xy(outline, x, y)] = number
    return labels


@dataclass(frozen=True)
class Labelled:
    image: Path
    layer: str
    um_per_px: float | None
    labels: np.ndarray
    reduced: int
    """How many of the image's pixels a label pixel is wide."""
    widths: dict[int, tuple[float, float]]
    """The least and greatest count of cells across each ray."""


def labelled() -> Iterator[Labelled]:
    for row in rows(DATA / "outlines" / "outlines.csv"):
        reduced, scale = int(row["reduced"]), float(row["um_per_px"] or 0)
        widths = {
            int(ray): (float(low), np.inf if at_least else float(high or low))
            for ray, at_least, low, high in re.findall(r"(\d+):(>=)?(\d+)-?(\d*)", row["ray_widths_cells"])
        }
        labels = np.asarray(Image.open(DATA / "outlines" / row["labels"]), int)
        image = (DATA / "outlines" / row["image"]).resolve()
        yield Labelled(
            image, row["structure"].removesuffix("s"), scale / reduced or None, labels, reduced, widths
        )
    for file in sorted((HERE / "outlines").glob("*.json")):
        record = json.loads(file.read_bytes())
        shape = Image.open(DATA / record["image"]).size[::-1]
        labels = painted([shapely.from_wkt(item["wkt"]) for item in record["objects"]], shape)
        if record["ignore"]:
            labels[(painted([shapely.from_wkt(record["ignore"])], shape) > 0) & (labels == 0)] = IGNORE
        yield Labelled(DATA / record["image"], record["structure"], record["um_per_px"], labels, 1, {})


def kinds() -> Iterator[tuple[Path, str, float | None]]:
    """Each image with what it shows, and its scale if that is known."""
    for row in rows(DATA / "sections" / "images.csv"):
        yield DATA / "sections" / row["path"], row["section"], float(row["um_per_px"] or 0) or None
    for folder, kind in (("softwood", "softwood"), ("macroscopic", "end grain"), ("charcoal", "electron")):
        for path in sorted((DATA / "not_thin_sections" / folder).iterdir()):
            yield path, kind, None


def matches(truth: np.ndarray, found: np.ndarray) -> tuple[dict[int, int], list[int], list[int]]:
    """Pairs (true: found) at IoU 0.5, false objects and missed ones.

    Ignored pixels count for nothing, and an unpaired object that lies mostly on them is not false.
    """
    ignored = truth == IGNORE
    overlaps = np.zeros((truth[~ignored].max() + 1, found.max() + 1))
    np.add.at(overlaps, (truth[~ignored], found[~ignored]), 1)
    true_areas, found_areas = overlaps.sum(1), overlaps.sum(0)
    iou = overlaps / np.maximum(true_areas[:, None] + found_areas - overlaps, 1)
    pairs = {
        int(true): int(iou[true, 1:].argmax()) + 1
        for true in range(1, len(iou))
        if (iou[true, 1:] >= 0.5).any()
    }
    counted = np.flatnonzero(found_areas > np.bincount(found.ravel()) / 2)
    false = [int(number) for number in counted if number and number not in pairs.values()]
    return pairs, false, [int(true) for true in np.flatnonzero(true_areas) if true and true not in pairs]
