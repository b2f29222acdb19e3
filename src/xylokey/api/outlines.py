"""Outlines with their images, from a result or from an annotation tool, and back out to such a tool."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from xylokey import annotations
from xylokey.annotations import Example, Format, read_training_set
from xylokey.api.opening import AnyPath
from xylokey.api.saving import new_folder
from xylokey.case import CaseFolder
from xylokey.errors import InputError
from xylokey.pipeline import Bench, ExaminedImage


def read_examples(
    source: AnyPath, labels: Mapping[str, str] | None = None, originals: Sequence[AnyPath] = ()
) -> list[Example]:
    """The used images of a result folder, as corrected, or the images that a lab has annotated."""
    folder = CaseFolder(Path(source))
    if not folder.holds_case():
        return read_training_set(folder.path, labels)
    result = Bench.reopen(folder, search=[*map(Path, originals)]).run(folder.corrections(), strict=False)
    specimen = result.identifiers.exhibit or folder.path.resolve().name
    if not (examples := [_example(image, specimen) for image in result.images if image.used]):
        raise InputError(f"{source}: none of its images is used, so it has no outlines")
    return examples


def export_outlines(
    source: AnyPath,
    format: Format = "labelme",
    *,
    labels: Mapping[str, str] | None = None,
    originals: Sequence[AnyPath] = (),
    out: AnyPath | None = None,
) -> Path:
    """Write the outlines of a result, or of annotated images, in another format. Returns the new folder."""
    examples = read_examples(source, labels, originals)
    return annotations.export_outlines(
        examples, Path(out or new_folder(f"{Path(source).resolve().stem}-{format}")), format
    )


def _example(image: ExaminedImage, specimen: str) -> Example:
    """With the scale, plane and parenchyma patterns that the case settled on."""
    outlines = list(image.outlines)
    if image.measurements:
        regions = image.measurements.parenchyma
        for place, pattern in zip(regions.outline.tolist(), regions.pattern.tolist(), strict=True):
            outlines[place] = replace(outlines[place], label=outlines[place].label or pattern)
    micrograph = replace(image.micrograph, section=image.section, table_scale=image.scale)
    return Example(micrograph, tuple(outlines), specimen)
