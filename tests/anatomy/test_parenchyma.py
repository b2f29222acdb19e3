import numpy as np
import pytest
import shapely
from pytest import approx

from xylokey.anatomy import summarise

PARENCHYMA = range(75, 89)

SHEATH = shapely.Point(0, 0).buffer(85)
SHEATHS = {
    "scanty": shapely.Point(0, 62).buffer(13) | shapely.Point(-20, -58).buffer(13),
    "unilateral": SHEATH & shapely.box(-99, 5, 99, 99),
    "vasicentric": SHEATH,
    "lozenge-aliform": SHEATH | shapely.Polygon([(-170, 0), (0, 95), (170, 0), (0, -95)]),
    "winged-aliform": SHEATH | shapely.box(-220, -16, 220, 16),
}


def with_parenchyma(section, shapes):
    """As a detector gives it: cut apart by the rays, and clear of the vessels' walls."""
    others = shapely.union_all([o.shape.buffer(4 * (o.layer == "vessel")) for o in section.outlines])
    for part in shapely.get_parts(shapely.union_all(shapes) - others):
        section.add("parenchyma", part)
    return section


def sheathed(draw, sheath, offsets=((0, 0),)):
    section = draw(width=2400, height=2400).rays(5)
    centres = section.grid(600)
    section.vessels([np.add(centre, offset) for centre in centres for offset in offsets], 100)
    return with_parenchyma(
        section, [shapely.transform(sheath, centre.__add__) for centre in np.array(centres)]
    )


def banded(draw, thickness, step, rays_per_mm=5):
    section = draw().rays(rays_per_mm)
    section.vessels([(x, step) for x in range(200, 2000, 200)], 20)
    bands = [shapely.box(0, y, 2000, y + thickness) for y in np.arange(step / 2 - thickness / 2, 2000, step)]
    return with_parenchyma(section, bands)


@pytest.mark.parametrize(("um_per_px", "angle_deg"), [(1, 0), (4, 55)])
@pytest.mark.parametrize(
    ("pattern", "codes"),
    [
        ("scanty", {78}),
        ("unilateral", {84}),
        ("vasicentric", {79}),
        ("lozenge-aliform", {80, 81}),
        ("winged-aliform", {80, 82}),
    ],
)
def test_sheaths_are_named_across_the_rays_that_cut_them(draw, pattern, codes, um_per_px, angle_deg):
    section = sheathed(draw, SHEATHS[pattern])
    measured = section.measure(um_per_px, angle_deg)
    assert set(measured.vessels.sheath) == set(measured.parenchyma.pattern) == {pattern}
    assert section.present(range(76, 89), um_per_px, angle_deg) == codes


def test_sheaths_that_merge_are_confluent_and_that_of_one_multiple_is_not(draw):
    def pair(x, y):
        return sheathed(draw, shapely.LineString([(-x, -y), (x, y)]).buffer(85), [(-x, -y), (x, y)])

    assert pair(140, 20).present([83, 85, 86]) == {83}
    assert pair(0, 52).present([79, 80, 83]) == {79}


@pytest.mark.parametrize("angle_deg", [0, 40])
@pytest.mark.parametrize(
    ("thickness", "step", "rays_per_mm", "codes"),
    [(110, 500, 8, {85}), (36, 500, 8, {86}), (36, 200, 5, {86, 87}), (20, 90, 4, {86, 88})],
)
def test_bands(draw, thickness, step, rays_per_mm, codes, angle_deg):
    section = banded(draw, thickness, step, rays_per_mm)
    regions = section.measure(2, angle_deg).parenchyma
    assert set(regions.pattern) == {"banded"}
    assert regions.thickness_px * 2 == approx(thickness, abs=4)
    assert section.present(PARENCHYMA, 2, angle_deg) == codes


def test_a_band_along_a_ring_boundary_is_marginal_and_no_other_band(draw):
    lined = with_parenchyma(draw().rays(5), [shapely.box(0, 970, 2000, 1000)])
    assert lined.box("ring_boundary", 1000, 1000, 2000, 24).present([85, 86, 89]) == {89}
    assert draw().box("ring_boundary", 1000, 1000, 2000, 24).present([89]) == set()
    assert draw().features()[89].state == "not observed"


@pytest.mark.parametrize(("cells", "codes"), [(0, {75}), (1, {76}), (5, {77})])
def test_apotracheal_parenchyma(draw, cells, codes):
    section = draw()
    for point in section.grid(125, 100) if cells else ():
        section.box("parenchyma", *point, 18 * cells, 18)
    assert section.present([75, 76, 77, 85, 86], 2, 30) == codes
    assert summarise(section.measure())["parenchyma_percent"].mean == approx(cells * 2.592)


def test_a_drawn_label_names_the_pattern(draw):
    section = draw().add("parenchyma", shapely.box(500, 500, 600, 560), "confluent")
    assert section.measure().parenchyma.pattern.tolist() == ["confluent"]
