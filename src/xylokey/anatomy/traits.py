"""Continuous traits: the figures that tell species apart before they are cut into IAWA classes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from xylokey.anatomy import pooled
from xylokey.anatomy.records import PATTERNS, Fields, Flags, Floats, Measurements, Pattern, Rays, Vessels
from xylokey.anatomy.statistics import quantile

Scale = Literal["log", "root", "plain"]
"""Sizes vary by a factor and shares like counts, so their logarithm and their root have an even spread."""

WIDE_RAY_UM, BROAD_RAY_UM = 40.0, 100.0
"""Seen even where single cells are not; and seen by the naked eye."""


def _mean(values: Floats | Flags, weights: Floats) -> float:
    used = np.isfinite(values) & (weights > 0)
    return float(np.average(values[used], weights=weights[used])) if used.any() else math.nan


def _sd(values: Floats, weights: Floats) -> float:
    return math.sqrt(_mean((values - _mean(values, weights)) ** 2, weights))


def _over(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator > 0 else math.nan


class _Wood:
    """The selections that many traits share, each made once."""

    def __init__(self, m: Measurements) -> None:
        self.m = m

    @cached_property
    def cross(self) -> Fields:
        return self.m.fields[self.m.fields.section == "cross"]

    @cached_property
    def tangential(self) -> Fields:
        return self.m.fields[self.m.fields.section == "tangential"]

    @cached_property
    def vessels(self) -> Vessels:
        return self.m.vessels[self.m.vessels.whole]

    @cached_property
    def cross_rays(self) -> Rays:
        return self.m.rays[self.m.rays.section == "cross"]

    @cached_property
    def rays(self) -> Rays:
        return pooled.tangential_rays(self.m)

    @cached_property
    def cells(self) -> Floats:
        """The rays' widths, where cells can be counted."""
        return np.where(pooled.resolved(self.rays), self.rays.width_cells, np.nan)

    @cached_property
    def by_size(self) -> Floats:
        """Weights by diameter, so that the narrowest vessels, which are the least sure, count least."""
        return self.vessels.weight * np.sqrt(self.vessels.nominal_area_um2)

    def per_vessel(self, values: Floats | Flags) -> float:
        return _mean(values, self.by_size)

    def per_area(self, values: Floats) -> float:
        return _mean(values, self.cross.nominal_mm2)

    def percent(self, areas_px2: Floats) -> float:
        return 100 * self.per_area(areas_px2 / self.cross.tissue_px2)

    def diameter(self, level: float, *, by_area: bool = False) -> float:
        v = self.vessels
        return quantile(v.diameter_um, v.weight * (v.nominal_area_um2 if by_area else 1), level)

    def density(self, counts: Floats) -> float:
        totals = pooled.by_field(self.cross, self.m.vessels, counts) + 0 * self.cross.lumen_px2
        return self.per_area(totals / self.cross.tissue_mm2)

    def grouped(self, grouping: str, fewest: int = 1) -> float:
        return 100 * self.per_vessel(
            (self.vessels.grouping == grouping) & (self.vessels.group_size >= fewest)
        )

    def neighbours(self, direction: str) -> float:
        return self.per_vessel(getattr(self.vessels, f"{direction}_neighbours"))

    def with_parenchyma(self, value: float) -> float:
        return value if np.isfinite(self.cross.parenchyma_px2).all() else math.nan

    def sheathed(self, *patterns: Pattern) -> float:
        return self.with_parenchyma(100 * self.per_vessel(np.isin(self.vessels.sheath, patterns)))

    def parenchyma(self, *patterns: Pattern) -> float:
        regions = self.m.parenchyma
        areas = pooled.by_field(self.cross, regions, regions.area_px2 * np.isin(regions.pattern, patterns))
        return self.with_parenchyma(self.percent(areas))

    def cross_width(self, level: float) -> float:
        return quantile(self.cross_rays.width_um, self.cross_rays.nominal_area_um2, level)

    def wide_rays(self, width_um: float) -> float:
        rays = self.cross_rays
        lengths = pooled.by_field(self.cross, rays, rays.length_px * (rays.width_um >= width_um))
        return self.per_area(pooled.per_mm(self.cross, lengths + 0 * self.cross.ray_px2))

    def larger_rays(self, values: Floats, level: float = 0.8) -> float:
        return quantile(values, self.rays.nominal_area_um2, level)

    def per_ray(self, values: Floats | Flags) -> float:
        return _mean(values, self.rays.weight)

    def per_tangential_area(self, values: Floats) -> float:
        return _mean(values, self.tangential.nominal_mm2)


