"""Everything that is known about one specimen, ready to be shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from xylokey.anatomy import Feature, Measurements, Sample, Summary, samples, summarise
from xylokey.case import Case, Correction, Identifiers
from xylokey.case.record import now
from xylokey.identification import Identification, Observation, SeenImage, observe
from xylokey.pipeline.detectors import GIVEN
from xylokey.pipeline.images import ExaminedImage


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    case: Case
    """The inputs and settings, as first given."""
    corrections: tuple[Correction, ...]
    identifiers: Identifiers
    """As corrected."""
    images: tuple[ExaminedImage, ...]
    """An image's id is its place here, counted from 1."""
    pooled: Measurements
    """Every object of the used images. A row's `image` is that image's place in `used_ids`."""
    features: dict[int, Feature]
    """By IAWA code, with the examiner's word where it was given."""
    measured_features: dict[int, Feature]
    identification: Identification | None
    """None where the task was only to measure."""
    model_folder: Path | None = None
    """Where the candidates' reference images lie."""
    folder: Path | None = None
    """Where it was written, if it was."""
    time: datetime = field(default_factory=now)

    def __repr__(self) -> str:
        finding = self.identification.conclusion.statement if self.identification else "Measured."
        return f"<Result: {finding} {len(self.used_ids)} of {len(self.images)} images used>"

    @cached_property
    def used_ids(self) -> list[int]:
        return [number for number, image in enumerate(self.images, 1) if image.used]

    @cached_property
    def measurements(self) -> dict[str, Summary | None]:
        """The specimen's mean, SD, range and n. None where a quantity could not be measured."""
        return summarise(self.pooled)

    @cached_property
    def samples(self) -> dict[str, Sample]:
        """The numbers behind each of the `measurements`."""
        return samples(self.pooled)


def observation(images: Sequence[ExaminedImage]) -> Observation:
    """What identification sees of a specimen: its used images."""
    used = [image for image in images if image.used]
    seen = [
        SeenImage(image.micrograph.sha256, image.structures, image.um_per_px, image.measurements)
        for image in used
        if image.structures and image.measurements
    ]
    detectors = sorted({image.detector for image in used if image.detector and image.detector != GIVEN})
    return observe(seen, detector=" and ".join(detectors) or None)
