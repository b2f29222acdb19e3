"""The page itself, in headless Chromium."""

import re

import pytest
import shapely
from playwright.sync_api import expect
from pypdf import PdfReader
from pytest import approx

import xylokey
from xylokey.case import CaseFolder


def density(window):
    return window.page.locator("[data-key=vessels_per_mm2] .value b")


def test_a_whole_case_from_upload_to_pdf_across_a_killed_server(visit, launch, specimen, tmp_path):
    """The real command and the shipped segmenter, on simulated wood."""
    server, address = launch(tmp_path / "case")
    window = visit(address)
    page = window.page
    page.get_by_label("Case number").fill("2027/014")
    page.get_by_label("Examiner").fill("Zoë Test")
    window.button("Start the case").click()
    with page.expect_file_chooser() as chooser:
        window.button("Drop the specimen's images here").click()
    chooser.value.set_files(sorted(specimen.iterdir()))
    expect(page.locator(".card small")).to_have_text(["Cross · no scale", "Tangential · no scale"])

    window.press("c")
    window.drag((100, 300), (350, 300))
    page.get_by_label("Length of the bar").fill("0,5 mm")
    page.get_by_label("Also for 1 other image").check()
    page.get_by_role("dialog").get_by_role("button", name="Set the scale").click()
    window.settle()
    scales = [float(re.search(r"[\d.]+", text)[0]) for text in page.locator(".card small").all_inner_texts()]
    assert scales == approx([2, 2], rel=0.01)

    page.get_by_label("Declared name").fill("iroko")
    window.press("Enter")
    expect(page.locator("#verdict")).to_contain_text("Milicia")
    window.open("Measurements")
    before, vessels = float(density(window).inner_text()), int(window.count("Vessel").inner_text())
    stored = [each.structures for each in CaseFolder(tmp_path / "case").detections().values()]
    (found,) = [each for each in stored if each.section == "cross"]
    rest = shapely.union_all([each.shape for each in found.outlines if each.layer != "vessel"])
    clear = shapely.box(20, 60, 420, 460)
    in_view = [each.shape - rest for each in found.layer("vessel") if clear.contains(each.shape)]
    for shape in sorted(in_view, key=lambda shape: -shape.area)[:2]:
        window.click(shapely.maximum_inscribed_circle(shape).coords[0])
        expect(page.get_by_label("Selection")).to_contain_text("Vessel")
        window.press("Delete")
    expect(window.count("Vessel")).to_have_text(str(vessels - 2))
    after = density(window).inner_text()
    assert before - float(after) == approx(2 / (1.28 * 0.96), abs=0.25)

    server.kill()
    server.wait()
    window.page.keyboard.press("Control+z")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    page.goto(launch(tmp_path / "case")[1])
    window.open("Measurements")
    expect(density(window)).to_have_text(after)

    window.button("Sign off and export").click()
    with page.expect_download() as download:
        window.button("PDF report").click()
    text = " ".join(" ".join(each.extract_text() for each in PdfReader(download.value.path()).pages).split())
    for words in ("2027/014", "Zoë Test", "iroko", after):
        assert words in text
    assert xylokey.verify(tmp_path / "case").differences == ()


@pytest.fixture
def window(tab, serve, visit):
    """On the case of `Grid`, in conftest.py."""
    window = visit(serve(tab))
    window.settle()
    return window


