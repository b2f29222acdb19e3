"""`xylokey segmenter evaluate` and `export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import xylokey
from xylokey.cli.console import progress_bar, say
from xylokey.cli.options import Labels, Out, UmPerPx

Source = Annotated[
    Path,
    Argument(
        metavar="PATH", help="A result folder, or images with LabelMe, COCO, YOLO, GeoJSON or VOC outlines."
    ),
]
Originals = Annotated[list[Path] | None, Option(metavar="DIR", help="Where a result's images have moved to.")]


class Format(StrEnum):
    labelme = "labelme"
    coco = "coco"
    yolo = "yolo"
    geojson = "geojson"
    voc = "voc"


def evaluate(
    truth: Source,
    segmenter: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="A trained segmenter's folder, or YOLO weights. May be repeated."),
    ] = None,
    results: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Another detector's COCO results, or other outlines. May be repeated."),
    ] = None,
    shipped: Annotated[bool, Option(help="Score the shipped segmenter too.")] = True,
    um_per_px: UmPerPx = None,
    label: Labels = None,
    originals: Originals = None,
    out: Out = None,
) -> None:
    """Score detectors against true outlines: AP50, AP75 and mAP by structure."""
    with progress_bar() as progress:
        from xylokey.annotations import parse_labels

        table = xylokey.evaluate_detectors(
            truth,
            segmenters=segmenter or (),
            results=results or (),
            shipped=shipped,
            um_per_px=um_per_px,
            labels=parse_labels(label or ()),
            originals=originals or (),
            out=out or True,
            progress=progress,
        )
    width = 2 + max(map(len, ["detector", *table.scores]))
    say(f"{'detector':{width}}structure     AP50   AP75    mAP     F1  objects", style="bold")
    for name, scores in table.scores.items():
        for layer, score in scores.items():
            figures = "".join(f"{value:7.3f}" for value in (score.ap50, score.ap75, score.map, score.f1))
            say(f"{name:{width}}{layer:11}{figures}{score.objects:9}")
    for note in table.notes:
        say(f"Note: {note}", style="dim")
    say(f"Wrote {table.folder}")


def export(
    source: Source,
    format: Annotated[Format, Option(case_sensitive=False, help="geojson is QuPath's.")] = Format.labelme,
    label: Labels = None,
    originals: Originals = None,
    out: Out = None,
) -> None:
    """Write outlines, with copies of their images, for an annotation tool."""
    from xylokey.annotations import LOSSES, parse_labels

    folder = xylokey.export_outlines(
        source, format.value, labels=parse_labels(label or ()), originals=originals or (), out=out
    )
    if loss := LOSSES.get(format.value):
        say(f"Note: {loss}", style="dim")
    say(f"Wrote {folder}")
