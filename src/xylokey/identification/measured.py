"""The method `anatomy`: compares continuous traits with those of each learned species."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xylokey.anatomy import TRAITS
from xylokey.identification.likeness import Likeness
from xylokey.identification.observation import Reading
from xylokey.identification.records import Evidence
from xylokey.identification.specimens import Specimen, area_vector, by_species, trait_vector
from xylokey.identification.spread import estimate_spread
from xylokey.identification.variables import Floats, known_mean

CONGENER, STRANGER = 0.2, 0.6
"""How far a relative, and a look-alike of another genus, lie from a species: shares of `Spread.woods`."""
TAILS = 6.0
"""Student's degrees of freedom. One trait that is far off, as when an outline fails, cannot decide alone."""
MOST_SPECIMENS = 4
"""Specimens of one collection share a source and a preparation, so more make a mean no surer."""


class TraitComparer:
    """Each species is a mean, and all share one spread, so that a single specimen is enough to learn one."""

    def __init__(self, specimens: Sequence[Specimen]) -> None:
        groups = by_species(specimens)
        self.species = tuple(groups)
        self._means = np.array([known_mean([s.values for s in group]) for group in groups.values()])
        self.spread = estimate_spread(list(groups.values()), self._means)
        self._sizes = np.array([min(len(group), MOST_SPECIMENS) for group in groups.values()])
        # Species that were seen alike share their covariances, which are slow to factorise.
        self._alike: dict[tuple[int, bytes], list[int]] = {}
        for place, (size, mean) in enumerate(zip(self._sizes, self._means, strict=True)):
            self._alike.setdefault((size, np.isfinite(mean).tobytes()), []).append(place)

    def compare(self, reading: Reading) -> Likeness:
        ratios = np.zeros((3, len(self.species)))
        for places in self._alike.values():
            ratios[:, places] = self._weights(reading, places, (0, CONGENER, STRANGER))[1].sum(axis=2)
        compared = np.isfinite(self._means + trait_vector(reading)).any(axis=0).sum()
        return Likeness(ratios[0], ratios[1], ratios[2], int(compared))

    def explain(self, reading: Reading, species: str) -> list[Evidence]:
        place = self.species.index(species)
        used, weights = self._weights(reading, [place], (0,))
        (lows, highs), traits = self.expected_range(reading, species), list(TRAITS.items())
        evidence = []
        for column, weight in zip(used, weights[0, 0], strict=True):
            name, trait = traits[column]
            label = f"{trait.label} ({trait.unit})" if trait.unit else trait.label
            expected = f"{trait.show(lows[column]).split()[0]} to {trait.show(highs[column])}"
            observed = trait.show(reading.traits[name])
            evidence.append(Evidence(label, trait.codes, observed, expected, "measured", float(weight)))
        return evidence

    def expected_range(self, reading: Reading, species: str) -> tuple[Floats, Floats]:
        """Two standard deviations either way, for a specimen of which as much was seen."""
        place = self.species.index(species)
        reach = 2 * self.spread.sd * np.sqrt(np.diag(self._within(reading, place)))
        return self._means[place] - reach, self._means[place] + reach

    def _within(self, reading: Reading, place: int) -> Floats:
        """How far a new specimen may lie from the mean of the learned ones."""
        trees = self.spread.trees * (1 + 1 / int(self._sizes[place]))
        return trees + self.spread.of_exhibit(area_vector(reading))

    def _weights(
        self, reading: Reading, places: list[int], distances: Sequence[float]
    ) -> tuple[NDArray[np.intp], Floats]:
        """The traits compared, and each one's log likelihood ratio: (distances, species, traits)."""
        spread, values = self.spread, trait_vector(reading)
        used = np.flatnonzero(np.isfinite(values + self._means[places[0]]))
        block = np.ix_(used, used)
        within, woods = self._within(reading, places[0])[block], spread.woods[block]
        residuals = ((values - self._means[places]) / spread.sd)[:, used]
        average = _log_densities(((values - spread.centre) / spread.sd)[None, used], within + woods)
        return used, np.array(
            [_log_densities(residuals, within + far * woods) - average for far in distances]
        )


def _log_densities(residuals: Floats, covariance: Floats) -> Floats:
    """Each trait's share of the log density, up to a constant.

    Whitening by the symmetric root of the correlations keeps each component as close to its own trait as any
    whitening can, so the shares are both exact and readable.
    """
    sd = np.sqrt(np.diag(covariance))
    variances, axes = np.linalg.eigh(covariance / np.outer(sd, sd))
    white = (residuals / sd) @ (axes / np.sqrt(variances)) @ axes.T
    volumes = np.log(sd) + axes**2 @ np.log(variances) / 2
    return np.asarray(-(TAILS + 1) / 2 * np.log1p(white**2 / TAILS) - volumes)
