"""Edits are saved at once, can be taken back, and are never made on an outdated view."""

import json
from urllib.request import ProxyHandler, build_opener

import pytest
from pytest import approx
from shapely import Point

import xylokey


def test_undo_and_redo_walk_the_log_and_outlast_the_app(tab, open_tab):
    tab.draw("delete", 0, 1)
    tab.draw("delete", 2, 3)
    densities = []
    for kind in ("undo", "undo", "redo", "undo", "redo", "redo", "undo"):
        tab = open_tab(tab.folder.path)
        tab.edit(kind)
        densities.append(tab.density)
    assert densities == approx([5, 6, 5, 6, 5, 4, 5])
    tab.draw("delete", 4)
    assert "nothing to redo" in tab.send("redo").text


def test_a_second_app_cannot_overwrite_the_first(tab, open_tab):
    other = open_tab(tab.folder.path)
    tab.edit("text", field="declared", value="iroko")
    refused = other.send("text", field="declared", value="sapele")
    assert (refused.status_code, "another window" in refused.text) == (409, True)
    assert other.post(f"exports/report.pdf?revision={other.state['revision']}").status_code == 409
    assert other.reload()["texts"]["declared"] == "iroko"
    other.draw("delete", 0)
    assert len(tab.reload()["log"]) == 2


def test_an_image_added_elsewhere_outdates_the_view(tab, open_tab, picture):
    open_tab(tab.folder.path).upload({"second.jpg": picture(1)})
    assert tab.send("gesture", action="delete", ids=[0]).status_code == 409


def test_the_examiners_word_overrules_a_feature_and_moves_the_ranking(tab):
    def feature(code):
        return next(each for each in tab.state["features"] if each["code"] == code)

    ranking = tab.state["opinion"]["candidates"]
    tab.edit("feature", code=3, value="present")
    assert (feature(3)["state"], feature(3)["examiner"]) == ("present", True)
    assert tab.state["opinion"]["candidates"][0]["taxon"] != ranking[0]["taxon"]
    tab.edit("feature", code=3, value=None)
    assert tab.state["opinion"]["candidates"] == ranking


def test_a_new_scale_keeps_the_corrections(tab):
    tab.draw("delete", 0, 1)
    tab.edit("scale", value=1.0)
    assert tab.density == approx(20)


def test_an_image_that_is_set_aside_counts_for_nothing(tab, picture):
    tab.upload({"second.jpg": picture(1)})
    tab.draw("delete", 0, 1)
    assert tab.density == approx(5.5)
    assert "folded" in tab.edit("set aside", value="folded")["images"][0]["reason"]
    assert tab.density == approx(6)
    tab.edit("set aside", value=None)
    assert tab.density == approx(5.5)


def test_the_plane_can_be_overruled(tab):
    image = tab.edit("section", value="radial")["images"][0]
    assert (image["section"], image["used"]) == ("radial", False)
    assert "cross or tangential" in tab.send("gesture", action="delete", ids=[0]).text


@pytest.mark.parametrize(
    ("kind", "fields", "status"),
    [
        ("scale", {"value": -1}, 400),
        ("scale", {"value": 2.0, "image": "unknown"}, 404),
        ("feature", {"code": 999, "value": "present"}, 400),
        ("undo", {}, 400),
        ("outlines", {"image": "any", "action": "delete"}, 400),
    ],
)
def test_a_bad_edit_never_enters_the_log(tab, kind, fields, status):
    assert tab.send(kind, **fields).status_code == status
    assert not tab.folder.corrections()


def test_closing_writes_what_a_killed_app_left_unreported(tab, open_tab):
    tab.shelf.close()
    tab.draw("delete", 0, 1)
    open_tab(tab.folder.path).shelf.close()
    written = json.loads((tab.folder.path / "result.json").read_bytes())
    assert written["measurements"]["vessels_per_mm2"]["mean"] == approx(5)
    assert xylokey.verify(tab.folder.path).differences == ()


def test_looking_at_a_result_changes_nothing_and_a_changed_file_is_reported(result_folder, open_tab):
    tab = open_tab(result_folder)
    sums = tab.folder.sums()
    tab.shelf.close()
    assert (tab.state["alterations"], tab.folder.sums()) == ([], sums)
    (result_folder / "report.html").write_text("forged")
    assert open_tab(result_folder).state["alterations"] == ["report.html: changed"]


def test_figures_after_edits_are_those_of_a_fresh_process(tab, launch):
    """The app measures again only where something changed."""
    tab.draw("add", layer="parenchyma", shape=Point(400, 250).buffer(50))
    tab.draw("relabel", 15, layer="parenchyma", label="banded")
    tab.draw("delete", 5)
    tab.edit("undo")
    with build_opener(ProxyHandler({})).open(f"{launch(tab.folder.path)[1]}cases/case/state") as response:
        fresh = json.load(response)
    assert fresh == {key: value for key, value in tab.state.items() if key != "added"}
