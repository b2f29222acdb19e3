"""IAWA 1-5: growth rings and porosity."""

import math

from xylokey.anatomy import pooled
from xylokey.anatomy.features import evidence
from xylokey.anatomy.features.feature import JUDGED, Feature, classes, found
from xylokey.anatomy.records import Measurements
from xylokey.anatomy.statistics import Figure
from xylokey.anatomy.zoning import RING_POROUS, SEMI_RING_POROUS

BOUNDARY_CROSSINGS = 0.5
"""A distinct boundary can be followed across at least half a field."""
USUAL_RING_MM = 2.5
"""The chance that a run of tissue misses every boundary falls by a factor of e with each such length."""
SHORTEST_RUN_MM = 4.0
"""A shorter run without a boundary may lie within one wide ring."""
POROSITY_RUN_MM = 1.0
"""With less, a field may hold only earlywood or only latewood."""


def porosity(m: Measurements) -> list[Feature]:
    """3 ring-porous, 4 semi-ring-porous, 5 diffuse-porous: how far vessels change from zone to zone."""
    vessels, figure = evidence.whole_vessels(m, pooled.POROSITY_VESSELS), pooled.porosity(m)
    evidence.require(figure, "the field is too narrow to compare the zones of a ring")
    assert figure is not None
    run_mm = evidence.radial_run_mm(m.fields[m.fields.section == "cross"])
    evidence.require(
        run_mm >= POROSITY_RUN_MM or figure.value >= RING_POROUS,
        f"too little of a growth ring: needs {POROSITY_RUN_MM:g} mm along the rays",
    )
    shown = vessels[vessels.earlywood] if figure.value >= RING_POROUS else vessels
    return classes((5, 4, 3), (SEMI_RING_POROUS, RING_POROUS), figure, shown, JUDGED / 2)


def growth_rings(m: Measurements) -> list[Feature]:
    """1 boundaries distinct, 2 not. A ring of earlywood vessels is a boundary too."""
    if pooled.is_ring_porous(m) and (ring := porosity(m)[-1]).state == "present":
        assert ring.probability is not None and ring.figure is not None
        return [found(1, ring.probability, ring.figure), found(2, 1 - ring.probability, ring.figure)]
    fields = evidence.fields_of(m, "cross", "boundary_length_px", "growth ring boundaries")
    crossings, run_mm = (
        float((fields.boundary_length_px / fields.breadth_px).sum()),
        evidence.radial_run_mm(fields),
    )
    # Stray scraps of boundary add up over many fields, so the limit grows with the run.
    seen = Figure("boundaries that cross a field", crossings, math.sqrt(crossings) / 4, len(fields))
    distinct = seen.above(BOUNDARY_CROSSINGS * max(1, run_mm / (2 * SHORTEST_RUN_MM)), JUDGED)
    evidence.require(
        distinct >= 0.5 or run_mm >= SHORTEST_RUN_MM,
        f"no boundary was seen, but one ring can be wider than these fields: needs {SHORTEST_RUN_MM:g} mm along the rays",
    )
    distinct += (1 - distinct) * math.exp(-run_mm / USUAL_RING_MM)
    return [found(1, distinct, seen), found(2, 1 - distinct, seen)]
