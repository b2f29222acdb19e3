"""What was learned from a collection, and the folder in which it is kept."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path

from pydantic import BaseModel, ValidationError

from xylokey.anatomy import MEASUREMENT_VERSION, TRAITS
from xylokey.errors import InputError
from xylokey.identification.bernoulli import CodeComparer
from xylokey.identification.calibration import Calibration, calibrate
from xylokey.identification.likeness import Comparer
from xylokey.identification.measured import TraitComparer
from xylokey.identification.observation import Reading
from xylokey.identification.records import Method, Validation
from xylokey.identification.specimens import Specimen, by_species
from xylokey.tables import read_text

FORMAT_VERSION = 1
MODEL_FILE, PICTURES = "model.json", "images"

_COMPARERS: dict[str, Callable[[Sequence[Specimen]], Comparer]] = {
    "anatomy": TraitComparer,
    "codes": CodeComparer,
}
_KINDS = {name: (str(trait.section), trait.needs_scale) for name, trait in TRAITS.items()}


@dataclass(frozen=True, eq=False)
class Model:
    """The figures of a collection's specimens. Fitting them takes a moment, so no fit is stored."""

    method: Method
    specimens: tuple[Specimen, ...]
    detector: str | None = None
    """The fingerprint of what outlined the images."""
    measurement_version: int = MEASUREMENT_VERSION
    validation: Validation | None = None
    notes: tuple[str, ...] = ()
    """What in the collection was renamed or left out."""
    folder: Path | None = None
    sha256: str | None = None
    """Of the file that it was read from."""

    @cached_property
    def species(self) -> dict[str, list[Specimen]]:
        return by_species(self.specimens)

    @cached_property
    def comparer(self) -> Comparer:
        return _COMPARERS[self.method](self.specimens)

    def calibration(self, reading: Reading) -> Calibration:
        """For specimens seen as this one was: in the same planes, and with or without a scale."""
        seen = (
            {_KINDS[name] for name in reading.traits if name in TRAITS} if self.method == "anatomy" else set()
        )
        if (key := frozenset(seen)) not in self._calibrations:

            def view(full: Reading) -> Reading:
                return replace(full, traits={n: v for n, v in full.traits.items() if _KINDS.get(n) in key})

            self._calibrations[key] = calibrate(self.specimens, _COMPARERS[self.method], view)
        return self._calibrations[key]

    @cached_property
    def _calibrations(self) -> dict[frozenset[tuple[str, bool]], Calibration]:
        return {}

    def check_comparable(self, detector: str | None) -> None:
        """Figures of another segmenter or measurement version differ by enough to mislead."""
        if self.measurement_version != MEASUREMENT_VERSION:
            cause = (
                f"holds figures of measurement version {self.measurement_version}, not {MEASUREMENT_VERSION}"
            )
        elif detector and self.detector and detector != self.detector:
            cause = "was measured with another segmenter than this specimen"
        else:
            return
        raise InputError(
            f"{self.folder or 'the model'}: {cause}. Run `xylokey learn` on its collection again"
        )


def check_method(method: str) -> None:
    if method not in _COMPARERS:
        raise InputError(f"{method!r} is no method: give {' or '.join(_COMPARERS)}")


class _Header(BaseModel):
    format_version: int


class _Stored(_Header):
    method: Method
    detector: str | None
    measurement_version: int
    validation: Validation | None
    notes: tuple[str, ...]
    specimens: tuple[Specimen, ...]


def save_model(model: Model, folder: Path) -> None:
    """Write `model.json`, which appears whole or not at all. The pictures are the caller's to write."""
    stored = _Stored(
        format_version=FORMAT_VERSION,
        **{name: getattr(model, name) for name in _Stored.model_fields.keys() - {"format_version"}},
    )
    draft = folder / f".{MODEL_FILE}"
    draft.write_text(stored.model_dump_json(), encoding="utf-8")
    draft.replace(folder / MODEL_FILE)


def load_model(folder: str | PathLike[str]) -> Model:
    """Read the folder that `learn` wrote. It holds only JSON and JPEG, so nothing in it can run."""
    folder = Path(folder)
    file = folder / MODEL_FILE
    if not file.is_file():
        raise InputError(f"{folder}: not a model, as it has no {MODEL_FILE}. Make one with `xylokey learn`")
    text = read_text(file)
    try:
        if (version := _Header.model_validate_json(text).format_version) > FORMAT_VERSION:
            raise InputError(f"{file}: format version {version} needs a newer xylokey")
        stored = _Stored.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{file}: damaged ({' '.join(map(str, first['loc']))} {first['msg']})".replace("( ", "(")
        ) from None
    if not stored.specimens:
        raise InputError(f"{file}: holds no specimen")
    for picture in (picture for specimen in stored.specimens for picture in specimen.pictures):
        if not re.fullmatch(rf"{PICTURES}/[\w-]+\.jpg", picture.path):
            raise InputError(f"{file}: the picture {picture.path!r} is not in the model's own folder")
    fields = {name: value for name, value in stored if name != "format_version"}
    return Model(**fields, folder=folder, sha256=hashlib.sha256(text.encode()).hexdigest())