def test_every_tool_by_mouse_and_keyboard(window, tab):
    def actions():
        return [getattr(each.edit, "action", "undo") for each in tab.folder.corrections()]

    def last(layer):
        return approx(tab.shapes(layer)[-1].bounds, abs=3)

    window.press("e")
    window.drag((870, 200), (950, 300))
    assert last("vessel") == (870, 200, 950, 300)

    window.press("s")
    window.drag((850, 250), (970, 250))
    assert tab.density == approx(7)

    window.press("v")
    window.page.keyboard.down("Shift")
    window.drag((850, 180), (970, 320))
    window.page.keyboard.up("Shift")
    window.press("m", "b")
    window.drag((910, 290), (880, 340), (940, 340))
    assert last("vessel") == (870, 200, 950, 340)

    window.press("3")
    assert (tab.density, last("parenchyma")) == (approx(6), (870, 200, 950, 340))

    window.press("Escape", "Escape", "2", "d")
    window.drag((60, 380), (80, 380), (80, 460), (60, 460))
    assert last("ray") == (60, 380, 80, 460)

    window.press("1", "p")
    for point in [(880, 80), (960, 80), (960, 150), (880, 150), (880, 80)]:
        window.page.mouse.move(*window.on_screen(point))
        window.click(point)
    expect(window.count("Vessel")).to_have_text("13")
    assert last("vessel") == (880, 80, 960, 150)

    window.press("r")
    window.click((920, 110))
    window.page.locator("#handles .a9s-handle").first.wait_for(state="attached")
    window.drag((960, 150), (980, 180))
    window.drag((880, 80), (860, 60))
    assert last("vessel") == (860, 60, 980, 180)

    window.press("x")
    window.drag((350, 320), (450, 320), (450, 470), (350, 470))
    assert last("excluded") == (350, 320, 450, 470)
    window.press("Control+z")
    assert not tab.shapes("excluded")
    window.press("Control+y")
    assert tab.shapes("excluded")
    assert " ".join(actions()) == "add split merge reshape relabel add add reshape reshape exclude undo undo"


def test_from_figures_to_objects_and_from_advice_to_features(window, tab):
    page = window.page
    window.open("Measurements")
    bar = page.locator("[data-key=vessel_diameter_um] rect[data-bin]:not([height='0.0'])").first
    bar.click()
    expect(page.locator("#focus")).to_contain_text("4 objects")
    window.press("n")
    expect(page.get_by_label("Selection")).to_contain_text("60.0 µm")

    window.press("u")
    expect(page.get_by_label("Selection")).to_contain_text("score 0.88")
    window.press("a")
    expect(page.get_by_label("Selection")).to_contain_text("score 0.89")
    window.press("Delete")
    expect(page.locator("#focus")).to_contain_text("1 of 10")
    assert tab.density == approx(5.5)

    window.open("Features")
    page.locator("#next").get_by_role("button", name=re.compile(r"^\d+ present$")).first.click()
    page.get_by_label("Find a feature").fill("ring-porous")
    page.get_by_role("button", name="3 present", exact=True).click()
    window.settle()
    assert (
        sum(each.source == "examiner" and each.state == "present" for each in tab.result.features.values())
        == 2
    )
    page.get_by_label("Find a feature").fill("47")
    page.locator("[data-code='47'] .row").click()
    expect(page.locator("#focus")).to_contain_text("11 objects")

    window.open("Ranking")
    window.button("Compare two").click()
    expect(page.get_by_role("dialog")).to_contain_text("(examiner)")


def test_a_second_tab_is_told_and_brought_up_to_date(window, visit, tab):
    other = visit(window.page.url)
    other.settle()
    window.click((200, 100))
    window.press("Delete")
    other.click((400, 100))
    other.press("Delete")
    expect(other.page.get_by_role("alert")).to_contain_text("changed in another window")
    expect(other.count("Vessel")).to_have_text("11")
    other.button("Continue").click()
    other.click((400, 100))
    other.press("Delete")

    # The click that brings a window to the front must not land on what has changed behind it.
    window.open("Features")
    window.page.locator("#next .segments button").first.evaluate(
        """(button) => { dispatchEvent(new Event("focus")); button.click(); }"""
    )
    expect(window.page.get_by_role("dialog")).to_contain_text("was not made")
    expect(window.page.get_by_role("dialog").locator(".entry")).to_have_count(1)
    assert [each.edit.action for each in tab.folder.corrections()] == ["delete", "delete"]


def test_dropped_files_errors_and_typed_text_appear_as_plain_words(window, picture):
    page, markup = window.page, "<img src=x onerror=fail()>"
    page.evaluate(
        """(bytes) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], "good.jpg"));
            dataTransfer.items.add(new File(["text"], "bad.jpg"));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        list(picture(1)),
    )
    expect(page.get_by_role("alert")).to_contain_text("bad.jpg")
    expect(page.locator(".card b")).to_have_text(["cross.jpg", "good.jpg"])
    window.open("Case")
    page.get_by_label("Exhibit").fill(markup)
    window.press("Enter")
    expect(page.locator("h1")).to_have_text(markup)
    expect(page.locator(".entry")).to_contain_text(markup)
