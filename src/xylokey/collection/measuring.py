"""Outlines and measures every specimen of a collection."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TypedDict, get_args

from xylokey import imaging
from xylokey.api.opening import AnyPath
from xylokey.collection.cache import default_cache, remembered
from xylokey.collection.labels import standard_names
from xylokey.collection.pictures import pictures
from xylokey.collection.specimen import Measured, measured
from xylokey.errors import InputError
from xylokey.identification import Reading, Specimen
from xylokey.pipeline import Progress, examine_specimen, load_detector, observation, silent


class MeasureOptions(TypedDict, total=False):
    """How a collection is measured. The options are named as on the command line."""

    um_per_px: float | None
    section: imaging.Section | None
    profile: str | None
    trust_scale: bool
    segmenter: AnyPath | None
    cache: AnyPath | None


@dataclass(frozen=True, eq=False)
class Collection:
    name: str
    members: tuple[Measured, ...]
    detector: str | None
    notes: tuple[str, ...] = ()
    """What was renamed or left out."""
    simulated: bool = False

    @property
    def specimens(self) -> tuple[Specimen, ...]:
        return tuple(member.specimen for member in self.members)


def measure_collection(
    path: AnyPath,
    *,
    um_per_px: float | None = None,
    section: imaging.Section | None = None,
    profile: str | None = None,
    trust_scale: bool = False,
    segmenter: AnyPath | None = None,
    cache: AnyPath | None = None,
    progress: Progress = silent,
) -> Collection:
    """Measure a table of images or a folder tree. Unchanged specimens come from `cache`."""
    if section not in (None, *get_args(imaging.Section)):
        raise InputError(f"{section!r} is no plane: give cross, tangential or radial")
    scale = None if um_per_px is None else imaging.Scale(um_per_px, "typed").um_per_px
    microscope = imaging.load_profile(profile) if profile else None
    shelf = Path(cache) if cache else default_cache()
    listed = imaging.read_collection(Path(path))
    names = standard_names(each.species or "" for each in listed)
    notes = [f"{text} is learned as {name}" for text, name in names.items() if text != name]
    listed = _merged(listed, names)
    hashes = _hashes(listed, progress)
    detector = load_detector(Path(segmenter) if segmenter else None)

    def measure(each: imaging.Specimen) -> Measured:
        images = examine_specimen(
            each.images,
            detector,
            um_per_px=scale,
            section=section,
            profile=microscope,
            trust_scale=trust_scale,
            cache=shelf,
        )
        unused = tuple(f"{image.micrograph.name}: {image.reason}" for image in images if not image.used)
        if len(unused) == len(images):
            return Measured(Specimen(each.species or "", each.name, Reading()), (), b"", unused=unused)
        found, chosen = (
            measured(each.species or "", each.name, observation(images)),
            pictures(images, each.name),
        )
        specimen = replace(found.specimen, pictures=tuple(chosen))
        return replace(
            found, specimen=specimen, jpegs={p.path: jpeg for p, jpeg in chosen.items()}, unused=unused
        )

    # Whether scale bars can be read changes the scales as much as an option does.
    settings = scale, section, microscope, trust_scale, detector.fingerprint, bool(find_spec("rapidocr"))
    members = []
    for done, each in enumerate(listed):
        progress("Measuring specimens", done, len(listed))
        files = [(hashes[entry], entry.file.name, entry.section, entry.um_per_px) for entry in each.images]
        try:
            member = remembered(shelf, (each.species, each.name, files, settings), lambda: measure(each))  # noqa: B023
        except OSError as error:
            raise InputError(f"{shelf}: {error.strerror}. Choose another folder with --cache") from None
        notes += member.unused
        if member.sections:
            members.append(member)
        else:
            notes.append(f"{each.species}, specimen {each.name}: left out, as it has no usable image")
    if not members:
        raise InputError(f"{path}: no usable image. {member.unused[0]}")
    place = Path(path).resolve()
    name = place.name if place.is_dir() else f"{place.parent.name}/{place.name}"
    return Collection(name, tuple(members), detector.fingerprint, tuple(notes))


def _merged(listed: list[imaging.Specimen], names: dict[str, str]) -> list[imaging.Specimen]:
    """A specimen that is listed under two spellings of its species is still one."""
    merged: dict[tuple[str, str], imaging.Specimen] = {}
    for each in listed:
        species = names[each.species or ""]
        first = merged.get(key := (species, each.name.casefold()), imaging.Specimen(each.name, species, ()))
        merged[key] = replace(first, images=first.images + each.images)
    return list(merged.values())


def _hashes(listed: list[imaging.Specimen], progress: Progress) -> dict[imaging.Entry, str]:
    """Opening every file first finds a bad one before the slow part."""
    hashes: dict[imaging.Entry, str] = {}
    owners: dict[str, tuple[imaging.Specimen, imaging.Entry]] = {}
    for done, each in enumerate(listed):
        progress("Reading the files", done, len(listed))
        for entry in each.images:
            hashes[entry] = imaging.open_image(entry)[0].sha256
            owner, first = owners.setdefault(hashes[entry], (each, entry))
            if owner is not each:
                raise InputError(
                    f"{entry.path}: the same image as {first.path}, which belongs to another specimen. "
                    "Remove one, or a specimen would be tested against itself"
                )
    return hashes
