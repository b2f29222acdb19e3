"""Places the vessels of a cross section and paints them."""

import numpy as np

from xylokey.simulation.chance import Floats, Rng, between, noise, wave
from xylokey.simulation.growth import PLAN_UM, Growth
from xylokey.simulation.mosaic import Mask, Mosaic, Tissue
from xylokey.simulation.wood import Vessels, Wood

TRIES = 12


def vessel_zones(wood: Wood, growth: Growth, rng: Rng) -> Mask:
    """On the plan: where the wood's arrangement lets vessels lie."""
    vessels, shape = wood.vessels, growth.age.shape
    typical = vessels.narrow_um if vessels.narrow_share > 0.5 else vessels.diameter_um
    period = typical * rng.uniform(3, 5) + rng.uniform(80, 220)
    drift = noise(rng, shape, 2 * period / PLAN_UM)
    match vessels.arrangement:
        case "tangential":
            across = growth.age + 0.2 * period * (drift + wave(rng, growth.x, 700))
        case "diagonal":
            across = growth.x + rng.uniform(-1, 1) * growth.since + 0.25 * period * drift
        case "dendritic":
            ridges = np.abs(noise(rng, shape, 2.2 * period / PLAN_UM, 1.1 * period / PLAN_UM))
            return np.asarray(ridges < 0.18 + 0.25 * growth.since / (growth.since + growth.until))
        case "even":
            return np.ones(shape, bool)
    return np.asarray(np.cos(2 * np.pi * across / period) > 0.65)


def place_vessels(wood: Wood, growth: Growth, zones: Mask, wide_rays: Floats, rng: Rng) -> Floats:
    """Rows of x, y, and tangential and radial outer radius, in µm.

    `wide_rays` holds the middle and half width of each ray that cannot bend round a vessel.
    """
    vessels, porosity = wood.vessels, wood.rings.porosity
    if not vessels.per_mm2:
        return np.empty((0, 4))
    placed = np.array([(x, 0, half, np.inf) for x, half in wide_rays]).reshape(-1, 4)
    gap = wood.fibres.width_um * rng.uniform(0.7, 1.2)
    phase = growth.since / (growth.since + growth.until)

    def fill(where: Mask, per_mm2: float, diameters: Floats, grouped: float) -> None:
        nonlocal placed
        spots = np.flatnonzero(where)
        target = len(placed) + rng.poisson(per_mm2 * where.size * PLAN_UM**2 / 1e6) * bool(len(spots))
        for _ in range(2 * (target - len(placed))):
            if len(placed) >= target:
                break
            rows, columns = np.unravel_index(rng.choice(spots, TRIES), where.shape)
            group = _group(vessels, diameters[rows[0], columns[0]], grouped, rng)
            alike = np.abs(diameters[rows, columns] / diameters[rows[0], columns[0]] - 1) < 0.15
            origins = np.stack([growth.x[columns], growth.y[rows], *np.zeros((2, TRIES))], axis=1)[alike]
            for origin in origins:
                moved = group + origin
                apart = (moved[:, None, :2] - placed[:, :2]) / (moved[:, None, 2:] + placed[:, 2:] + gap)
                if ((apart**2).sum(-1) > 1).all():
                    placed = np.concatenate([placed, moved])
                    break

    wide, narrow = (np.full(phase.shape, size) for size in (vessels.diameter_um, vessels.narrow_um))
    if porosity == "ring":
        radial = vessels.diameter_um * vessels.elongation
        depth = radial * rng.uniform(0.9, 2.3)
        early = (growth.since > 0.5 * radial) & (growth.since < depth)
        packed = rng.uniform(0.4, 0.8) * 1e6 / (vessels.diameter_um * radial)
        fill(early, packed * float((growth.since < depth + radial / 2).mean()), wide, vessels.grouped / 3)
        late = growth.since > depth
        fill(zones & late, vessels.per_mm2 * late.mean(), narrow * (1.3 - 0.6 * phase), vessels.grouped)
    else:
        taper = (
            rng.uniform(0.8, 1.15) if porosity == "semi-ring" else 0.3 * rng.random() * wood.rings.contrast
        )
        fill(
            zones,
            vessels.per_mm2 * (1 - vessels.narrow_share),
            wide * (1 + taper * (0.5 - phase)),
            vessels.grouped,
        )
        fill(zones, vessels.per_mm2 * vessels.narrow_share, narrow, max(vessels.grouped, 0.01))
    return placed[len(wide_rays) :]


