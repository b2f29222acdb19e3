"""The keys and values of `result.json` and `annotations.json` that other programs rely on."""

import csv
import hashlib
import json
import subprocess
import sys

import pytest
from pycocotools.coco import COCO

import xylokey

MEASUREMENTS = {"vessel_diameter_um", "vessels_per_mm2", "rays_per_mm", "ray_width_cells", "ray_height_um"}
OPINION = {"candidates", "genera", "conclusion", "cites", "declared"}
STATES = {"present", "absent", "borderline", "not observed", "not applicable"}


def read(folder, name="result.json"):
    return json.loads((folder / name).read_bytes(), parse_constant=pytest.fail)


def rows(file):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return list(csv.DictReader(text))


def test_observations(identified, specimen):
    result = read(identified.folder)
    assert result["format_version"] == 1
    for number, (image, section) in enumerate(zip(result["images"], ("cross", "tangential"), strict=True), 1):
        file = specimen / f"{section}.png"
        expected = {"id": number, "path": str(file), "scene": 0, "section": section, "um_per_px": 2.0}
        expected |= {"scale_source": "typed", "used": True, "reason": None}
        assert image.items() >= expected.items()
        assert image["sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()
    for key in MEASUREMENTS:
        assert result["measurements"][key].keys() >= {"mean", "sd", "n"}
    assert result["measurements"]["vessels_per_mm2"]["n"] == 1
    assert len(result["features"]) == 53
    for feature in result["features"].values():
        assert feature["state"] in STATES and feature["source"] == "measured"
        assert feature["probability"] is None or 0 <= feature["probability"] <= 1


def test_opinion(identified):
    result = read(identified.folder)
    for key, names in (("candidates", {"taxon", "genus"}), ("genera", {"genus"})):
        chances = [each["probability"] for each in result[key]]
        assert len(chances) >= 10 and chances == sorted(chances, reverse=True) and sum(chances) <= 1
        assert result[key][0].keys() >= names
    conclusion, declared = result["conclusion"], result["declared"]
    assert conclusion["rank"] in ("species", "genus", "group", "none")
    assert (conclusion["rank"] == "none") == bool(conclusion["reason"]) == (not conclusion["taxa"])
    assert result["cites"][0].keys() >= {"taxon", "appendix", "assessed"}
    assert declared["name"] == "sapele" and isinstance(declared["not_excluded"], list)
    assert declared["verdict"] in ("consistent", "not consistent", "inconclusive")


def test_the_record_names_people_settings_and_software(identified):
    result = read(identified.folder)
    assert result["identifiers"].items() >= {"case_number": "2027/14", "examiner": "Nguyễn Dvořák"}.items()
    assert result["settings"].items() >= {"um_per_px": 2.0, "declared": "sapele"}.items()
    made = result["provenance"]
    assert len(made["xylokey_sha256"]) == len(made["reference_sha256"]) == 64
    assert "sha256:" in made["detectors"][0]


def test_annotations_open_in_the_coco_reader_and_match_the_tables(identified):
    coco = COCO(identified.folder / "annotations.json")
    names = {number: category["name"] for number, category in coco.cats.items()}
    assert set(names.values()) >= {"vessel", "ray", "parenchyma"}
    assert [(each["id"], each["width"]) for each in coco.imgs.values()] == [(1, 640), (2, 640)]
    assert all(0 <= each["score"] <= 1 for each in coco.anns.values())
    for layer in ("vessel", "ray"):
        table = rows(identified.folder / "tables" / f"{layer}s.csv")
        assert table
        for row in table:
            annotation = coco.anns[int(row["annotation"])]
            assert (names[annotation["category_id"]], annotation["image_id"]) == (layer, int(row["image"]))


def test_measure_without_a_scale_names_no_taxon_and_no_size(specimen, tmp_path):
    xylokey.measure(specimen / "cross.png", out=tmp_path)
    result = read(tmp_path)
    assert not OPINION & result.keys()
    assert (result["images"][0]["um_per_px"], result["images"][0]["scale_source"]) == (None, None)
    assert all(result["measurements"][key] is None for key in MEASUREMENTS)
    assert {result["features"][str(code)]["state"] for code in (40, 41, 42, 43, 46, 47)} == {"not observed"}
    assert "--um-per-px" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_declared_name_never_enters_the_ranking(identified, specimen, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = xylokey.identify(specimen, um_per_px=2)
    assert result.identification.candidates == identified.identification.candidates
    assert result.identification.declared is None
    assert result.folder is None and not list(tmp_path.iterdir())


def test_the_examiner_s_features_are_recorded_as_theirs(specimen):
    features = xylokey.identify(specimen / "cross.png", um_per_px=2, features="29p 5a").features
    assert [(features[code].state, features[code].source) for code in (29, 5)] == [
        ("present", "examiner"),
        ("absent", "examiner"),
    ]


def test_the_main_job_loads_no_extra_and_nothing_that_makes_models():
    code = "import sys, xylokey.api; print(*sys.modules)"
    loaded = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert "xylokey.report" in loaded
    heavy = {"torch", "ultralytics", "rapidocr", "sklearn", "matplotlib", "flask"}
    assert not loaded & (heavy | {"xylokey.simulation", "xylokey.training", "xylokey.evaluation"})
