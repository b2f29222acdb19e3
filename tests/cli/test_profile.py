import json

import numpy as np
import pytest
import tifffile

from xylokey.errors import InputError
from xylokey.imaging import load_profile, open_image

FORMAT_1 = """{"format_version": 1, "profiles": [{"name": "BX53 10×", "um_per_px": 0.645,
"saved": "2027-01-04", "width": 2448, "height": 1920, "note": "stage micrometer"}]}"""


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("XYLOKEY_PROFILES", str(file := tmp_path / "lab" / "profiles.json"))
    return file


def frame(file, shape=(60, 80), um_per_px=0.5):
    tifffile.imwrite(file, np.full(shape, 200, np.uint8), resolution=(1e4 / um_per_px,) * 2, resolutionunit=3)
    return file


def test_save_list_replace_and_remove(cli):
    assert "no profiles" in cli("profile", "list").out
    assert cli("profile", "save", "BX53 [b]10x", "--um-per-px", 0.645, "--note", "Nguyễn").status == 0
    assert "BX53 [b]10x: 0.645 µm/px" in cli("profile", "list").out
    assert "--overwrite" in cli("profile", "save", "bx53  [b]10X", "--um-per-px", 1).refusal
    cli("profile", "save", "bx53  [b]10X", "--um-per-px", 1, "--overwrite")
    assert load_profile("BX53 [b]10x").um_per_px == 1
    cli("profile", "remove", "BX53 [b]10x")
    assert "no profile is named" in cli("profile", "remove", "BX53 [b]10x").refusal


@pytest.mark.parametrize("words", [[], ["--um-per-px", 0], ["--um-per-px", "nan"], ["--image", "gone.tif"]])
def test_a_profile_needs_a_possible_scale(cli, store, words):
    assert cli("profile", "save", "10x", *words).refusal
    assert not store.exists()


def test_an_image_gives_the_scale_and_other_frames_are_refused(cli, tmp_path):
    cli("profile", "save", "20x", "--image", frame(tmp_path / "a.tif"))
    profile = load_profile("20x")
    turned = open_image(frame(tmp_path / "b.tif", (80, 60)))[0]
    assert [(scale.um_per_px, scale.source) for scale in turned.scales(profile=profile)] == [
        (0.5, "profile"),
        (0.5, "metadata"),
    ]
    with pytest.raises(InputError, match=r"40 x 30 px.*80 x 60"):
        open_image(frame(tmp_path / "binned.tif", (30, 40)))[0].scales(profile=profile)


def test_a_result_records_the_profile_as_its_source(cli, specimen, tmp_path):
    cli("profile", "save", "5x", "--um-per-px", 2)
    assert cli("measure", specimen / "cross.png", "--profile", "5x", "--out", "result").status == 0
    (image,) = json.loads((tmp_path / "result" / "result.json").read_bytes())["images"]
    assert (image["um_per_px"], image["scale_source"]) == (2, "profile")


def test_stored_profiles_open_and_no_other_file_is_overwritten(cli, store):
    store.parent.mkdir()
    store.write_text(FORMAT_1, encoding="utf-8")
    assert (load_profile("bx53 10×").um_per_px, load_profile("bx53 10×").width) == (0.645, 2448)
    for text, cause in [('{"format_version": 2}', "later version"), ("[1]", "damaged")]:
        store.write_text(text)
        assert cause in cli("profile", "save", "5x", "--um-per-px", 2).refusal
        assert store.read_text() == text
