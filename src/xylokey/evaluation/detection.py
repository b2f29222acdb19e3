"""Scores found outlines against true ones: COCO's average precision on masks, by structure."""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import shapely
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from xylokey.annotations.formats.coco import encode
from xylokey.segmentation import Layer, Outline
from xylokey.segmentation.yolo import COUNTED_SCORE

STRUCTURES: tuple[Layer, ...] = ("vessel", "ray", "parenchyma")


class Truth(Protocol):
    """An image's true outlines. `Structures` and `Example` are both such."""

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    @property
    def outlines(self) -> Sequence[Outline]: ...

    @property
    def surveyed(self) -> frozenset[Layer]: ...


@dataclass(frozen=True)
class Count:
    """The objects of one structure in one image."""

    image: int
    """The image's place in what was scored."""
    true: int
    found: int
    matched: int
    """At IoU 0.5."""


@dataclass(frozen=True)
class Score:
    """One structure's figures over all images."""

    ap50: float
    ap75: float
    map: float
    """The mean of the average precisions at IoU 0.50, 0.55 ... 0.95."""
    counts: tuple[Count, ...]

    @property
    def objects(self) -> int:
        return sum(count.true for count in self.counts)

    @property
    def f1(self) -> float:
        """At IoU 0.5."""
        return 2 * sum(c.matched for c in self.counts) / sum(c.true + c.found for c in self.counts)


def score_outlines(
    truths: Sequence[Truth], found: Sequence[Sequence[Outline]], layers: Sequence[Layer] = STRUCTURES
) -> dict[Layer, Score]:
    """The score of each of `layers` that has a true object, with no cap on the objects in an image.

    A layer is scored only on images in which it was surveyed. The truth's `excluded` outlines are COCO's
    crowds: what is found there counts neither for nor against.
    """
    images = list(enumerate(zip(truths, found, strict=True)))
    return {
        layer: _score(layer, [(place, *image) for place, image in images if layer in image[0].surveyed])
        for layer in layers
        if any(layer in truth.surveyed and _of(truth.outlines, layer) for truth in truths)
    }


def _score(layer: Layer, images: Sequence[tuple[int, Truth, Sequence[Outline]]]) -> Score:
    frames: list[dict[str, Any]] = []
    sides: tuple[list[dict[str, Any]], ...] = [], []
    for place, truth, outlines in images:
        for cluster in _clusters(_of(truth.outlines, layer, "excluded"), _of(outlines, layer)):
            frames.append({"id": len(frames), "width": truth.width, "height": truth.height, "place": place})
            for side, members in zip(sides, cluster, strict=True):
                side += [_annotation(outline, frames[-1]) for outline in members]

    with redirect_stdout(io.StringIO()):
        evaluation = COCOeval(*(_data_set(frames, side) for side in sides), "segm")
        evaluation.params.maxDets = [max(1, len(sides[1]))]
        evaluation.params.areaRng, evaluation.params.areaRngLbl = [[0, math.inf]], ["all"]
        evaluation.evaluate()
        evaluation.accumulate()

    tallies = {place: np.zeros(3, int) for place, _, _ in images}
    for matches in evaluation.evalImgs:
        counted = (np.array(matches["dtScores"]) >= COUNTED_SCORE) & ~matches["dtIgnore"][0]
        tally = matches["gtIgnore"] == 0, counted, counted & (matches["dtMatches"][0] > 0)
        tallies[frames[matches["image_id"]]["place"]] += [np.count_nonzero(part) for part in tally]
    by_iou = evaluation.eval["precision"].reshape(len(evaluation.params.iouThrs), -1).mean(axis=1)
    counts = tuple(Count(place, *tally.tolist()) for place, tally in tallies.items())
    return Score(float(by_iou[0]), float(by_iou[5]), float(by_iou.mean()), counts)


def _of(outlines: Sequence[Outline], *layers: Layer) -> list[Outline]:
    return [outline for outline in outlines if outline.layer in layers and not outline.shape.is_empty]


def _clusters(true: list[Outline], found: list[Outline]) -> Iterator[tuple[list[Outline], list[Outline]]]:
    """Groups that touch no other group, to be matched as images of their own.

    The matches are the same, and COCO no longer tries every object of an image against every other. Groups
    keep the order of what was found, by which COCO settles equal scores.
    """
    every = [*found, *true]
    tree = shapely.STRtree([outline.shape for outline in true])
    guess, hit = tree.query(np.array([outline.shape for outline in found], object), "intersects")
    links = coo_array((np.ones(len(guess), bool), (guess, hit + len(found))), shape=(len(every),) * 2)
    clusters: dict[int, tuple[list[Outline], list[Outline]]] = {}
    for place, cluster in enumerate(connected_components(links, directed=False)[1].tolist()):
        clusters.setdefault(cluster, ([], []))[place < len(found)].append(every[place])
    yield from clusters.values()


def _annotation(outline: Outline, frame: dict[str, Any]) -> dict[str, Any]:
    return {
        "image_id": frame["id"],
        "category_id": 1,
        "segmentation": encode(outline.shape, frame["width"], frame["height"]),
        "area": outline.shape.area,
        "iscrowd": int(outline.layer == "excluded"),
        "score": outline.score,
    }


def _data_set(frames: list[dict[str, Any]], annotations: list[dict[str, Any]]) -> Any:
    data_set = COCO()
    numbered = [{"id": number} | annotation for number, annotation in enumerate(annotations, 1)]
    data_set.dataset = {"images": frames, "categories": [{"id": 1}], "annotations": numbered}
    data_set.createIndex()
    return data_set
