"""A case whose outlines are known exactly, the app round it, and a browser."""

import io
import os
import shutil
import subprocess
import sys
from itertools import product
from threading import Thread

import numpy as np
import pytest
import shapely
from PIL import Image
from werkzeug.serving import make_server

from xylokey.case import Identifiers, Settings
from xylokey.errors import InputError
from xylokey.review import Shelf, create_app
from xylokey.segmentation import Directions, Outline, Structures

WIDTH, HEIGHT, UM_PER_PX = 1000, 500, 2.0
"""Two square millimetres."""


def picture(seed=0, size=(WIDTH, HEIGHT)):
    blotches = np.random.default_rng(seed).integers(60, 200, (25, 50, 3), np.uint8)
    encoded = io.BytesIO()
    Image.fromarray(blotches).resize(size, Image.Resampling.BICUBIC).save(encoded, "JPEG")
    return encoded.getvalue()


class Grid:
    """Finds the same in every image.

    Outlines 0 to 11 are vessels at x = 200, 400, 600, 800 and y = 100, 250, 400, row by row. They are
    120 µm wide in the first two rows and 60 µm in the last, and the later the less certain.
    12 to 14 are rays at x = 300, 500, 700, and 15 is parenchyma.
    """

    fingerprint = "grid"

    def __call__(self, pixels, *, um_per_px=None, section=None):
        if pixels.width < 100:
            raise InputError("too small for this detector")
        vessels = [
            Outline("vessel", shapely.Point(x, y).buffer(30 if y < 400 else 15), 0.99 - place / 100)
            for place, (y, x) in enumerate(product((100, 250, 400), (200, 400, 600, 800)))
        ]
        rays = [Outline("ray", shapely.box(x - 5, 0, x + 5, HEIGHT), 0.9) for x in (300, 500, 700)]
        outlines = (*vessels, *rays, Outline("parenchyma", shapely.box(40, 200, 140, 300), 0.6))
        upright = Directions(np.full((1, 1), np.pi / 2), WIDTH)
        return Structures(pixels.width, pixels.height, section or "cross", upright, outlines)


class Tab:
    """Asks what the page asks, and like it remembers the last state that it was sent."""

    def __init__(self, shelf, name):
        self.shelf, self.name, self.folder = shelf, name, shelf.desk(name).folder
        self.client, self.url = create_app(shelf).test_client(), f"/cases/{name}/"
        self.reload()

    def get(self, path, **options):
        return self.client.get(self.url + path, buffered=True, **options)

    def post(self, path, **options):
        return self.client.post(self.url + path, buffered=True, **options)

    def reload(self):
        return self._adopt(self.get("state"))

    def upload(self, files):
        parts = [(io.BytesIO(content), name) for name, content in files.items()]
        return self._adopt(self.post("images", data={"images": parts}))

    def send(self, kind, **fields):
        if kind in ("gesture", "scale", "section", "set aside"):
            fields.setdefault("image", self.state["images"][0]["key"])
        return self.post("edits", json={"revision": self.state["revision"], "edit": {"kind": kind, **fields}})

    def edit(self, kind, **fields):
        return self._adopt(self.send(kind, **fields))

    def draw(self, action, *ids, shape=None, **fields):
        polygons = [[list(shape.exterior.coords)]] if shape else []
        return self.edit("gesture", action=action, ids=ids, polygons=polygons, **fields)

    @property
    def result(self):
        return self.shelf.desk(self.name).latest()

    @property
    def density(self):
        return self.result.measurements["vessels_per_mm2"].mean

    def shapes(self, layer):
        return [outline.shape for outline in self.result.images[0].outlines if outline.layer == layer]

    def _adopt(self, response):
        assert response.status_code == 200, response.text
        self.state = response.json
        return self.state


@pytest.fixture(name="picture")
def _picture():
    return picture


@pytest.fixture
def open_tab(monkeypatch):
    """Opens a stored case, or else starts one with one image."""
    monkeypatch.setattr("xylokey.pipeline.bench.load_detector", lambda segmenter: Grid())

    def open_(folder, **settings):
        shelf = Shelf(folder, Settings(um_per_px=UM_PER_PX, **settings))
        if shelf.folders():
            return Tab(shelf, folder.name)
        tab = Tab(shelf, shelf.start(Identifiers(examiner="A. Examiner")))
        tab.upload({"cross.jpg": picture()})
        return tab

    return open_


@pytest.fixture
def tab(open_tab, tmp_path):
    return open_tab(tmp_path / "case")


@pytest.fixture
def serve():
    """Serves a tab's case from this process, and returns its address."""
    servers = []

    def start(tab):
        servers.append(server := make_server("127.0.0.1", 0, create_app(tab.shelf), threaded=True))
        Thread(target=server.serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{server.port}{tab.url}"

    yield start
    for server in servers:
        server.shutdown()


@pytest.fixture
def launch():
    """Runs `xylokey review` as a user does, and returns the process and its address."""
    processes = []

    def start(*words):
        command = [sys.executable, "-m", "xylokey", "review", "--no-browser", *map(str, words)]
        processes.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return process, process.stdout.readline().split()[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("needs Chromium on PATH or in $CHROMIUM")
    expect.set_options(timeout=60_000)
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


class Window:
    """A page in Chromium. Points are in the image's pixels."""

    def __init__(self, page):
        self.page = page

    def settle(self):
        """Wait until everything is saved and the image lies still."""
        self.page.wait_for_selector("#saving.saved")
        self.page.evaluate("""async () => {
            const { viewer } = await import("/static/viewer/viewer.js");
            do await new Promise(requestAnimationFrame);
            while (!viewer.world.getItemCount() || viewer.isAnimating());
        }""")

    def on_screen(self, point):
        return self.page.evaluate(
            """async ([x, y]) => {
                const { view } = await import("/static/viewer/viewer.js");
                const { left, top } = document.getElementById("stage").getBoundingClientRect();
                return [left + view.x + x * view.scale, top + view.y + y * view.scale];
            }""",
            list(point),
        )

    def click(self, point):
        self.page.mouse.click(*self.on_screen(point))

    def drag(self, first, *rest):
        self.page.mouse.move(*self.on_screen(first))
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*self.on_screen(point), steps=2)
        self.page.mouse.up()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def open(self, panel):
        self.page.get_by_role("tab", name=panel).click()

    def count(self, layer):
        return (
            self.page.get_by_role("group", name="Layers").get_by_role("button", name=layer).locator("small")
        )


@pytest.fixture
def visit(browser):
    """Opens a window. No script may fail in it, and it may ask nothing of any other address."""
    context = browser.new_context(viewport={"width": 1366, "height": 700})
    context.set_default_timeout(60_000)
    faults, asked = [], []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("request", lambda request: asked.append(request.url))

    def open_(address):
        page = context.new_page()
        page.goto(address)
        return Window(page)

    yield open_
    context.close()
    assert not faults
    assert all(url.removeprefix("blob:").startswith("http://127.0.0.1:") for url in asked)