@dataclass(frozen=True)
class Trait:
    label: str
    unit: str
    scale: Scale
    codes: tuple[int, ...]
    """The IAWA features that it bears on."""
    _measure: Callable[[_Wood], float]

    @property
    def section(self) -> Literal["cross", "tangential"]:
        return "tangential" if self in _TANGENTIAL.values() else "cross"

    @property
    def needs_scale(self) -> bool:
        return "µm" in self.unit or "mm" in self.unit

    def natural(self, value: float) -> float:
        """From the trait's scale back to its unit."""
        if self.scale == "log":
            return math.exp(value)
        return max(value, 0) ** 2 if self.scale == "root" else value

    def show(self, value: float) -> str:
        natural = self.natural(value)
        return (
            f"{natural:.0f} {self.unit}".strip() if natural >= 100 else f"{natural:.3g} {self.unit}".strip()
        )


_POROSITY, _PATTERN, _GROUPS, _DIAMETER, _DENSITY = (
    (3, 4, 5),
    (6, 7, 8),
    (9, 10, 11),
    (40, 41, 42, 43),
    (46, 47, 48, 49, 50),
)
_PARATRACHEAL = PATTERNS[PATTERNS.index("scanty") : PATTERNS.index("banded")]
_WIDTH, _FREQUENCY = (96, 97, 98, 99), (114, 115, 116)

