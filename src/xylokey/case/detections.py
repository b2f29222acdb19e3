"""The machine's outlines to and from bytes, exactly: NumPy arrays in a zip, with shapes as WKB. No pickle."""

import io
import json
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import shapely

from xylokey.case.record import FORMAT_VERSION
from xylokey.segmentation import Cells, Directions, Outline, Structures

_PLAIN_FIELDS = ("width", "height", "section", "rough_um_per_px", "declined")
_CELL_FIELDS = ("ray_cells", "parenchyma_cells")


@dataclass(frozen=True)
class Detection:
    """One image's structures before any correction, and the fingerprint of what found them."""

    structures: Structures
    detector: str
    image: str
    """The SHA-256 of its file and its scene, as corrections name it."""

    def to_bytes(self) -> bytes:
        found = self.structures
        shapes = shapely.to_wkb([outline.shape for outline in found.outlines])
        header = {name: getattr(found, name) for name in _PLAIN_FIELDS} | {
            "format_version": FORMAT_VERSION,
            "detector": self.detector,
            "image": self.image,
            "surveyed": sorted(found.surveyed),
            "direction_spacing_px": found.ray_directions.spacing_px,
            "outlines": [(outline.layer, outline.score, outline.label) for outline in found.outlines],
        }
        arrays = {
            "header": np.frombuffer(json.dumps(header, default=float).encode(), np.uint8),
            "shapes": np.frombuffer(b"".join(shapes), np.uint8),
            "shape_offsets": np.cumsum([0, *map(len, shapes)]),
            "direction_angles": found.ray_directions.angles,
        }
        for name in _CELL_FIELDS:
            arrays[f"{name}_centres"] = getattr(found, name).centres
            arrays[f"{name}_covariances"] = getattr(found, name).covariances
        packed = io.BytesIO()
        np.savez_compressed(packed, allow_pickle=False, **arrays)
        return packed.getvalue()

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            wkb = arrays["shapes"].tobytes()
            shapes = shapely.from_wkb([wkb[start:end] for start, end in pairwise(arrays["shape_offsets"])])
            cells: dict[str, Any] = {
                name: Cells(arrays[f"{name}_centres"], arrays[f"{name}_covariances"]) for name in _CELL_FIELDS
            }
            structures = Structures(
                ray_directions=Directions(arrays["direction_angles"], header["direction_spacing_px"]),
                outlines=tuple(
                    Outline(layer, shape, score, label)
                    for shape, (layer, score, label) in zip(shapes, header["outlines"], strict=True)
                ),
                surveyed=frozenset(header["surveyed"]),
                **{name: header[name] for name in _PLAIN_FIELDS},
                **cells,
            )
        return cls(structures, header["detector"], header["image"])
