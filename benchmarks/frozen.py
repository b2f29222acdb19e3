"""The simulated test scenes. They are stored, so that a change to the simulator cannot move the test.

Run as a script, it draws them again into the folder given: their woods' seeds are below those of training.
"""

import json
import lzma
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

from xylokey.segmentation import Directions, Outline, Structures
from xylokey.segmentation.maps import LAYERS
from xylokey.simulation import Scene, random_wood, simulate

FOLDER = Path(__file__).resolve().parent / "scenes"
SIDE_PX = 640
SEEDS = {"cross": range(500, 530), "tangential": range(530, 550)}
KEPT = ("vessel", "ray", "parenchyma", "excluded")


@dataclass(frozen=True)
class Frozen:
    file: Path
    um_per_px: float
    truth: Structures


def draw(seed: int, section: str) -> Scene:
    """A scene of the test's kind. Other seeds give scenes to train a peer on, or to tune on."""
    rng = np.random.default_rng([seed, 9])
    um_per_px = round(1.0 * 3 ** rng.random(), 2)
    angle = 90 * rng.integers(2) + rng.normal(0, 4) if rng.random() < 0.8 else rng.uniform(0, 180)
    return simulate(
        random_wood(seed), section, size=(SIDE_PX,) * 2, um_per_px=um_per_px, seed=seed, angle_deg=angle
    )


def freeze(folder: Path) -> None:
    folder.mkdir()
    records = []
    for section, seeds in SEEDS.items():
        for seed in seeds:
            scene, name = draw(seed, section), f"{section}-{seed}.jpg"
            Image.fromarray(scene.image).save(folder / name, quality=80, optimize=True)
            kept = [outline for outline in scene.truth.outlines if outline.layer in KEPT]
            shapes = shapely.set_precision(shapely.simplify([outline.shape for outline in kept], 0.3), 0.1)
            outlines = [[o.layer, shapely.to_wkt(shape, 1)] for o, shape in zip(kept, shapes, strict=True)]
            records.append(
                {"file": name, "section": section, "um_per_px": scene.um_per_px, "outlines": outlines}
            )
    (folder / "truth.json.xz").write_bytes(lzma.compress(json.dumps(records).encode()))


def scenes(folder: Path = FOLDER) -> list[Frozen]:
    """Rays are scored in tangential sections only, as in the paper."""
    frozen = []
    for record in json.loads(lzma.decompress((folder / "truth.json.xz").read_bytes())):
        section = record["section"]
        outlines = tuple(Outline(layer, shapely.from_wkt(text)) for layer, text in record["outlines"])
        surveyed = frozenset(LAYERS[section]) - ({"ray"} if section == "cross" else set())
        upright = Directions(np.zeros((1, 1)), SIDE_PX)
        truth = Structures(SIDE_PX, SIDE_PX, section, upright, outlines, surveyed=surveyed)
        frozen.append(Frozen(folder / record["file"], record["um_per_px"], truth))
    return frozen


if __name__ == "__main__":
    freeze(Path(sys.argv[1]))
