"""Draws tangential and radial sections, in which fibres and vessels run up the image."""

import cv2
import numpy as np

from xylokey.simulation.chance import Floats, Rng, between, noise, wave
from xylokey.simulation.mosaic import Drawing, Mosaic, Tissue, contents_of, grow, sow
from xylokey.simulation.rays import crossed_rays
from xylokey.simulation.vessels import fill_lumen
from xylokey.simulation.wood import Rays, Wood

TRIES = 30
TIER_LINE_UM = 16
"""Half the width of the strip that marks where storied elements end."""


def draw_tangential(wood: Wood, mosaic: Mosaic, rng: Rng) -> Drawing:
    rays, pitch = wood.rays, mosaic.um_per_px
    tiers = _Tiers(wood, mosaic, rng)
    vessels = _vessel_spans(wood, mosaic, rng)
    spindles = _place_rays(wood, mosaic, vessels, tiers, rng)
    # Everything is laid out on straight grain, and then shifted sideways by this.
    sway = between(rng, 1.5, 16) * noise(rng, mosaic.shape, between(rng, 200, 700) / pitch, 300 / pitch)

    pushed = sway.copy()
    bodies = []
    for x, y, half_width, half_height, cells in spindles.tolist():
        reach = 1.4 * half_width + 10
        where, dx, dy = mosaic.window(x, y, half_width + 3.5 * reach + 30, half_height)
        profile = _RayProfile(rays, half_width, half_height, cells, rng)
        dx, half = dx - sway[where] - profile.lean * dy, profile(dy)
        beyond = np.abs(dx) - half
        pushed[where] += np.sign(dx) * half * np.clip(1 - beyond / (3 * reach), 0, 1) ** 2
        bodies.append((where, beyond < 0, profile.cell_centres(rng) + np.array([x, y])))
    _paint_fibres(wood, mosaic, pushed, tiers, rng)
    _paint_vessels(wood, mosaic, vessels, sway, tiers, rng)

    veil = 0.5 * rng.random() ** 2  # End walls that lie in the section.
    grains = (noise(rng, mosaic.shape, between(rng, 2, 6) / pitch) > rng.uniform(0.5, 3)) * between(
        rng, 0.05, 0.6
    )
    for where, body, centres in bodies:
        if not body.any():
            continue
        # Upright cells are round ones, grown on a squashed grid.
        rows, columns = body.shape
        seeds = np.zeros((int(rows / rays.uprightness) + 1, columns), np.int32)
        at = centres / pitch
        at[:, 0] += sway[tuple(np.clip(at[:, ::-1], 0, np.array(mosaic.shape) - 1).astype(int).T)] / pitch
        at = (at - (where[1].start, where[0].start)) / (1, rows / len(seeds))
        at[:, 1] = np.where(
            np.abs(at[:, 1] - len(seeds) / 2) < len(seeds) / 2 + 2, at[:, 1].clip(0, len(seeds) - 1), -1
        )
        contents = contents_of(rng, len(at), rays.filled) + veil * rng.random(len(at)) ** 2
        sow(seeds, at, mosaic.add(len(at), Tissue.RAY, rays.wall_um, contents))
        if seeds.any():
            grown = cv2.resize(grow(seeds), (columns, rows), interpolation=cv2.INTER_NEAREST)
            mosaic.ids[where][body] = grown[body]
            mosaic.overlay[where][body] = grains[where][body]
    if wood.storied_axial:
        mosaic.mark("tier_line", np.abs((tiers.level + 0.5) % 1 - 0.5) * tiers.height_um < TIER_LINE_UM)
    return mosaic.finish(Tissue.RAY, {Tissue.RAY: 1 - 0.75 * rng.random() ** 1.7})


