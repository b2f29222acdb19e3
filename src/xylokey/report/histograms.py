"""Histograms as SVG, which the HTML report, the PDF and the review app all show."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xylokey.anatomy import Sample

FEWEST_VALUES = 8
MOST_BINS = 24
_WIDTH, _HEIGHT = 320, 150
_LEFT, _RIGHT, _TOP, _BASE = 34, 308, 16, 128
_INK, _RULE = "#55524c", "#dedad2"


@dataclass(frozen=True)
class Histogram:
    width: float
    """Of a bin. The first one starts at `start`."""
    start: float
    shares: NDArray[np.float64]
    """Weighted as the mean is, so that the two agree."""
    members: list[NDArray[np.int64]]
    """For each bin, its objects as rows of (image place, outline)."""
    mean: float


def histogram(sample: Sample, *, whole_numbers: bool = False) -> Histogram | None:
    """None where there is too little to show, or the values are not those of objects."""
    kept = np.isfinite(sample.values) & (sample.weights > 0)
    if kept.sum() < FEWEST_VALUES or len(sample.objects) != len(kept):
        return None
    values, weights, objects = sample.values[kept], sample.weights[kept], sample.objects[kept]
    width = _round_step(max(float(values.max()), 1e-9) / MOST_BINS)
    width, start = (max(width, 1), 0.5) if whole_numbers else (width, 0.0)
    bins = np.maximum((values - start) // width, 0).astype(int)
    shares = np.bincount(bins, weights) / weights.sum()
    members = [objects[bins == each] for each in range(len(shares))]
    return Histogram(width, start, shares, members, float(np.average(values, weights=weights)))


def histogram_svg(chart: Histogram, colour: str) -> str:
    """Each bar has its bin's number in `data-bin`. No user's text enters it."""
    end = chart.start + chart.width * max(len(chart.shares), 6)
    step = _round_step(100 * float(chart.shares.max()) / 3)
    top = step * math.ceil(100 * float(chart.shares.max()) / step)

    def x(value: float) -> float:
        return round(_LEFT + (value - chart.start) / (end - chart.start) * (_RIGHT - _LEFT), 1)

    def y(percent: float) -> float:
        return round(_BASE - percent / top * (_BASE - _TOP), 1)

    parts = []
    for percent in np.arange(0, top + step / 2, step):
        parts.append(f'<path d="M{_LEFT} {y(percent)}H{_RIGHT}" stroke="{_RULE}"/>')
        parts.append(_text(_LEFT - 5, y(percent) + 3.5, f"{percent:g}%", "end"))
    for number, share in enumerate(chart.shares):
        left, right = (x(chart.start + edge * chart.width) for edge in (number, number + 1))
        parts.append(
            f'<rect data-bin="{number}" x="{left + 0.5}" y="{y(100 * share)}" width="{right - left - 1:.1f}" '
            f'height="{_BASE - y(100 * share):.1f}" fill="{colour}"/>'
        )
    tick = max(_round_step((end - chart.start) / 7), chart.width)
    for value in np.arange(math.ceil(chart.start / tick) * tick, end * 1.0001, tick):
        parts.append(f'<path d="M{x(value)} {_BASE}v4" stroke="{_INK}"/>')
        parts.append(_text(x(value), _BASE + 16, f"{value:g}", "middle"))
    parts.append(f'<path d="M{x(chart.mean)} {_TOP - 3}V{_BASE}" stroke="#1d1b18" stroke-dasharray="3 2"/>')
    parts.append(_text(x(chart.mean), _TOP - 6, "mean", "middle"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" font-size="10" '
        f'font-family="system-ui, Libertinus Serif" fill="{_INK}">{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'


def _round_step(least: float) -> float:
    decade = 10.0 ** math.floor(math.log10(least))
    return next(step * decade for step in (1, 2, 5, 10) if step * decade >= least)
