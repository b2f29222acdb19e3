"""Pictures that compare detectors: counts against the true ones, and outlines side by side."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

import shapely
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from shapely.plotting import patch_from_polygon

from xylokey.annotations import Example
from xylokey.evaluation.detection import STRUCTURES, Score
from xylokey.imaging import overview
from xylokey.report.overlays import FILL_OPACITY, STYLES
from xylokey.segmentation import Layer, Outline
from xylokey.segmentation.yolo import COUNTED_SCORE

_PANEL_INCHES, _DPI = 4.5, 160
_COLUMNS = 3


def plot_counts(scores: Mapping[str, Mapping[Layer, Score]], file: Path) -> None:
    """One panel for each structure, and one point for each image and detector."""
    layers = list(next(iter(scores.values())))
    figure = Figure((_PANEL_INCHES * len(layers), _PANEL_INCHES), layout="constrained")
    for axes, layer in zip(figure.subplots(1, len(layers), squeeze=False).flat, layers, strict=True):
        most, points, labels = 1, [], []
        for (name, layer_scores), marker in zip(scores.items(), cycle("o^sDvP")):
            true, found = zip(
                *((count.true, count.found) for count in layer_scores[layer].counts), strict=True
            )
            error = sum(abs(a - b) for a, b in zip(true, found, strict=True)) / len(true)
            points.append(axes.scatter(true, found, marker=marker, alpha=0.7, clip_on=False))
            labels.append(f"{name}: mean error {error:.1f}")
            most = max(most, *true, *found)
        axes.axline((0, 0), slope=1, color="grey", linewidth=0.8, zorder=0)
        limits = (0, 1.05 * most)
        axes.set(
            title=layer.capitalize(), xlabel="True count", ylabel="Automatic count", xlim=limits, ylim=limits
        )
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(6, integer=True))
        for text in axes.legend(points, labels, fontsize="small").get_texts():
            text.set_parse_math(False)
    figure.savefig(file, dpi=_DPI)


def plot_overlays(example: Example, found: Mapping[str, Sequence[Outline]], file: Path) -> None:
    """The truth and each detector's outlines, of the structures that were drawn in this image."""
    panels = {"truth": example.outlines, **found}
    layers = [layer for layer in STRUCTURES if layer in example.surveyed]
    columns, rows = min(len(panels), _COLUMNS), -(-len(panels) // _COLUMNS)
    tall = _PANEL_INCHES * min(example.height / example.width, 2) + 0.4
    figure = Figure((_PANEL_INCHES * columns, tall * rows + 0.3), layout="constrained")
    picture = overview(example.micrograph.pixels, round(_PANEL_INCHES * _DPI))
    for place, (name, outlines) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.imshow(picture, extent=(0, example.width, example.height, 0))
        axes.set_title(name, parse_math=False)
        axes.set_axis_off()
        for layer in reversed(layers):
            shapes = [each.shape for each in outlines if each.layer == layer and each.score >= COUNTED_SCORE]
            if shapes:
                whole, colour = shapely.multipolygons(shapely.get_parts(shapes)), STYLES[layer].colour
                fill = to_rgba(colour, FILL_OPACITY)
                axes.add_artist(patch_from_polygon(whole, facecolor=fill, edgecolor=colour, linewidth=0.6))
    keys = [Patch(color=STYLES[layer].colour, label=layer) for layer in layers]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(STRUCTURES), frameon=False)
    figure.savefig(file, dpi=_DPI)