def draw_radial(wood: Wood, mosaic: Mosaic, rng: Rng) -> Drawing:
    """Rays are walls of bricks across the grain, which dip in and out of the section."""
    rays, pitch, (width, height) = wood.rays, mosaic.um_per_px, mosaic.size_um
    tiers = _Tiers(wood, mosaic, rng)
    sway = between(rng, 1, 6) * noise(rng, mosaic.shape, 500 / pitch)
    _paint_fibres(wood, mosaic, sway, tiers, rng)
    _paint_vessels(wood, mosaic, _vessel_spans(wood, mosaic, rng), sway, tiers, rng)
    run, covered, share = between(rng, 60, 2000), 0.0, rng.uniform(0.1, 0.5)
    share *= rays.uprightness if rays.height_um > 1000 else 1
    see_through = rng.random() ** 2 * 0.6
    while covered < share * width * height:
        half_x, half_y = run * rng.lognormal(-0.7, 0.4), rays.height_um * rng.lognormal(-0.7, 0.35)
        where, dx, dy = mosaic.window(rng.uniform(0, width), rng.uniform(0, height), half_x, half_y)
        covered += dx.size * dy.size * pitch**2
        course = rays.cell_um * rays.uprightness
        row = (
            (dy + half_y + 20 + 0.2 * course * wave(rng, dy, 3 * course) + rng.normal(0, 0.01) * dx) / course
        ).clip(0)
        row = row.astype(int)
        lengths = between(rng, 50, 140) / rays.uprightness**1.3 * rng.lognormal(0, 0.2, row.max() + 1)
        brick = (
            (dx + half_x + 30 + 5 * wave(rng, dx, 90)) / lengths[row] + rng.random(len(lengths))[row]
        ).astype(int)
        cell = brick * len(lengths) + row
        contents = contents_of(rng, cell.max() + 1, rays.filled) + 0.4 * rng.random() ** 2
        body = np.abs(dx) < half_x * (1 - 0.3 * (dy / half_y) ** 2 + 0.05 * wave(rng, dy, 60))
        behind = mosaic.ids[where] != np.roll(mosaic.ids[where], 2, axis=1)
        mosaic.overlay[where][body] = see_through * behind[body]
        mosaic.ids[where][body] = mosaic.add(len(contents), Tissue.RAY, rays.wall_um, contents)[cell[body]]
    return mosaic.finish(Tissue.RAY, {})


class _Tiers:
    """The storeys that elements would keep to, if the wood is storied."""

    def __init__(self, wood: Wood, mosaic: Mosaic, rng: Rng) -> None:
        self.height_um = wood.vessels.element_um
        x, y = (np.arange(count, dtype=np.float32) * mosaic.um_per_px for count in mosaic.shape[::-1])
        wander = 0.3 if wood.rays.storied == "irregular" else 0.035
        self.offset = self.height_um * (rng.random() + wander * wave(rng, x, 900)) + rng.normal(0, 0.03) * x
        self.level = (y[:, None] - self.offset.astype(np.float32)) / self.height_um


