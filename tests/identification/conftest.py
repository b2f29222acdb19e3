import numpy as np
import pytest

from xylokey.anatomy import TRAITS
from xylokey.identification import Model, Reading, Specimen

SPECIES = (
    *("Acer rubrum", "Acer saccharum", "Fagus crenata", "Juglans nigra", "Milicia excelsa"),
    *("Swietenia macrophylla", "Swietenia mahagoni", "Entandrophragma cylindricum"),
)


def _tree(species, number, planes=("cross", "tangential")):
    """Figures that differ most between genera, then between species, and least between trees."""

    def noise(key):
        return np.random.default_rng(list(key.encode())).normal(size=len(TRAITS))

    values = 3 + 0.4 * noise(species.split()[0]) + 0.25 * noise(species) + 0.08 * noise(f"{species} {number}")

    def reading(values, area_mm2):
        traits = {n: float(v) for n, v in zip(TRAITS, values, strict=True) if TRAITS[n].section in planes}
        return Reading({}, traits, dict.fromkeys(planes, area_mm2))

    images = tuple(reading(values + 0.08 * noise(f"{species} {number} {n}"), 4.0) for n in range(3))
    return Specimen(species, str(number), reading(values, 12.0), images)


@pytest.fixture(scope="session")
def tree():
    return _tree


@pytest.fixture(scope="session")
def model():
    return Model("anatomy", tuple(_tree(species, number) for species in SPECIES for number in (1, 2)))
