"""A record of each format version, as that release wrote it, still opens. The samples never change."""

import json
import shutil
from pathlib import Path

import pytest

import xylokey
from xylokey.case import FORMAT_VERSION, CaseFolder
from xylokey.pipeline import Bench


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def sample(request, tmp_path):
    return CaseFolder(
        shutil.copytree(Path(__file__).parent / "samples" / str(request.param), tmp_path / "sample")
    )


def test_it_opens_with_its_outlines_and_corrections(sample):
    assert sample.alterations() == []
    stored = json.loads((sample.path / "result.json").read_bytes())
    result = Bench.reopen(sample).run(sample.corrections())
    assert {each.edit.kind for each in result.corrections} >= {"outlines", "scale", "feature", "text", "undo"}
    assert result.identifiers.model_dump() == stored["identifiers"]
    assert [(each.section, each.um_per_px, each.detector) for each in result.images] == [
        (each["section"], each["um_per_px"], each["detector"]) for each in stored["images"]
    ]
    assert (len(result.images[0].corrected.drawn), result.images[0].corrected.unmatched) == (1, 0)
    for key in ("vessels_per_mm2", "ray_height_um"):
        assert result.measurements[key].mean == pytest.approx(stored["measurements"][key]["mean"], rel=0.1)
    assert (result.features[29].source, result.identification.declared.name) == ("examiner", "sapele")


def test_it_can_be_verified_although_the_software_has_moved_on(sample):
    assert xylokey.verify(sample.path).checked[-1].startswith("the analysis, run again")


def test_a_record_of_a_later_release_asks_for_an_update(sample):
    (sample.path / "record/case.json").write_text(
        json.dumps({"format_version": FORMAT_VERSION + 1, "new": 1})
    )
    with pytest.raises(xylokey.InputError, match="Update xylokey"):
        sample.case()
