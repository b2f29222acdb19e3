"""Sections built from plain shapes, whose right measurements are known exactly."""

import numpy as np
import pytest
import shapely
from shapely import affinity

from xylokey.anatomy import code_features, measure, pool
from xylokey.segmentation import Cells, Directions, Outline, Structures


class Drawing:
    """A section in µm, with its rays upright. It can be photographed at any scale and angle."""

    def __init__(self, section="cross", width=2000, height=2000):
        self.section, self.size = section, np.array([width, height])
        self.outlines, self.cells = [], []

    def add(self, layer, shape, label=None):
        self.outlines.append(Outline(layer, shape, label=label))
        return self

    def box(self, layer, x, y, width, height):
        return self.add(layer, shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2))

    def ellipse(self, layer, x, y, width, height=None):
        circle = shapely.Point(x, y).buffer(0.5)
        return self.add(layer, affinity.scale(circle, width, height or width))

    def vessels(self, centres, width, height=None):
        for x, y in centres:
            self.ellipse("vessel", x, y, width, height)
        return self

    def grid(self, across, along=None):
        """Evenly spaced points, half a step in from the edges."""
        steps = zip((across, along or across), self.size, strict=True)
        xs, ys = (np.arange(step / 2, side, step) for step, side in steps)
        return [(x, y) for x in xs for y in ys]

    def scatter(self, count, apart, seed=0, where=lambda x, y: True):
        """Random points, no two closer than `apart`."""
        points = np.empty((0, 2))
        for point in np.random.default_rng(seed).random((100 * count, 2)) * self.size:
            if where(*point) and (np.hypot(*(points - point).T) > apart).all():
                points = np.vstack([points, point])
                if len(points) == count:
                    break
        return points

    def rays(self, per_mm, width=16):
        """Rays through a cross section."""
        for x in np.arange(500 / per_mm, self.size[0], 1000 / per_mm):
            self.box("ray", x, self.size[1] / 2, width, self.size[1])
        return self

    def ray(self, x, y, abreast, high=12, cell=16):
        """A ray in tangential section, paved with square cells."""
        for column in np.arange(abreast) - (abreast - 1) / 2:
            self.cells += [
                (x + column * cell, y + (row - (high - 1) / 2) * cell, cell) for row in range(high)
            ]
        return self.box("ray", x, y, abreast * cell, high * cell)

    def structures(self, um_per_px=2.0, angle_deg=0, **options):
        """The frame grows to hold the turned section, and its empty corners are excluded."""
        angle = np.radians(angle_deg)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]).round(12)
        size = np.ceil(self.size @ np.abs(turn) / um_per_px).astype(int)

        def placed(points):
            return (points - self.size / 2) @ turn / um_per_px + size / 2

        outlines = [
            Outline(o.layer, shapely.transform(o.shape, placed), label=o.label) for o in self.outlines
        ]
        corners = shapely.box(0, 0, *size) - shapely.transform(shapely.box(0, 0, *self.size), placed)
        if corners.area:
            outlines.append(Outline("excluded", corners))
        cells = np.reshape(self.cells, (-1, 3))
        moments = np.eye(2) * (cells[:, 2, None, None] / um_per_px) ** 2 / 12
        directions = Directions(np.full((1, 1), (angle + np.pi / 2) % np.pi), size.max())
        options = {"ray_cells": Cells(placed(cells[:, :2]), moments), "rough_um_per_px": um_per_px} | options
        return Structures(*size.tolist(), self.section, directions, tuple(outlines), **options)

    def measure(self, um_per_px=2.0, angle_deg=0, calibrated=True, **options):
        return measure(self.structures(um_per_px, angle_deg, **options), um_per_px if calibrated else None)

    def features(self, *args, **options):
        return code_features(pool([self.measure(*args, **options)]))

    def present(self, codes, *args, **options):
        """Those of `codes` that are present. Each of the others must be absent."""
        states = {code: f.state for code, f in self.features(*args, **options).items() if code in codes}
        assert set(states.values()) <= {"present", "absent"}, states
        return {code for code, state in states.items() if state == "present"}


@pytest.fixture(scope="session")
def draw():
    return Drawing
