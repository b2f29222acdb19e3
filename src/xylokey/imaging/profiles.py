"""Saved calibrations, one for each microscope, objective and camera setting."""

import json
import math
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from xylokey.errors import InputError
from xylokey.imaging.pixels import Pixels
from xylokey.imaging.scales import Scale
from xylokey.tables import read_text

_FORMAT_VERSION = 1
_AGREEMENT = 0.05


@dataclass(frozen=True)
class Profile:
    name: str
    um_per_px: float
    saved: str
    """The date, as ISO 8601."""
    width: int | None = None
    height: int | None = None
    """Of the camera's frame. Binning or resizing changes the scale, and shows as another size."""
    note: str = ""

    def __str__(self) -> str:
        frame = f" for frames of {self.width} x {self.height} px" if self.width else ""
        return f"{self.name}: {self.um_per_px:g} µm/px{frame}, {self.saved}. {self.note}".rstrip()

    def scale_for(self, pixels: Pixels, image_name: str) -> Scale:
        if self.width and {self.width, self.height} != {pixels.width, pixels.height}:
            raise InputError(
                f"{image_name}: is {pixels.width} x {pixels.height} px, but the profile {self.name!r} is "
                f"for {self.width} x {self.height}. If it was only cropped, give --um-per-px {self.um_per_px}"
            )
        return Scale(self.um_per_px, "profile", f"{self.name}, saved {self.saved}")


def profiles_file() -> Path:
    """Where profiles are kept. A lab shares them by pointing XYLOKEY_PROFILES at one file."""
    return Path(os.environ.get("XYLOKEY_PROFILES") or Path.home() / ".xylokey" / "profiles.json")


def list_profiles() -> list[Profile]:
    from pydantic import TypeAdapter

    if not (file := profiles_file()).exists():
        return []
    text = read_text(file)
    try:
        document = json.loads(text)
        version = int(document["format_version"])
        profiles = TypeAdapter(list[Profile]).validate_python(
            document["profiles"] if version <= _FORMAT_VERSION else []
        )
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{file}: damaged, or not a file of profiles") from None
    if version > _FORMAT_VERSION:
        raise InputError(f"{file}: saved by a later version of xylokey")
    return profiles


def load_profile(name: str) -> Profile:
    profiles = list_profiles()
    for profile in profiles:
        if _key(profile.name) == _key(name):
            return profile
    known = ", ".join(repr(profile.name) for profile in profiles) or "none"
    raise InputError(f"no profile is named {name!r} (saved: {known}). Make one with `xylokey profile save`")


def save_profile(
    name: str,
    um_per_px: float | None = None,
    *,
    image: str | Path | None = None,
    note: str = "",
    overwrite: bool = False,
) -> Profile:
    """Keep a calibration. An `image` from the camera gives the frame's size and, if it can, the scale."""
    if not _key(name):
        raise InputError("a profile needs a name")
    width = height = None
    if image:
        um_per_px, width, height = _from_image(image, um_per_px)
    if um_per_px is None:
        raise InputError("give --um-per-px, or an --image whose metadata or scale bar states the scale")
    scale = Scale(um_per_px, "profile")
    profile = Profile(name.strip(), scale.um_per_px, date.today().isoformat(), width, height, note)
    saved = list_profiles()
    others = [other for other in saved if _key(other.name) != _key(name)]
    if len(others) < len(saved) and not overwrite:
        raise InputError(f"the profile {name!r} exists. Add --overwrite to replace it")
    _store([*others, profile])
    return profile


def remove_profile(name: str) -> None:
    removed = load_profile(name)
    _store(profile for profile in list_profiles() if profile != removed)


def _from_image(image: str | Path, typed: float | None) -> tuple[float | None, int, int]:
    from xylokey.imaging.micrograph import open_image

    scenes = open_image(image)
    if len(sizes := {(scene.pixels.width, scene.pixels.height) for scene in scenes}) > 1:
        raise InputError(f"{image}: its scenes differ in size. Give a single frame")
    scales = [scale for scene in scenes for scale in scene.scales(typed)]
    for other in scales:
        # A typed figure wins over metadata, which is often the very thing that a profile is to correct.
        overruled = typed is not None and other.source == "metadata"
        if not overruled and not math.isclose(other.um_per_px, scales[0].um_per_px, rel_tol=_AGREEMENT):
            figures = " and ".join(f"{each.um_per_px:.4g} ({each.source})" for each in (scales[0], other))
            raise InputError(f"{image}: the scales {figures} disagree. Give the right one with --um-per-px")
    return scales[0].um_per_px if scales else None, *sizes.pop()


def _key(name: str) -> list[str]:
    return name.casefold().split()


def _store(profiles: Iterable[Profile]) -> None:
    file = profiles_file()
    document = {"format_version": _FORMAT_VERSION, "profiles": [asdict(profile) for profile in profiles]}
    draft = file.with_name(f"{file.name}.{os.getpid()}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps(document, indent=2, ensure_ascii=False), encoding="utf-8")
        draft.replace(file)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
