"""Other sites get nothing, and no request reaches a file outside the case. No socket is opened here."""

import pytest

from xylokey.review import Shelf, create_app

STRANGERS = [
    {"Host": "rebound.example"},
    {"Host": "localhost.example"},
    {"Host": "localhost:81"},
    {"Host": ""},
    {"Origin": "https://other.example"},
    {"Origin": "http://localhost:81"},
    {"Origin": "null"},
    {"Sec-Fetch-Site": "cross-site"},
    {"Sec-Fetch-Site": "same-site"},
]


def test_strangers_are_refused_everywhere(tab):
    edit = {"revision": tab.state["revision"], "edit": {"kind": "feature", "code": 3, "value": "present"}}
    for headers in STRANGERS:
        responses = [tab.client.get(path, headers=headers) for path in ("/", "/cases", "/static/case.js")]
        responses += [tab.get(path, headers=headers) for path in ("state", "images/1/thumbnail")]
        responses.append(tab.post("edits", json=edit, headers=headers))
        assert {response.status_code for response in responses} == {403}, headers
    assert not tab.folder.corrections()
    own = {"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}
    assert tab.post("edits", json=edit, headers=own).status_code == 200


def test_pages_cannot_be_framed_cached_or_load_from_elsewhere(tab):
    headers = tab.get("").headers
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"


def test_no_address_leads_out_of_the_case(tab, open_tab, tmp_path):
    open_tab(tmp_path / "neighbour")
    for path in (
        "/cases/neighbour/state",
        "/cases/../state",
        "/cases/%2e%2e%2fneighbour/state",
        "/cases/case/record/case.json",
        "/static/../app.py",
        "/static/..%2fapp.py",
        "/static/..%5capp.py",
    ):
        assert tab.client.get(path).status_code == 404, path
    assert tab.post("exports/..%2f..%2fneighbour%2frecord%2fcase.json").status_code == 404


def test_links_in_a_folder_are_not_followed_out_of_it(tab, tmp_path):
    (tmp_path / "shelf").mkdir()
    (tmp_path / "shelf/link").symlink_to(tab.folder.path)
    assert create_app(Shelf(tmp_path / "shelf")).test_client().get("/cases/link/state").status_code == 404

    (private := tmp_path / "private.txt").write_text("private")
    (tab.folder.path / "report.pdf").symlink_to(private)
    assert tab.post("exports/report.pdf").data.startswith(b"%PDF")
    assert private.read_text() == "private"


@pytest.mark.parametrize(
    "name", ["../../../up.jpg", "..\\..\\up.jpg", "/up.jpg", "CON.jpg", "é" * 300 + ".jpg"]
)
def test_an_uploads_name_cannot_choose_its_place(tab, picture, tmp_path, name):
    assert tab.upload({name: picture(1)})["refusals"] == []
    places = {file.parent.parent for file in tmp_path.rglob("*.jpg")}
    assert places == {tab.folder.path / "record/originals"}
