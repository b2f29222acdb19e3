"""The 221 features of the IAWA hardwood list: their names, their sets of classes and where to see them."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

CLASS_SETS = tuple(
    tuple(range(first, last + 1))
    for first, last in [
        (1, 2), (3, 5), (15, 18), (24, 27), (40, 43), (46, 50), (52, 54), (68, 70), (71, 73), (96, 99),
        (114, 116), (193, 195),
    ]
)  # fmt: skip
"""Ordered classes of one quantity. A specimen has one of each set, and a taxon may span several."""

GEOGRAPHY = tuple(range(164, 189))


@dataclass(frozen=True)
class Code:
    number: int
    name: str
    """Complete in itself, such as "Vessel diameter 100–200 µm"."""
    group: str
    plane: str | None
    """Where it is best seen: "cross", "tangential", "radial" or "maceration". None if not anatomical."""
    numeric: bool
    """A recorded figure, which no description codes as present or absent."""

    @property
    def label(self) -> str:
        return f"{self.number} {self.name}"


@cache
def read_data(name: str) -> dict[str, Any]:
    """One of the tables that the package carries."""
    return tomllib.loads((files("xylokey.taxa") / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def _read_codes() -> dict[int, Code]:
    data = read_data("codes")
    codes = [
        Code(int(number), name, group["name"], group.get("plane"), int(number) in data["numeric"])
        for group in data["group"]
        for number, name in group["codes"].items()
    ]
    return {code.number: code for code in codes}


CODES = _read_codes()
