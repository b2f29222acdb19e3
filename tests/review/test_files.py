"""Files in and out: uploads, tiles, exports, and the folders of cases."""

import csv
import io
import socket
from zipfile import ZipFile

import numpy as np
from PIL import Image

from xylokey.annotations import read_training_set
from xylokey.review import Shelf, create_app


def test_bad_files_are_named_and_the_good_ones_kept(tab, picture):
    files = {
        "notes.jpg": b"not an image",
        "cut.jpg": picture(2)[:2000],
        "again.jpg": picture(),
        "Ébène 木.JPG": picture(1),
        "tiny.jpg": picture(3, (64, 64)),
    }
    state = tab.upload(files)
    assert [image["label"] for image in state["images"]] == ["cross.jpg", "Ébène 木.JPG"]
    assert [each.partition(":")[0] for each in state["refusals"]] == [
        "notes.jpg",
        "cut.jpg",
        "again.jpg",
        "tiny.jpg",
    ]
    assert not any(".upload" in each for each in state["refusals"])
    kept = [file.read_bytes() for file in tab.folder.path.rglob("*.[jJ][pP][gG]")]
    assert sorted(kept) == sorted([picture(), picture(1)])


def test_two_files_of_one_name_are_both_kept(tab, picture):
    assert len({image["sha256"] for image in tab.upload({"cross.jpg": picture(1)})["images"]}) == 2


def test_tiles_join_into_the_image(tab, picture):
    def tile(path):
        return np.asarray(Image.open(io.BytesIO(tab.get(f"images/1/tiles/{path}").data)), float)

    original = np.asarray(Image.open(io.BytesIO(picture())), float)
    assert np.abs(np.hstack([tile("10/0/0"), tile("10/1/0")]) - original).mean() < 1.5
    assert np.abs(tile("9/0/0") - original.reshape(250, 2, 500, 2, 3).mean(axis=(1, 3))).mean() < 1.5
    assert [tab.get(f"images/{path}").status_code for path in ("1/tiles/10/2/0", "2/tiles/9/0/0")] == [
        404,
        404,
    ]


def test_the_tables_follow_the_corrections(tab):
    tab.draw("delete", 0, 1)
    with ZipFile(io.BytesIO(tab.post("exports/tables.zip").data)) as tables:
        vessels = tables.read("tables/vessels.csv").decode("utf-8-sig")
    assert len(list(csv.DictReader(io.StringIO(vessels)))) == 10


def test_the_training_data_are_the_corrected_outlines_as_the_trainer_reads_them(tab, picture, tmp_path):
    tab.upload({"second.jpg": picture(1)})
    tab.edit("set aside", value="torn", image=tab.state["images"][1]["key"])
    tab.edit("scale", value=1.5)
    tab.draw("delete", 0, 1)
    with ZipFile(io.BytesIO(tab.post("exports/training-data.zip").data)) as archive:
        archive.extractall(tmp_path / "training")
    (example,) = read_training_set(tmp_path / "training")
    assert sum(outline.layer == "vessel" for outline in example.outlines) == 10
    assert (example.micrograph.section, example.specimen) == ("cross", "case")
    assert example.micrograph.scales(None, None)[0].um_per_px == 1.5


def test_a_folder_of_cases_lists_them_and_never_reuses_a_name(tmp_path):
    (tmp_path / "other.txt").touch()
    client = create_app(Shelf(tmp_path)).test_client()
    urls = [client.post("/cases", json={"case_number": "../2027/14"}).json["url"] for _ in range(2)]
    assert urls == ["/cases/xylokey-2027-14/", "/cases/xylokey-2027-14-2/"]
    (tmp_path / "xylokey-2027-14/record/case.json").write_text("{")
    cases = {each["name"]: each for each in client.get("/cases").json["cases"]}
    assert "damaged" in cases["xylokey-2027-14"]["fault"]
    assert cases["xylokey-2027-14-2"]["images"] == 0
    assert "no images" in client.post(f"{urls[1]}exports/report.pdf").text


def test_a_missing_original_is_named_and_can_be_searched_for(tab, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    next(tab.folder.path.rglob("cross.jpg")).rename(elsewhere / "cross.jpg")

    def state(*search):
        return create_app(Shelf(tab.folder.path, search=search)).test_client().get(f"{tab.url}state")

    assert "cross.jpg: not found" in state().text
    assert state(elsewhere).json["revision"] == tab.state["revision"]


def test_the_command_refuses_a_file_and_a_port_in_use(cli, tmp_path):
    (tmp_path / "a.png").touch()
    assert "this is a file" in cli("review", "a.png", "--no-browser").refusal
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in cli("review", "--port", port, "--no-browser").refusal
