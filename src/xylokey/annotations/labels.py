"""Maps the labels that people type to layers and parenchyma patterns."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import cast, get_args

from xylokey.annotations.records import Sheet
from xylokey.errors import InputError
from xylokey.segmentation.structures import Layer, Outline
from xylokey.tables import column_key

SKIP, REGION = "skip", "region"
"""Meanings that are no layer: pass the shape over, and leave out everything outside it."""
LINE_LAYERS = ("ring_boundary", "tier_line")

_PATTERNS = {
    "diffuse": "",
    "diffuse-in-aggregates": "",
    "scanty": "scanty paratracheal",
    "unilateral": "unilateral paratracheal",
    "vasicentric": "",
    "aliform": "",
    "lozenge-aliform": "lozenge",
    "wing": "winged",
    "winged-aliform": "",
    "confluent": "aliform confluent",
    "banded": "band",
    "marginal": "",
}
_LAYERS = {
    "vessel": "pore, vessel lumen, vessel element",
    "ray": "wood ray, xylem ray, ray parenchyma, uniseriate ray, multiseriate ray",
    "parenchyma": "axial parenchyma",
    "excluded": "exclude, ignore, background, tear, crack, fold, bubble, bark, artefact, artifact, scale bar",
    "tylosis": "tyloses",
    "deposit": "gum",
    "ring_boundary": "growth ring boundary",
    "tier_line": "",
    REGION: "",
    SKIP: "",
}
_MEANINGS = {
    column_key(spelling): meaning
    for meaning, synonyms in (_LAYERS | _PATTERNS).items()
    for name in filter(None, [meaning, *synonyms.split(", ")])
    for spelling in [name, f"{name}s", *[f"{name} parenchyma", f"parenchyma {name}"] * (meaning in _PATTERNS)]
}


def parse_labels(pairs: Iterable[str]) -> dict[str, str]:
    """A mapping from options such as `Gefäß=vessel`."""
    labels = {}
    for pair in pairs:
        label, equals, meaning = pair.rpartition("=")
        if not equals:
            raise InputError(f"--label {pair!r}: write the label, = and its meaning, such as V=vessel")
        labels[label] = _checked(meaning)
    return labels


def meanings(sheets: Sequence[Sheet], labels: Mapping[str, str]) -> dict[str, str]:
    """What each label in the sheets means. Those of areas must be known, or given in `labels`."""
    given = {_key(label): _checked(meaning) for label, meaning in labels.items()}
    files = {mark.label: sheet.file for sheet in sheets for mark in sheet.marks}
    with_area = {mark.label for sheet in sheets for mark in sheet.marks if mark.shape.area > 0}
    found = {label: given.get(_key(label)) or _meaning(label) for label in files}
    if unknown := sorted(label for label in with_area if not found[label]):
        more = f" and {len(unknown) - 20} more" if len(unknown) > 20 else ""
        raise InputError(
            f"{files[unknown[0]]}: unknown labels {', '.join(map(repr, unknown[:20]))}{more}. "
            f'Map each, as in --label "{" ".join(unknown[0].split())}=vessel", '
            f"to one of: {', '.join(_LAYERS | _PATTERNS)}"
        )
    for label, meaning in found.items():
        if meaning not in (None, SKIP, *LINE_LAYERS) and label not in with_area:
            raise InputError(
                f"{files[label]}: {label!r} is marked only by points or lines, which cannot be measured. "
                f'Outline them, or add --label "{" ".join(label.split())}=skip"'
            )
    return {label: meaning or SKIP for label, meaning in found.items()}


def layer_and_pattern(meaning: str) -> tuple[Layer, str | None]:
    return ("parenchyma", meaning) if meaning in _PATTERNS else (cast(Layer, meaning), None)


def label_of(outline: Outline) -> str:
    """The label under which an outline is written, and read back."""
    pattern = _meaning(outline.label or "")
    return pattern if outline.layer == "parenchyma" and pattern in _PATTERNS else outline.layer


def labels_in_order() -> list[str]:
    return [*get_args(Layer), *_PATTERNS]


def _key(label: str) -> str:
    return unicodedata.normalize("NFC", label.strip().casefold())


def _meaning(label: str) -> str | None:
    # People number their objects, as in vessel_12.
    return _MEANINGS.get(re.sub(r"_?\d+$", "", column_key(label)))


def _checked(meaning: str) -> str:
    if not (known := _meaning(meaning)):
        raise InputError(f"a label cannot mean {meaning!r}: choose from {', '.join(_LAYERS | _PATTERNS)}")
    return known
