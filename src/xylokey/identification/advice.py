"""What to look at next: the unobserved features that would best separate the remaining candidates."""

import numpy as np

from xylokey.identification.ranking import EXCLUDED, Ranking
from xylokey.identification.records import NextFeature
from xylokey.identification.variables import VARIABLES, Floats

MOST_FEATURES, MOST_TAXA, MOST_WEIGHED = 5, 4, 200
FEWEST_BITS = 0.02
DOUBT = 0.5
"""Probabilities are raised to this power, so that a leader's last rivals are still tested."""


def next_features(ranking: Ranking) -> tuple[NextFeature, ...]:
    """By the information that an examiner's observation is expected to give about the taxon."""
    field = ranking.field
    rows = [row for row in ranking.candidates if ranking.standing[row] >= EXCLUDED][:MOST_WEIGHED]
    if len(rows) < 2:
        return ()
    genera = field.genus[rows]
    chances = ranking.probabilities[rows] * ranking.genus_probabilities[genera] ** (DOUBT - 1)
    chances /= chances.sum()
    # Within one genus the species are told apart; otherwise the genera come first.
    _, first, rivals = np.unique(
        genera if len(set(genera)) > 1 else rows, return_index=True, return_inverse=True
    )
    members = (rivals == np.arange(len(first))[:, None]) * chances
    leaders = [rows[place] for place in sorted(first)[:MOST_TAXA]]
    settled = {
        s.variable for s in ranking.seen if s.by_examiner or (s.chances.max() >= 0.75 and not s.estimate)
    }
    shares, advice = field.shares[rows], {}
    for variable in VARIABLES:
        if variable.plane and variable not in settled:
            joint = members @ field.expected.outcomes(variable, shares, by_examiner=True)
            advice[variable] = _bits(joint.sum(axis=0)) + _bits(joint.sum(axis=1)) - _bits(joint)
    # Features of one group say much the same, so only its best is named.
    best = {variable.group: variable for variable in sorted(advice, key=advice.__getitem__)}.values()
    return tuple(
        NextFeature(
            variable.label,
            variable.codes,
            variable.plane or "",
            advice[variable],
            tuple(
                (field.taxa[row].name, variable.tell(field.shares[row, list(variable.codes)]))
                for row in leaders
            ),
        )
        for variable in sorted(best, key=lambda variable: -advice[variable])[:MOST_FEATURES]
        if advice[variable] >= FEWEST_BITS
    )


def _bits(chances: Floats) -> float:
    return float(-(chances * np.log2(np.maximum(chances, 1e-300))).sum())
