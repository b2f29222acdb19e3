"""Writes simulated specimens as a collection, with their true outlines."""

import math
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from xylokey.annotations import AnnotatedImage, write_coco
from xylokey.errors import InputError
from xylokey.imaging import Section
from xylokey.pipeline import Progress, silent
from xylokey.simulation.described import described_wood, random_wood
from xylokey.simulation.scene import simulate
from xylokey.simulation.wood import Wood, vary
from xylokey.tables import write_table
from xylokey.taxa import Names, Reference, load_reference
from xylokey.taxa.descriptions import described, split_codes

FINEST_UM_PER_PX, NARROWEST_FIELD_UM, WIDEST_FIELD_UM = 0.2, 100, 6000
USUAL_IMAGES: Mapping[Section, int] = {"cross": 2, "tangential": 1}


def simulate_collection(
    wood: str | None = None,
    *,
    out: str | Path,
    specimens: int = 1,
    images: Mapping[Section, int] = USUAL_IMAGES,
    um_per_px: float = 2.0,
    size: tuple[int, int] = (1024, 768),
    seed: int = 0,
    reference: Reference | str | PathLike[str] | None = None,
    progress: Progress = silent,
) -> Path:
    """Write images, `annotations.json` and a collection table into a new folder, and return the table.

    `wood` is a described taxon or IAWA codes. Without it, each specimen is of another wood, drawn at random.
    """
    out, planes = (
        Path(out),
        [(section, number + 1) for section in images for number in range(images[section])],
    )
    fits = min(size) * um_per_px >= NARROWEST_FIELD_UM and max(size) * um_per_px <= WIDEST_FIELD_UM
    if not (math.isfinite(um_per_px) and um_per_px >= FINEST_UM_PER_PX and fits):
        raise InputError(
            f"a simulated field is {NARROWEST_FIELD_UM} to {WIDEST_FIELD_UM} µm across, at "
            f"{FINEST_UM_PER_PX} µm/px or coarser, not {size[0]} x {size[1]} px at {um_per_px:g} µm/px"
        )
    if not planes:
        raise InputError("no images were asked for")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: already exists. Simulate into a new or empty folder")
    species = _species(wood, load_reference(reference), seed) if wood else None

    out.mkdir(parents=True, exist_ok=True)
    seeds = np.random.default_rng(seed)
    rows: list[list[object]] = []
    truths = []
    for specimen in range(1, specimens + 1):
        number = int(seeds.integers(1_000_000))
        name, tree = (
            (species[0], vary(species[1], number)) if species else (f"Wood {number}", random_wood(number))
        )
        for section, count in planes:
            progress("Simulating sections", len(rows), specimens * len(planes))
            scene = simulate(tree, section, size=size, um_per_px=um_per_px, seed=int(seeds.integers(2**32)))
            path = f"simulated-{specimen}-{section}-{count}.png"
            Image.fromarray(scene.image).save(out / path, compress_level=1)
            rows.append([path, name, f"simulated-{seed}-{specimen}", section, um_per_px])
            truths.append(AnnotatedImage(path, *size, scene.truth.outlines))
    write_coco(out / "annotations.json", truths)
    write_table(table := out / "images.csv", ["path", "species", "specimen", "section", "um_per_px"], rows)
    return table


def _species(wood: str, reference: Reference, seed: int) -> tuple[str, Wood]:
    if wood.strip()[:1].isdigit():
        name, description = "Coded wood", described(None, (), split_codes(wood))
    else:
        names = [name for name in Names(reference.taxa.values()).resolve(wood) if name in reference.by_taxon]
        if not names:
            raise InputError(f"{wood!r}: the reference describes no species of that name")
        name, description = names[0], reference.by_taxon[names[0]][0]
    return name, described_wood(description.present, description.variable, seed=seed)