class _RayProfile:
    """The half width of a ray at each height: a spindle, with uniseriate tails."""

    def __init__(self, rays: Rays, half_width: float, half_height: float, cells: float, rng: Rng) -> None:
        self.rays, self.half_width, self.half_height, self.cells = rays, half_width, half_height, cells
        self.single = half_width / cells
        self.upright = cells == 1 and rng.random() < rays.margin_cells / 3
        tails = np.minimum(rng.poisson(rays.margin_cells, 2) * 2 * rays.cell_um, 0.5 * half_height)
        self.middle, self.body = (tails[0] - tails[1]) / 2, half_height - tails.mean()
        self.bluntness = rng.uniform(1.4, 2.3) + half_height / half_width / 20
        self.waves = rng.uniform(0, 7), between(rng, 100, 500), 0.16 * rng.random() ** 2
        self.lean = rng.normal(0, min(0.03, 8 / half_height))

    def __call__(self, dy: Floats) -> Floats:
        spindle = self.half_width * (1 - np.abs((dy - self.middle) / self.body).clip(0, 1) ** self.bluntness)
        phase, length, depth = self.waves
        spindle *= 1 - depth * (1 + np.sin(phase + 2 * np.pi * dy / length))
        tip = np.clip((self.half_height - np.abs(dy)) / (2.2 * self.single), 0, 1) ** 0.7
        return np.asarray(np.maximum(spindle, self.single * tip), np.float32)

    def cell_centres(self, rng: Rng) -> Floats:
        rays, rows, y, odd = self.rays, [], -self.half_height, False
        while y < self.half_height:
            half = float(self(np.array(y + self.single)))
            count = max(1, round(half / self.single))
            tall = (
                count == 1
                and rays.margin_cells
                and (self.upright or abs(y - self.middle) > self.body - self.single)
            )
            step = 2 * self.single * max(rays.uprightness * 0.95, 1.9 * bool(tall)) * rng.lognormal(0, 0.15)
            x = (np.arange(count) + 0.5 + (count > 2) * (0.2 if odd else -0.2)) / count * 2 * half - half
            stagger = (count > 1) * step * (np.arange(count) % 2 - 0.5) * (0.5 if count < 4 else 0.2)
            rows.append(np.stack([x + self.lean * y, y + step / 2 + stagger], axis=1))
            y, odd = y + step, not odd
        centres = np.concatenate(rows)
        if self.cells > 5 and rng.random() < 0.08:  # A radial canal.
            far = np.hypot(*(centres - (0, self.middle)).T) > 0.55 * self.half_width
            centres = np.vstack([centres[far], (0, self.middle)])
        if self.cells > 2:  # A cell that is left out makes its neighbours larger.
            centres = centres[rng.random(len(centres)) > 0.25 * rng.random()]
        jitter = self.single * rng.uniform(0.12, 0.4) * np.array([0.8 * (self.cells > 1), rays.uprightness])
        return np.asarray(centres + rng.normal(size=centres.shape) * jitter)


def _vessel_spans(wood: Wood, mosaic: Mosaic, rng: Rng) -> Floats:
    """Rows of x, y, half width and half height: the stretch of each vessel that lies in the section."""
    vessels, (width, height) = wood.vessels, mosaic.size_um
    diameter = vessels.narrow_um if rng.random() < 0.8 * vessels.narrow_share else vessels.diameter_um
    share = min(0.3, vessels.per_mm2 * (diameter / 1000) ** 2) * rng.uniform(0.6, 1.1)
    length = between(rng, 700, 4000) + 4 * diameter
    count = rng.poisson(share * width * (height + length) / (diameter * length))
    x, y = rng.uniform(0, width, count), rng.uniform(-length / 2, height + length / 2, count)
    return np.stack(
        [x, y, diameter / 2 * rng.uniform(0.6, 1.2, count), length * rng.uniform(0.3, 0.7, count)], axis=1
    )


