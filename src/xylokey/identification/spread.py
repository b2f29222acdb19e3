"""How continuous traits vary: between fields, between trees, between relatives and between woods."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xylokey.anatomy import TRAITS
from xylokey.identification.specimens import Specimen
from xylokey.identification.variables import Floats, known_mean

IMAGINED_SPECIES = 2
"""A few species say little about how far woods differ, so this many with `_usual_sd` steady the estimate."""
WOODS_STEADYING, TREES_STEADYING = 20.0, 30.0
"""How many species, and how many repeated specimens, it takes to outweigh what is assumed without them."""
TREE_SHARE, TRAIT_SHARE = 0.05, 0.03
"""What trees of a species are assumed to vary by, as shares of the variance between woods: jointly, as woods
do, and in each trait alone."""
TREE_SD = 0.13
"""The least by which trees differ in a size or a density: 13% is the least among real Dalbergia."""
FIELDS_PER_TREE = 2.0
"""Trees differ in the ways that one tree's fields do, by as much as the mean of this many fields."""
USUAL_FIELD_MM2, FIELD_SHARE = 4.0, 0.2
"""Until fields have been compared, one of this area is taken to vary by that share."""


@dataclass(frozen=True, eq=False)
class Spread:
    """Covariances of traits that have been standardised by `centre` and `sd`."""

    centre: Floats
    sd: Floats
    woods: Floats
    trees: Floats
    """Between specimens of one species, each seen over `area_mm2`."""
    fields: Floats
    """Between fields of 1 mm²."""
    area_mm2: Floats

    def of_exhibit(self, areas_mm2: Floats) -> Floats:
        """What is added where less tissue was seen than of the usual learned specimen."""
        shortfall = np.sqrt(np.nan_to_num(np.maximum(1 / areas_mm2 - 1 / self.area_mm2, 0)))
        return np.asarray(self.fields * np.outer(shortfall, shortfall))


def estimate_spread(groups: Sequence[Sequence[Specimen]], means: Floats) -> Spread:
    """From the specimens of each species, and the species' mean traits."""
    specimens = [specimen for group in groups for specimen in group]
    centre = np.nan_to_num(known_mean(means))
    deviations, counts = np.nan_to_num(means - centre), np.isfinite(means).sum(axis=0)
    squares = (deviations**2).sum(axis=0) + IMAGINED_SPECIES * _usual_sd(centre) ** 2
    sd = np.sqrt(squares / (np.maximum(counts - 1, 0) + IMAGINED_SPECIES))
    identity = np.eye(len(sd))
    woods = _steadied(deviations / sd, np.maximum(counts - 1, 0), identity, WOODS_STEADYING)

    products, freedom = (np.sum(parts, axis=0) for parts in zip(*(s.noise for s in specimens), strict=True))
    scale = np.sqrt(freedom + 2)
    fields = (products / np.outer(sd, sd) + 2 * FIELD_SHARE * USUAL_FIELD_MM2 * identity) / np.outer(
        scale, scale
    )
    area = np.nan_to_num(1 / known_mean(1 / np.array([s.areas_mm2 for s in specimens])), nan=USUAL_FIELD_MM2)
    as_fields = np.sqrt(1 / area + 1 / (FIELDS_PER_TREE * USUAL_FIELD_MM2))
    assumed = fields * np.outer(as_fields, as_fields) + TREE_SHARE * woods + TRAIT_SHARE * identity
    # Among close relatives, any share of the variance between woods would be too little.
    sizes = np.array([trait.scale == "log" and trait.needs_scale for trait in TRAITS.values()])
    assumed += np.diag(sizes * np.maximum((TREE_SD / sd) ** 2 - TREE_SHARE - TRAIT_SHARE, 0))

    residuals = (
        np.array([s.values - mean for group, mean in zip(groups, means, strict=True) for s in group]) / sd
    )
    trees = _steadied(
        np.nan_to_num(residuals), np.isfinite(residuals).sum(axis=0) - counts, assumed, TREES_STEADYING
    )
    return Spread(centre, sd, woods, trees, fields, area)


def _steadied(residuals: Floats, freedom: Floats, assumed: Floats, weight: float) -> Floats:
    """The mean of an inverse Wishart posterior. It stays positive definite although traits have gaps."""
    scale = np.sqrt(freedom + weight)
    return np.asarray((residuals.T @ residuals + weight * assumed) / np.outer(scale, scale))


def _usual_sd(centre: Floats) -> Floats:
    """Roughly how far woods differ: by half in a size, and by about the mean itself in a share."""
    scales = np.array([trait.scale for trait in TRAITS.values()])
    return np.select([scales == "log", scales == "root"], [0.3, 0.3 * np.abs(centre) + 0.1], 0.1)
