"""Rates with their intervals, scores by class, and calibration."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from xylokey.identification.records import Rate

_Z = NormalDist().inv_cdf(0.975)
BIN_EDGES = (0.0, 0.3, 0.5, 0.7, 0.9, 1.0)
"""Few bins, since specimens are few. The last holds the probabilities that are enough for a conclusion."""


def rate(label: str, count: int, total: int, *, specimens: int | None = None) -> Rate:
    """Trials of one specimen are not independent, so the interval is that of the number of `specimens`."""
    share, n = count / total, specimens or total
    centre = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    reach = _Z * math.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    return Rate(label, count, total, max(centre - reach, 0.0), min(centre + reach, 1.0))


@dataclass(frozen=True)
class ClassScore:
    name: str
    specimens: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Scores:
    accuracy: float
    precision: float
    recall: float
    f1: float
    """The three are means over the classes, weighted by their specimens."""
    classes: tuple[ClassScore, ...]
    confusion: dict[str, dict[str, int]]
    """For each true name, how often each name came first."""


def score(pairs: Sequence[tuple[str, str]]) -> Scores | None:
    """From pairs of the true name and the first-ranked one. A name that is never given has precision 0."""
    if not pairs:
        return None
    counts, given = Counter(pairs), Counter(answer for _, answer in pairs)
    sizes = Counter(sorted(true for true, _ in pairs))
    confusion: dict[str, dict[str, int]] = {name: {} for name in sizes}
    for (true, answer), count in counts.items():
        confusion[true][answer] = count
    classes = tuple(
        ClassScore(
            name,
            size,
            (hits := counts[name, name]) / max(given[name], 1),
            hits / size,
            2 * hits / (size + given[name]),
        )
        for name, size in sizes.items()
    )
    precision, recall, f1 = np.average(
        [(c.precision, c.recall, c.f1) for c in classes], 0, list(sizes.values())
    ).tolist()
    return Scores(
        sum(counts[name, name] for name in sizes) / len(pairs), precision, recall, f1, classes, confusion
    )


@dataclass(frozen=True)
class Bin:
    claimed: float
    """The mean probability of its answers."""
    right: Rate


@dataclass(frozen=True)
class Reliability:
    bins: tuple[Bin, ...]
    expected_error: float
    """The mean gap between the probability claimed and the share that was right."""
    brier: float


def reliability(answers: Iterable[tuple[float, bool]]) -> Reliability | None:
    """From each first-ranked name's probability, and whether it was right."""
    claimed, right = np.array(list(answers), float).reshape(-1, 2).T
    if not len(claimed):
        return None
    places = np.digitize(claimed, BIN_EDGES[1:-1])
    bins = tuple(
        Bin(
            float(claimed[places == place].mean()),
            rate(
                f"{BIN_EDGES[place]:g} to {BIN_EDGES[place + 1]:g}",
                int(right[places == place].sum()),
                int(size),
            ),
        )
        for place, size in zip(*np.unique(places, return_counts=True), strict=True)
    )
    gap = sum(abs(b.claimed * b.right.total - b.right.count) for b in bins) / len(claimed)
    return Reliability(bins, gap, float(((claimed - right) ** 2).mean()))
