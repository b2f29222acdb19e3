"""`learn`: from a lab's collection to a model, with the record of how well it does."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from xylokey.api.opening import AnyPath
from xylokey.collection import MeasureOptions, Output, measure_collection
from xylokey.errors import InputError
from xylokey.evaluation.manual import read_manual
from xylokey.evaluation.validation import validate
from xylokey.identification import Model, load_model, save_model
from xylokey.identification.model import MODEL_FILE, PICTURES, check_method
from xylokey.identification.records import Method
from xylokey.pipeline import Progress, silent
from xylokey.taxa import load_reference

_PICTURE_FILES = f"{PICTURES}/{'[0-9a-f]' * 24}.jpg"


def learn(
    collection: AnyPath,
    *,
    out: AnyPath,
    method: Method = "anatomy",
    reference: AnyPath | None = None,
    manual: AnyPath | None = None,
    validation: bool = True,
    simulated: bool = False,
    overwrite: bool = False,
    progress: Progress = silent,
    **options: Unpack[MeasureOptions],
) -> Model:
    """Measure a collection and write the model that `identify` takes.

    Parameters
    ----------
    collection
        A table of `path, species, specimen`, or a folder tree `species/specimen/image`.
    out
        The model's folder.
    method
        "anatomy" compares continuous measurements. "codes" is Bernoulli naive Bayes on 25 IAWA codes.
    reference, manual, simulated
        As for `evaluate`, whose record is stored with the model unless `validation` is False.
    **options
        See `MeasureOptions`.
    """
    check_method(method)
    output = Output(Path(out), MODEL_FILE, (_PICTURE_FILES,))
    output.check_free(overwrite=overwrite)
    if output.folder.resolve().is_relative_to(Path(collection).resolve()):
        raise InputError(f"{out}: lies in the collection, where its pictures would be taken for a specimen")
    if manual and not validation:
        raise InputError(
            "manual measurements belong to the validation. Leave out --manual or --no-validation"
        )
    descriptions, by_hand = load_reference(reference), read_manual(manual)
    found = measure_collection(collection, progress=progress, **options)
    record = None
    if validation:
        tested = validate(
            replace(found, simulated=simulated), method, descriptions, by_hand, progress=progress
        )
        record = tested.validation
    with output.draft() as draft:
        (draft / PICTURES).mkdir()
        for path, jpeg in (picture for member in found.members for picture in member.jpegs.items()):
            (draft / path).write_bytes(jpeg)
        save_model(
            Model(method, found.specimens, found.detector, validation=record, notes=found.notes), draft
        )
    return load_model(output.folder)