def _group(vessels: Vessels, diameter_um: float, grouped: float, rng: Rng) -> Floats:
    """A solitary vessel, a radial multiple or a cluster, centred on the origin."""
    count = 2 + rng.poisson(vessels.group_size - 2) if rng.random() < grouped else 1
    size = diameter_um * rng.lognormal(-(vessels.spread**2) / 2, vessels.spread)
    widths = size * rng.lognormal(0, 0.16 * (count > 1), count)
    radii = np.stack([widths, widths * vessels.elongation * rng.lognormal(0, 0.08, count)], axis=1) / 2
    centres = np.zeros((count, 2))
    cluster = count > 2 and rng.random() < vessels.clustered
    if count > 2 and not cluster:
        radii[1:-1, 1] *= rng.uniform(0.5, 0.9, count - 2)
    radii = np.maximum(radii, 6) + vessels.wall_um
    for new in range(1, count):
        for _ in range(TRIES):
            old = rng.integers(new) if cluster else new - 1
            angle = rng.uniform(0, 2 * np.pi) if cluster else np.pi / 2 + rng.normal(0, 0.16)
            reach = (radii[old] + radii[new]) * (
                rng.uniform(0.72, 0.88) if cluster else rng.uniform(0.5, 0.8)
            )
            centres[new] = centres[old] + reach * (np.cos(angle), np.sin(angle))
            apart = np.hypot(*((centres[:new] - centres[new]) / (radii[:new] + radii[new])).T)
            if not cluster or apart.min() > 0.7:
                break
    return np.hstack([centres - centres.mean(axis=0), radii])


def paint_vessels(mosaic: Mosaic, placed: Floats, vessels: Vessels, rng: Rng) -> None:
    """Where two overlap, the one that lies deeper there wins, which makes their shared wall flat."""
    claim = np.zeros(mosaic.shape, np.float32)
    walls = vessels.wall_um * rng.lognormal(0, 0.12, len(placed))
    lean = rng.normal(0, 0.12)
    numbers = mosaic.add(len(placed), Tissue.VESSEL, walls)
    for number, (x, y, a, b) in zip(numbers, placed.tolist(), strict=True):
        where, dx, dy = mosaic.window(x, y, 1.3 * a, 1.2 * b)
        u, v = (dx + rng.normal(lean, 0.08) * dy * a / b) / a, dy / b
        angle, reach = np.arctan2(v, u), u * u + v * v
        rough = 0.03 + 0.12 * vessels.angularity * min(1, 35 / a)
        for lobes in (3, int(rng.integers(4, 7))):
            reach *= 1 + rough * rng.random() * np.cos(lobes * angle + rng.uniform(0, 7))
        depth = (1 - reach) * (a * b) ** 0.75
        won = depth > claim[where]
        claim[where][won] = depth[won]
        mosaic.ids[where][won] = number
    for number, (x, y, a, b) in zip(numbers, placed.tolist(), strict=True):
        where, dx, dy = mosaic.window(x, y, 1.3 * a, 1.2 * b)
        if dx.size and dy.size:
            fill_lumen(mosaic, where, mosaic.ids[where] == number, dx / a, dy / b, a, vessels, rng)


def fill_lumen(
    mosaic: Mosaic,
    where: tuple[slice, slice],
    lumen: Mask,
    u: Floats,
    v: Floats,
    radius_um: float,
    vessels: Vessels,
    rng: Rng,
) -> None:
    """Put tyloses, gum or debris in a lumen, by chance. `u` and `v` run from -1 to 1 across it."""
    chance = rng.random()
    if chance > vessels.tyloses + vessels.deposits + 0.05:
        return
    blotches = noise(rng, lumen.shape, radius_um * between(rng, 0.3, 1) / mosaic.um_per_px + 1)
    if chance < vessels.tyloses and radius_um > 18:
        darkness, grown = np.zeros(lumen.shape), np.zeros(lumen.shape, bool)
        thickness, crumple = between(rng, 0.8, 2.6) / radius_um, 0.14 * rng.random() ** 2
        for _ in range(rng.integers(1, 3 + int(radius_um // 25))):
            angle, size = rng.uniform(0, 7), rng.uniform(0.35, 1.1)
            rim = np.hypot(u - 0.8 * np.cos(angle), v - 0.8 * np.sin(angle)) - size + crumple * blotches
            shade = rng.uniform(0.3, 0.9) * (np.abs(rim) < thickness) + 0.3 * rng.random() ** 4 * (rim < 0)
            darkness += shade * ~grown
            grown |= rim < thickness
        mosaic.mark("tylosis", grown & lumen, where)
    elif vessels.tyloses <= chance < vessels.tyloses + vessels.deposits:
        shift = rng.normal(0, 0.35, 2)
        hollow = np.hypot(u - shift[0], v - shift[1]) + 0.12 * blotches < rng.uniform(-0.4, 1)
        darkness = ~hollow * between(rng, 0.15, 1) * (1 + 0.15 * blotches)
        mosaic.mark("deposit", ~hollow & lumen, where)
    else:  # A shred of wall, or a perforation plate seen through the lumen.
        side = u * rng.normal() + v * rng.normal() + 0.3 * blotches
        darkness = (side > rng.uniform(0, 1)) * between(rng, 0.02, 0.15)
    mosaic.overlay[where] = np.where(lumen, darkness, mosaic.overlay[where])