# fmt: off
_CROSS = {
    "diameter_narrow": Trait("Vessel diameter, lower quartile", "µm", "log", _DIAMETER,
        lambda w: w.diameter(0.25)),
    "diameter_median": Trait("Vessel diameter, median", "µm", "log", _DIAMETER,
        lambda w: w.diameter(0.5)),
    "diameter_wide": Trait("Vessel diameter, 90th percentile", "µm", "log", _DIAMETER,
        lambda w: w.diameter(0.9)),
    "diameter_by_area_low": Trait("Vessel diameter, lower quartile by area", "µm", "log", _DIAMETER,
        lambda w: w.diameter(0.25, by_area=True)),
    "diameter_by_area": Trait("Vessel diameter, median by area", "µm", "log", _DIAMETER,
        lambda w: w.diameter(0.5, by_area=True)),
    "diameter_widest": Trait("Vessel diameter, 90th percentile by area", "µm", "log", _DIAMETER,
        lambda w: w.diameter(0.9, by_area=True)),
    "diameter_spread": Trait("Spread of vessel diameters (SD of the logarithm)", "", "log", (*_POROSITY, 45),
        lambda w: _sd(np.log(w.vessels.relative_diameter), w.by_size)),
    "narrow_vessels": Trait("Vessels under half as wide as the large ones", "%", "root", (*_POROSITY, 45),
        lambda w: 100 * w.per_vessel(w.vessels.relative_diameter < 0.5)),
    "vessel_density": Trait("Vessels", "per mm²", "log", _DENSITY,
        lambda w: w.density(w.m.vessels.count)),
    "group_density": Trait("Groups of vessels", "per mm²", "log", _DENSITY,
        lambda w: w.density(w.m.vessels.count / w.m.vessels.group_size)),
    "large_vessel_density": Trait("Vessels over half as wide as the large ones", "per mm²", "log", _DENSITY,
        lambda w: w.density(w.m.vessels.count * (w.m.vessels.relative_diameter >= 0.5))),
    "lumen_share": Trait("Vessel lumina, share of the tissue", "%", "log", (*_DIAMETER, *_DENSITY),
        lambda w: w.percent(w.cross.lumen_px2)),
    "vessel_elongation": Trait("Radial over tangential diameter of vessels", "", "log", (),
        lambda w: w.per_vessel(w.vessels.radial_diameter_px / w.vessels.diameter_px)),
    "solitary_elongation": Trait("Radial over tangential diameter of solitary vessels", "", "log", (),
        lambda w: _mean(w.vessels.radial_diameter_px / w.vessels.diameter_px,
                        w.vessels.nominal_area_um2 * (w.vessels.group_size == 1))),
    "elongation_spread": Trait("Spread of the vessels' elongation", "", "log", _GROUPS,
        lambda w: _sd(np.log(w.vessels.radial_diameter_px / w.vessels.diameter_px), w.by_size)),
    "vessel_roundness": Trait("Vessel area over that of its ellipse", "", "plain", (12,),
        lambda w: w.per_vessel(w.vessels.roundness)),
    "grouped_vessels": Trait("Vessels that share a wall", "%", "root", _GROUPS,
        lambda w: 100 * w.per_vessel(w.vessels.group_size > 1)),
    "radial_multiples": Trait("Vessels in radial multiples", "%", "root", (9, 10),
        lambda w: w.grouped("radial multiple")),
    "long_multiples": Trait("Vessels in radial multiples of four or more", "%", "root", (10,),
        lambda w: w.grouped("radial multiple", 4)),
    "tangential_multiples": Trait("Vessels in tangential multiples", "%", "root", (9, 11),
        lambda w: w.grouped("tangential multiple")),
    "clustered_vessels": Trait("Vessels in clusters", "%", "root", (11,),
        lambda w: w.grouped("cluster")),
    "group_size": Trait("Vessels in a vessel's group", "", "log", _GROUPS,
        lambda w: w.per_vessel(w.vessels.group_size.astype(float))),
    "nearest_vessel": Trait("Distance to the nearest vessel, in its own diameters", "", "log", _GROUPS,
        lambda w: quantile(w.vessels.nearest_px / w.vessels.diameter_px, w.by_size, 0.5)),
    "tangential_neighbours": Trait("Tangential neighbours over an even scatter", "", "root", _PATTERN,
        lambda w: w.neighbours("tangential")),
    "diagonal_neighbours": Trait("Diagonal neighbours over an even scatter", "", "root", _PATTERN,
        lambda w: w.neighbours("diagonal")),
    "radial_neighbours": Trait("Radial neighbours over an even scatter", "", "root", _PATTERN,
        lambda w: w.neighbours("radial")),
    "radial_pattern": Trait("Radial over tangential neighbours", "", "log", _PATTERN,
        lambda w: _over(w.neighbours("radial"), w.neighbours("tangential"))),
    "size_zoning": Trait("Change of vessel size through the ring", "", "root", _POROSITY,
        lambda w: w.per_area(w.cross.size_zoning)),
    "lumen_zoning": Trait("Change of lumen share through the ring", "", "root", _POROSITY,
        lambda w: w.per_area(w.cross.lumen_zoning)),
    "lumen_streaking": Trait("Change of lumen share between radial strips", "", "plain", (7, 8, 101),
        lambda w: w.per_area(w.cross.lumen_streaking)),
    "tyloses": Trait("Vessels with tyloses", "%", "root", (56,),
        lambda w: 100 * w.per_vessel(w.vessels.tylosis) + 0 * w.cross.tylosis_px2.sum()),
    "parenchyma_share": Trait("Axial parenchyma, share of the tissue", "%", "root", (75,),
        lambda w: w.percent(w.cross.parenchyma_px2)),
    "diffuse_parenchyma": Trait("Diffuse parenchyma, share of the tissue", "%", "root", (76, 77),
        lambda w: w.parenchyma("diffuse", "diffuse-in-aggregates")),
    "paratracheal_parenchyma": Trait("Paratracheal parenchyma, share of the tissue", "%", "root",
        (78, 79, 80, 83), lambda w: w.parenchyma(*_PARATRACHEAL)),
    "banded_parenchyma": Trait("Banded parenchyma, share of the tissue", "%", "root", (85, 86, 89),
        lambda w: w.parenchyma("banded", "marginal")),
    "sheath_cover": Trait("Circumference of vessels that parenchyma covers", "%", "root", (78, 79),
        lambda w: w.with_parenchyma(100 * w.per_vessel(w.vessels.sheath_cover))),
    "aliform_vessels": Trait("Vessels with aliform parenchyma", "%", "root", (80, 81, 82),
        lambda w: w.sheathed("lozenge-aliform", "winged-aliform")),
    "confluent_vessels": Trait("Vessels in confluent parenchyma or bands", "%", "root", (83,),
        lambda w: w.sheathed("confluent", "banded")),
    "band_frequency": Trait("Parenchyma bands", "per mm", "root", (85, 86, 87, 88),
        lambda w: w.per_area(pooled.per_mm(w.cross, w.cross.band_length_px))),
    "parenchyma_thickness": Trait("Radial thickness of parenchyma", "µm", "log", (85, 86),
        lambda w: _mean(w.m.parenchyma.thickness_px * w.m.parenchyma.um_per_px,
                        w.m.parenchyma.nominal_area_um2)),
    "cross_ray_share": Trait("Rays, share of the cross section", "%", "root", (*_WIDTH, 117),
        lambda w: w.percent(w.cross.ray_px2)),
    "cross_ray_frequency": Trait("Rays in cross section", "per mm", "root", _FREQUENCY,
        lambda w: w.wide_rays(0)),
    "wide_ray_frequency": Trait(f"Rays over {WIDE_RAY_UM:g} µm wide in cross section", "per mm", "root",
        (98, 99), lambda w: w.wide_rays(WIDE_RAY_UM)),
    "broad_ray_frequency": Trait(f"Rays over {BROAD_RAY_UM:g} µm wide in cross section", "per mm", "root",
        (99, 103), lambda w: w.wide_rays(BROAD_RAY_UM)),
    "cross_ray_width": Trait("Ray width in cross section, median by area", "µm", "log", _WIDTH,
        lambda w: w.cross_width(0.5)),
    "cross_ray_widest": Trait("Ray width in cross section, 90th percentile by area", "µm", "log", _WIDTH,
        lambda w: w.cross_width(0.9)),
    "aggregate_rays": Trait("Crowded rays, share of the cross section", "%", "root", (101,),
        lambda w: w.percent(w.cross.aggregate_px2)),
}
_TANGENTIAL = {
    "ray_share": Trait("Rays, share of the tangential section", "%", "root", (*_WIDTH, 117),
        lambda w: 100 * w.per_tangential_area(w.tangential.ray_px2 / w.tangential.tissue_px2)),
    "ray_frequency": Trait("Rays in tangential section", "per mm", "log", _FREQUENCY,
        lambda w: w.per_tangential_area(pooled.per_mm(w.tangential, w.tangential.ray_length_px))),
    "ray_cells_median": Trait("Ray width, median by area", "cells", "log", _WIDTH,
        lambda w: w.larger_rays(w.cells, 0.5)),
    "ray_cells_larger": Trait("Width of the larger rays", "cells", "log", _WIDTH,
        lambda w: w.larger_rays(w.cells)),
    "uniseriate_rays": Trait("Uniseriate rays", "%", "root", (96, 97, 103),
        lambda w: 100 * w.per_ray(np.heaviside(1.5 - w.cells, 0))),
    "ray_width_larger": Trait("Width of the larger rays", "µm", "log", _WIDTH,
        lambda w: w.larger_rays(w.rays.width_um)),
    "ray_cell_width": Trait("Width of ray cells", "µm", "log", (),
        lambda w: w.larger_rays(w.rays.width_um / w.cells, 0.5)),
    "ray_height": Trait("Ray height, mean", "µm", "log", (102,),
        lambda w: w.per_ray(w.rays.height_um)),
    "ray_height_larger": Trait("Height of the larger rays", "µm", "log", (102,),
        lambda w: w.larger_rays(w.rays.height_um)),
    "ray_height_spread": Trait("Spread of ray heights (SD of the logarithm)", "", "log", (103, 118),
        lambda w: _sd(np.log(w.rays.height_px * w.rays.nominal_um_per_px), w.rays.weight)),
    "ray_slenderness": Trait("Ray height over width", "", "log", (),
        lambda w: w.per_ray(w.rays.height_px / w.rays.width_px)),
    "tier_alignment": Trait("Alignment of rays in tiers", "", "plain", (118, 119, 122),
        lambda w: w.per_ray(w.rays.tier_alignment)),
    "tier_lines": Trait("Lines of cell ends", "per mm", "root", (120,),
        lambda w: w.per_tangential_area(pooled.per_mm(w.tangential, w.tangential.tier_line_length_px))),
}
# fmt: on
TRAITS = _CROSS | _TANGENTIAL


def _scaled(value: float, scale: Scale) -> float:
    if scale == "log":
        return math.log(value) if value > 0 else math.nan
    return math.sqrt(value) if scale == "root" else value


def measure_traits(m: Measurements) -> dict[str, float]:
    """Each of `TRAITS` on its `Scale`, for one image or a pooled specimen; NaN where it was not seen."""
    wood = _Wood(m)
    return {name: _scaled(trait._measure(wood), trait.scale) for name, trait in TRAITS.items()}