def _place_rays(wood: Wood, mosaic: Mosaic, vessels: Floats, tiers: _Tiers, rng: Rng) -> Floats:
    """Rows of x, y, half width, half height and width in cells."""
    rays, (width, height) = wood.rays, mosaic.size_um
    lines = 8  # Each of these lines stands for a strip of the section.
    cells, heights = crossed_rays(rays, lines * width, rng)
    copies = ((height + heights) / heights / lines + rng.random(len(cells))).astype(int)
    cells, heights = np.repeat(cells, copies), np.repeat(heights, copies)
    placed = np.column_stack([vessels, np.zeros(len(vessels))])
    bundle = rng.uniform(0, width)
    for count, tall in sorted(zip(cells.tolist(), heights.tolist(), strict=True), reverse=True):
        x, y = rng.uniform(0, width, TRIES), rng.uniform(-tall / 2, height + tall / 2, TRIES)
        if rays.aggregate and rng.random() < 0.2:
            x = (
                bundle + 1100 * rng.integers(0, int(width // 1100) + 1) + rng.uniform(-110, 110, TRIES)
            ) % width
        if rays.storied != "none" and (rays.storied != "low" or count < 0.7 * rays.width_cells):
            tall = min(tall, 0.85 * tiers.height_um)
            offset = tiers.offset[(x / mosaic.um_per_px).astype(int).clip(0, len(tiers.offset) - 1)]
            y = (np.floor((y - offset) / tiers.height_um) + rng.normal(0.5, 0.03)) * tiers.height_um + offset
        half = count * rays.cell_um * rng.lognormal(0, 0.1) / 2
        if (
            len(vessels) and count < 4 and rng.random() < 0.12
        ):  # Rays that a vessel has pushed aside line its walls.
            beside = vessels[rng.integers(len(vessels))]
            x = beside[0] + rng.choice([-1, 1], TRIES) * (beside[2] + half + 1)
        overlap = 1 - ((y[:, None] - placed[:, 1]) / (tall / 2 + placed[:, 3] + 12)) ** 2
        gap = (rays.cell_um / 2 + 0.6 * wood.fibres.width_um) * (placed[:, 4] > 0)
        needed = (half + placed[:, 2]) * np.sqrt(overlap.clip(0)) + gap
        clear = ((overlap < 0) | (np.abs(x[:, None] - placed[:, 0]) > needed)).all(axis=1)
        if clear.any():
            placed = np.vstack([placed, (x[clear][0], y[clear][0], half, tall / 2, count)])
    return placed[len(vessels) :]


def _paint_fibres(wood: Wood, mosaic: Mosaic, pushed: Floats, tiers: _Tiers, rng: Rng) -> None:
    """Files of fibres and of parenchyma strands, which taper, and flow round whatever has `pushed` them."""
    fibres, parenchyma, pitch, (height, width) = wood.fibres, wood.parenchyma, mosaic.um_per_px, mosaic.shape
    count = int(1.3 * mosaic.size_um[0] / fibres.width_um) + 8
    abundance = (
        0.12 * parenchyma.sheath_cells + 0.06 * parenchyma.band_cells + parenchyma.diffuse_per_mm2 / 2500
    )
    runs = wave(rng, np.arange(count, dtype=float), 18) + 0.6 * rng.normal(size=count)
    living = runs > np.quantile(runs, 1 - min(0.85, (abundance + 0.02) * rng.uniform(0, 2)))
    widths = np.where(living, parenchyma.cell_um, fibres.width_um) * rng.lognormal(0, 0.18, count)
    wobble = (0.08 + 0.4 * fibres.disorder**2) * (0.4 if wood.storied_axial else 1) * fibres.width_um
    walls_x = (
        np.cumsum(widths) + wobble * noise(rng, (height, count + 2), between(rng, 170, 550) / pitch, 1)[:, 2:]
    )
    marks = np.zeros((height, width + 1), np.float32)
    columns = np.clip(np.maximum.accumulate(walls_x, axis=1) / pitch, 0, width).astype(int)
    np.add.at(marks, (np.arange(height)[:, None], columns), 1)
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    x -= pushed / pitch
    files = cv2.remap(
        np.cumsum(marks[:, :-1], axis=1), x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT
    )
    file = np.minimum(files, count - 1).astype(np.intp)

    off_centre = x * pitch - (np.cumsum(widths) - widths / 2).astype(np.float32)[file]
    if wood.storied_axial:
        parts = np.where(living, rng.choice([1, 2, 2, 4], count), 1).astype(np.float32)
        gable = np.abs(off_centre) * 1.5 * np.cos(2 * np.pi * tiers.level) ** 9
        level = tiers.level + (gable + rng.normal(0, 7, count).astype(np.float32)[file]) / tiers.height_um
        along = (level + 8) * parts[file]
    else:
        strand = between(rng, 55, 150) * rng.lognormal(0, 0.2, count)
        divided = living | (fibres.septate & (rng.random(count) < 0.7))
        lengths = np.where(divided, strand * np.where(living, 1, 2.5), between(rng, 300, 1500)).astype(
            np.float32
        )
        slant = np.where(divided, rng.normal(0, 0.15, count), rng.normal(0, 6, count)).astype(np.float32)
        along = (y * pitch + slant[file] * off_centre) / lengths[file] + rng.uniform(3, 4, count).astype(
            np.float32
        )[file]
    cell = np.maximum(along, 0).astype(np.intp) * count + file

    total = int(cell.max()) + 1
    living = np.resize(living, total)
    walls = np.where(
        living, parenchyma.wall_um, fibres.wall_share * fibres.width_um / 2 * rng.uniform(0.6, 1)
    )
    contents = np.where(living, contents_of(rng, total, parenchyma.filled) * 0.7, 0)
    contents += (rng.random(total) < 0.25 * rng.random() ** 3) * rng.uniform(0.1, 0.7, total)
    tissue = np.where(living, Tissue.PARENCHYMA, Tissue.FIBRE)
    mosaic.ids = mosaic.add(total, tissue, np.maximum(walls * rng.lognormal(0, 0.2, total), 0.7), contents)[
        cell
    ]
    # The front or back wall of a fibre lies in the section for part of its length, and so do those behind it.
    grazed = noise(rng, (height, count + 2), between(rng, 100, 500) / pitch, 1) + rng.uniform(-0.7, 1)
    haze = np.take_along_axis(np.clip(grazed, 0, 1.5), file, axis=1) * between(rng, 0.04, 0.45)
    behind = cv2.remap(noise(rng, mosaic.shape, 150 / pitch, 5 / pitch), x, y, cv2.INTER_LINEAR)
    if rng.random() < 0.35:  # Pits.
        haze += (
            (noise(rng, mosaic.shape, 4 / pitch) > 1.1) * (haze > np.median(haze)) * between(rng, 0.1, 0.6)
        )
    mosaic.overlay = (haze + between(rng, 0.01, 0.15) * np.clip(behind, 0, 2)).astype(np.float32)


def _paint_vessels(wood: Wood, mosaic: Mosaic, spans: Floats, sway: Floats, tiers: _Tiers, rng: Rng) -> None:
    vessels = wood.vessels
    for x, y, half_width, half_height in spans.tolist():
        where, dx, dy = mosaic.window(x, y, 1.3 * half_width + 50, half_height)
        if not dx.size or not dy.size:
            continue
        dx = dx - sway[where] - 0.08 * half_width * wave(rng, dy, 600)
        level = tiers.level[where] + (0 if wood.storied_axial else rng.random())
        level = level + dx * rng.normal(0, min(1.5, 30 / half_width)) / tiers.height_um
        waist = 1 - 0.12 * np.abs(2 * (level % 1) - 1) ** 6
        lumen = np.abs(dx) < half_width * waist * np.sqrt(np.clip(1 - (dy / half_height) ** 4, 0, 1))
        element = (level - np.floor(level.min())).astype(int)
        mosaic.ids[where][lumen] = mosaic.add(element.max() + 1, Tissue.VESSEL, vessels.wall_um)[
            element[lumen]
        ]
        pitted = np.clip(wave(rng, dy, 700) + rng.normal(-0.4, 0.7), 0, 1) * between(rng, 0.05, 0.3)
        pits = 1 + 0.5 * noise(rng, lumen.shape, 4 / mosaic.um_per_px)
        mosaic.overlay[where][lumen] = (pitted * pits)[lumen]
        u, v = dx / half_width, (dy / half_width + 1.2 * wave(rng, dy, 7 * half_width)) % 2.6 - 1.3
        fill_lumen(mosaic, where, lumen, u, v, half_width, vessels, rng)
