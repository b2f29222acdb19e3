"""Nothing is overwritten unasked, and corrections outlive a new run."""

import json
import shutil

import pytest

import xylokey
from xylokey.case import CaseFolder, Drawn, FeatureEdit, OutlineEdit, ScaleEdit, SetAside, TextEdit
from xylokey.pipeline import image_key


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("[!.]*") if file.is_file()}


def correct(folder, *edits):
    record = CaseFolder(folder)
    for edit in edits:
        record.correct(edit, "A. Examiner", after=len(record.corrections()))


def test_a_result_is_not_replaced_unasked(cli, specimen, result_folder):
    before = snapshot(result_folder)
    assert "--overwrite" in cli("measure", specimen, "--out", result_folder).refusal
    assert snapshot(result_folder) == before


def test_overwrite_keeps_corrections_and_originals(identified, specimen, result_folder):
    cross, tangential = identified.images
    largest = max(cross.structures.layer("vessel"), key=lambda outline: outline.shape.area)
    correct(
        result_folder,
        OutlineEdit(image=image_key(cross.micrograph), action="delete", removed=[Drawn.of(largest)]),
        ScaleEdit(image=image_key(tangential.micrograph), value=1.9),
        FeatureEdit(code=29, value="present"),
        TextEdit(field="reviewer", value="B. Reviewer"),
    )
    inputs = snapshot(specimen)
    result = xylokey.identify(specimen, um_per_px=2.05, out=result_folder, overwrite=True)

    vessels = result.images[0].structures.layer("vessel")
    assert not any(each.shape.contains(largest.shape.centroid) for each in vessels)
    assert [image.um_per_px for image in result.images] == [2.05, 1.9]
    assert (result.features[29].source, result.identifiers.reviewer) == ("examiner", "B. Reviewer")
    logged = json.loads((result_folder / "result.json").read_bytes())["corrections"]
    assert [(each["author"], bool(each["time"])) for each in logged] == [("A. Examiner", True)] * 4
    assert "A. Examiner" in (result_folder / "report.html").read_text(encoding="utf-8")
    assert len(list(result_folder.glob("record/originals/*/*.png"))) == 2
    assert snapshot(specimen) == inputs
    assert xylokey.verify(result_folder).stands


def test_corrections_do_not_pass_to_another_specimen(specimen, result_folder, tmp_path):
    correct(result_folder, FeatureEdit(code=29, value="present"))
    (other := tmp_path / "other.png").write_bytes((specimen / "cross.png").read_bytes() + b"\0")
    with pytest.raises(xylokey.InputError, match="another specimen's corrections"):
        xylokey.identify(other, out=result_folder, overwrite=True)


def test_a_correction_does_not_silently_hide_what_is_typed_later(specimen, result_folder):
    correct(result_folder, TextEdit(field="declared", value="iroko"))
    with pytest.raises(xylokey.InputError, match="'iroko', which would hide 'teak'"):
        xylokey.identify(specimen, declared="teak", out=result_folder, overwrite=True)


def test_an_image_that_was_set_aside_stays_unused(identified, specimen, result_folder):
    correct(result_folder, SetAside(image=image_key(identified.images[1].micrograph), value="torn"))
    result = xylokey.measure(specimen, um_per_px=2, out=result_folder, overwrite=True)
    assert "torn" in result.images[1].reason and result.measurements["ray_height_um"] is None
    assert not (result_folder / "tables/evidence.csv").exists()


def test_another_program_s_files_are_never_replaced(cli, specimen, tmp_path):
    (tmp_path / "annotations.json").write_text("mine")
    assert "annotations.json" in cli("measure", specimen, "--out", tmp_path, "--overwrite").refusal
    assert (tmp_path / "annotations.json").read_text() == "mine"


def test_results_and_images_do_not_share_a_folder(cli, specimen, result_folder, tmp_path):
    images = shutil.copytree(specimen, tmp_path / "images")
    assert "holds the input" in cli("measure", images, "--out", images).refusal
    assert "result" in cli("measure", result_folder).refusal
    assert "result" in cli("measure", result_folder / "overlays").refusal
