"""The evidence of IAWA features for and against written descriptions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xylokey.identification.expectations import Expectations
from xylokey.identification.variables import Floats, Sighting

SHARED_ERRORS = 0.8
"""The weight of a measured feature. All come from the same outlines, so their errors are not independent."""
STRANGER = 0.35
"""The chance, for each variable, that an undescribed genus departs from its nearest look-alike."""


@dataclass(frozen=True, eq=False)
class FeatureEvidence:
    """Log likelihood ratios against the average wood."""

    weights: Floats
    """(rows, sightings)."""
    strangers: Floats
    """(rows,): the total for an undescribed genus that resembles each row."""
    measured_strangers: Floats
    """The same without the examiner's entries."""


def weigh_features(seen: Sequence[Sighting], shares: Floats, expected: Expectations) -> FeatureEvidence:
    """Weigh each sighting for each row of shares."""
    ratios = np.ones((len(shares), len(seen)))
    for column, sighting in enumerate(seen):
        variable, by_examiner = sighting.variable, sighting.by_examiner
        likelihoods = expected.outcomes(variable, shares, by_examiner=by_examiner) @ sighting.chances
        usual = expected.usual_outcomes(variable, by_examiner=by_examiner) @ sighting.chances
        ratios[:, column] = likelihoods / usual
    powers = _powers(seen)
    strangers = np.log(STRANGER + (1 - STRANGER) * ratios) * powers
    measured = np.array([not sighting.by_examiner for sighting in seen], bool)
    return FeatureEvidence(np.log(ratios) * powers, strangers.sum(axis=1), strangers[:, measured].sum(axis=1))


def _powers(seen: Sequence[Sighting]) -> Floats:
    """Features of one group, such as 79-83, go together and are coded loosely, so they are weighed jointly.

    The n that were found count as the square root of n, and so do the n that were not.
    """
    kinds = [(s.variable.group, s.variable.is_set, s.variable.is_set or s.chances[0] > 0.5) for s in seen]
    sizes = Counter(kinds)
    return np.array(
        [
            (1 if s.by_examiner else SHARED_ERRORS) / sizes[kind] ** 0.5
            for s, kind in zip(seen, kinds, strict=True)
        ]
    )
