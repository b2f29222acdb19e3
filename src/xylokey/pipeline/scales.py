"""Checks each image's scale against its other sources and against the size of its cells."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import median

from xylokey.errors import InputError
from xylokey.imaging import Scale
from xylokey.pipeline.images import ExaminedImage

AGREEMENT = 1.1
"""A nominal magnification and a stage micrometer differ by a few per cent; the nearest objectives by 25."""
ARBITRABLE = 1.5
"""Cells cannot choose between two figures that are closer than this factor."""
CELLS_DOUBT = 3.0
"""Cell size gives the scale to about a factor of two, and in a few woods three."""
CELLS_CONFLICT = 4.5
"""Beyond any wood's own error, and still short of a slipped decimal point less that error."""
CELLS_SPREAD = 3.2
"""Fields of one wood and plane share its error, so they agree far better than a 5x and a 20x objective."""
RESOLVED_UM_PER_PX = 5.0
"""In coarser images small vessels can pass for cells, in some fields of a wood and not in others."""
MOST_NAMED = 12

_WORDS = {
    "typed": "the typed scale",
    "table": "the table",
    "profile": "the profile",
    "metadata": "the metadata",
    "scale bar": "the scale bar",
}


class ScaleConflictError(InputError):
    """Two figures for one image's scale cannot both be right."""

    def __init__(self, images: Sequence[ExaminedImage], conflicts: dict[int, str]) -> None:
        named = [f"{images[index].micrograph.name}: {why}" for index, why in sorted(conflicts.items())]
        more = f"; and {len(named) - MOST_NAMED} more" if len(named) > MOST_NAMED else ""
        super().__init__(
            f"the scale is in doubt. {'; '.join(named[:MOST_NAMED])}{more}. Give the right figure with "
            "--um-per-px, or each image's own in a table of path, um_per_px. If the first figure is right, "
            "add --trust-scale"
        )


def reconcile(images: Sequence[ExaminedImage]) -> tuple[list[ExaminedImage], dict[int, str]]:
    """The images, with a note of every figure that was overruled, and the conflicts that remain, by index."""
    sharing: dict[float, dict[int, ExaminedImage]] = defaultdict(dict)
    for index, image in enumerate(images):
        if image.used and image.um_per_px:
            sharing[image.um_per_px][index] = image
    noted, conflicts = list(images), {}
    for um_per_px, group in sharing.items():
        cells = _by_cells(group.values())
        mixed = _mixed_sources(group.values())
        odd = _odd_by_cells(group, um_per_px) if um_per_px <= RESOLVED_UM_PER_PX else {}
        for index, image in group.items():
            chosen, *others = image.plan.scales
            backers = [other for other in others if _factor(other.um_per_px, um_per_px) <= AGREEMENT]
            objections = [
                (_says(other), not backers and _outweighs(other, chosen, cells, other.source in mixed))
                for other in others
                if other not in backers
            ]
            # A bar is drawn at the magnification itself, which cells cannot gainsay.
            on_bar = any(scale.source == "scale bar" for scale in backers)
            if index in odd and not backers:
                objections.append((f"its cells, unlike the other images', suggest {odd[index]:.2g}", True))
            elif cells and _factor(cells, um_per_px) > CELLS_DOUBT and not on_bar:
                grave = _factor(cells, um_per_px) > CELLS_CONFLICT
                objections.append((f"the cells suggest about {cells:.2g}", grave))
            if not objections:
                continue
            text = f"{_says(chosen)} µm/px, but {' and '.join(words for words, _ in objections)}"
            if any(grave for _, grave in objections) and not image.plan.trusted:
                conflicts[index] = text
            else:
                noted[index] = replace(image, notes=(*image.notes, f"{text}; the first was used"))
    return noted, conflicts


def _outweighs(other: Scale, chosen: Scale, cells: float | None, mixed: bool) -> bool:
    """A figure that a person states wins over a file's own, unless something more speaks against it."""
    if other.source == "scale bar" or mixed:
        return True
    if cells is None or _factor(other.um_per_px, chosen.um_per_px) < ARBITRABLE:
        return False
    return _factor(cells, other.um_per_px) < _factor(cells, chosen.um_per_px)


def _mixed_sources(group: Iterable[ExaminedImage]) -> set[str]:
    """The sources by which images that were given one figure were taken at several magnifications."""
    figures = defaultdict(list)
    for image in group:
        for scale in image.plan.scales[1:]:
            figures[scale.source].append(scale.um_per_px)
    return {source for source, values in figures.items() if max(values) / min(values) > AGREEMENT}


def _odd_by_cells(group: dict[int, ExaminedImage], um_per_px: float) -> dict[int, float]:
    """Where one plane's cells show several magnifications: the images far from that which fits best."""
    odd: dict[int, float] = {}
    for section in ("cross", "tangential"):
        rough = {
            index: figure
            for index, image in group.items()
            if image.section == section and (figure := _by_cells([image]))
        }
        if rough and max(rough.values()) / min(rough.values()) > CELLS_SPREAD:
            best = min(rough.values(), key=lambda figure: _factor(figure, um_per_px))
            odd |= {
                i: figure for i, figure in rough.items() if _factor(figure, best) > math.sqrt(CELLS_SPREAD)
            }
    return odd


def _by_cells(images: Iterable[ExaminedImage]) -> float | None:
    found = [image.structures.rough_um_per_px for image in images if image.structures]
    logarithms = [math.log(figure) for figure in found if figure]
    return math.exp(median(logarithms)) if logarithms else None


def _factor(one: float, other: float) -> float:
    return max(one / other, other / one)


def _says(scale: Scale) -> str:
    return f"{_WORDS[scale.source]} gives {scale.um_per_px:.4g}"
