"""From a figure to the objects behind it. `Grid` in conftest.py says what lies where."""

from xylokey.case import Input
from xylokey.identification import Model, Specimen, save_model
from xylokey.identification.records import ReferenceImage
from xylokey.pipeline import observation


def ids(tab, source):
    return [key for _, key in tab.get(f"objects/{source}").json]


def test_each_bar_leads_to_its_own_vessels(tab):
    tab.draw("delete", 0)
    bars = range(len(tab.state["bars"]["vessel_diameter_um"]))
    members = [ids(tab, f"measurement/vessel_diameter_um?bar={bar}") for bar in bars]
    assert [sorted(each) for each in members if each] == [[8, 9, 10, 11], [1, 2, 3, 4, 5, 6, 7]]


def test_a_density_leads_to_all_that_was_counted(tab):
    assert ids(tab, "measurement/vessels_per_mm2") == list(range(12))
    assert ids(tab, "measurement/rays_per_mm") == [12, 13, 14]


def test_every_figure_and_feature_that_offers_objects_has_them(tab):
    for each in tab.state["measurements"]:
        assert ids(tab, f"measurement/{each['key']}"), each["key"]
    offering = {each["code"]: each["objects"] for each in tab.state["features"] if each["objects"]}
    assert 47 in offering
    assert {code: len(ids(tab, f"feature/{code}")) for code in offering} == offering


def test_objects_name_the_right_image_when_an_earlier_one_is_unused(tab, picture):
    tab.upload({"second.jpg": picture(1)})
    tab.edit("set aside", value="torn")
    for source in ("measurement/vessel_diameter_um", "feature/47", "least-certain/ray"):
        assert {number for number, _ in tab.get(f"objects/{source}").json} == {2}


def test_the_least_certain_come_first_until_they_are_judged(tab):
    assert ids(tab, "least-certain/vessel")[:3] == [11, 10, 9]
    tab.draw("accept", 11)
    tab.draw("delete", 9)
    assert ids(tab, "least-certain/vessel")[:2] == [10, 8]


def test_a_comparison_is_the_mirror_of_its_reverse(tab):
    first, second = (tab.state["opinion"]["candidates"][place]["taxon"] for place in (0, -1))
    forth, back = (
        tab.get("comparison", query_string={"first": a, "second": b}).json
        for a, b in ((first, second), (second, first))
    )
    assert forth["unobserved"]
    assert any(row["weight"] for row in forth["observed"])
    assert {row["label"]: (row["weight"], row["expected"]) for row in forth["observed"]} == {
        row["label"]: (-row["weight"], row["expected"][::-1]) for row in back["observed"]
    }


def test_reference_images_come_from_the_model(tab, open_tab, picture, tmp_path):
    reading = observation(tab.result.images).reading()
    (tmp_path / "model/images").mkdir(parents=True)
    (tmp_path / "model/images/a.jpg").write_bytes(picture(7))
    pictures = (ReferenceImage("images/a.jpg", "X1", "cross", 2.0),)
    specimens = tuple(
        Specimen(species, f"{species} {number}", reading, (reading,), pictures=pictures * (number == 0))
        for species in ("Khaya ivorensis", "Milicia excelsa")
        for number in range(2)
    )
    save_model(Model("anatomy", specimens, "grid"), tmp_path / "model")
    learned = open_tab(tmp_path / "learned", model=Input.of(tmp_path / "model"))
    query = {"taxon": "Khaya ivorensis"}
    assert learned.get("reference-images/0", query_string=query).data == picture(7)
    assert learned.get("reference-images/1", query_string=query).status_code == 404
