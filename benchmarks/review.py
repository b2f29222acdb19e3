"""How fast the review app pans, zooms and follows an edit, on simulated wood.

    python benchmarks/review.py [OUTLINES...]

It needs the extra `test`, and Chromium on PATH.
"""

import math
import shutil
import sys
import time
from dataclasses import replace
from itertools import product
from pathlib import Path
from queue import Queue
from tempfile import TemporaryDirectory
from threading import Thread

import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright
from shapely.affinity import translate

from xylokey.api import open_case
from xylokey.case import CaseFolder, Detection
from xylokey.imaging import ArrayPixels
from xylokey.pipeline import image_key
from xylokey.pipeline.images import plan_images
from xylokey.review import Shelf, serve
from xylokey.review.desk import keep_record
from xylokey.segmentation import Cells, Directions, Segmenter
from xylokey.simulation import described_wood, simulate
from xylokey.taxa import load_reference

TAXON, UM_PER_PX, EDITS = "Swietenia macrophylla", 2.5, 10

FRAMES = """() => {
    window.frames_ms = [];
    let last = performance.now();
    const tick = (now) => { frames_ms.push(now - last); last = now; requestAnimationFrame(tick); };
    requestAnimationFrame(tick);
}"""
SELECT = """async (nth) => {
    const { ui, change } = await import("/static/store.js");
    const vessels = [...ui.outlines.values()].filter(({ layer }) => layer === "vessel");
    change({ selection: new Set([vessels[nth].id]) });
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done, 300)));
}"""
DELETE = """async () => {
    await (await import("/static/editing.js")).judge("delete");
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}"""


def tiled_case(folder: Path, outlines: int) -> str:
    """One simulated field and the segmenter's outlines of it, repeated until there are that many."""
    description = load_reference().by_taxon[TAXON][0]
    wood = described_wood(description.present, description.variable, seed=1)
    scene = simulate(wood, "cross", um_per_px=UM_PER_PX, seed=1, flaws=False)
    found = Segmenter()(ArrayPixels(scene.image), um_per_px=UM_PER_PX, section="cross")
    cells = found.parenchyma_cells
    fields = outlines / len(found.outlines)
    rows = max(round(math.sqrt(fields)), 1)
    columns = math.ceil(fields / rows)
    shifts = [(x * found.width, y * found.height) for x, y in product(range(columns), range(rows))]
    tiled = replace(
        found,
        width=columns * found.width,
        height=rows * found.height,
        ray_directions=Directions(
            np.tile(found.ray_directions.angles, (rows, columns)), found.ray_directions.spacing_px
        ),
        outlines=tuple(
            replace(o, shape=translate(o.shape, *shift)) for shift in shifts for o in found.outlines
        ),
        parenchyma_cells=Cells(
            np.concatenate([cells.centres + shift for shift in shifts]),
            np.tile(cells.covariances, (len(shifts), 1, 1)),
        ),
    )
    Image.fromarray(np.tile(scene.image, (rows, columns, 1))).save(file := folder / "cross.jpg", quality=90)
    bench = open_case(file, um_per_px=UM_PER_PX, section="cross", simulated=True)
    (plan,) = plan_images(
        bench.micrographs, um_per_px=UM_PER_PX, section="cross", profile=None, trust_scale=False
    )
    detection = Detection(tiled, "tiled", image_key(plan.micrograph))
    keep_record(CaseFolder(folder / "case"), bench.case, {plan.key: detection})
    return f"{len(tiled.outlines):,} outlines on {tiled.width:,} × {tiled.height:,} px"


def pan_and_zoom(page: Page) -> list[float]:
    """The time between frames, in ms, while the image is dragged round a circle at four magnifications."""
    page.evaluate(FRAMES)
    for _ in range(4):
        page.mouse.move(680, 400)
        page.mouse.down()
        for angle in np.linspace(0, 2 * np.pi, 30):
            page.mouse.move(580 + 100 * np.cos(angle), 400 + 100 * np.sin(angle))
        page.mouse.up()
        for _ in range(2):
            page.mouse.wheel(0, -120)
            page.wait_for_timeout(150)
    return page.evaluate("frames_ms")


def time_app(case: Path) -> None:
    addresses: Queue[str] = Queue()
    Thread(target=lambda: serve(Shelf(case), browser=False, announce=addresses.put), daemon=True).start()
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(300_000)
        session = browser.new_browser_cdp_session()

        def clocks() -> np.ndarray:
            """In ms: the time of day, the server's processor time, and the browser's."""
            browsing = sum(
                each["cpuTime"] for each in session.send("SystemInfo.getProcessInfo")["processInfo"]
            )
            return 1000 * np.array([time.perf_counter(), time.process_time(), browsing])

        def show(what: str, spent: np.ndarray) -> None:
            print(
                f"  {what}: {spent[0]:.0f} ms; processor time {spent[1]:.0f} server + {spent[2]:.0f} browser"
            )

        start = clocks()
        page.goto(addresses.get())
        page.wait_for_selector("#saving.saved")
        page.wait_for_selector(".progress", state="detached")
        show("opening", clocks() - start)
        edits = []
        for nth in range(EDITS):
            page.evaluate(SELECT, 3 * nth)
            start = clocks()
            page.evaluate(DELETE)
            edits.append(clocks() - start)
        show("deletion, median", np.median(edits, axis=0))
        show("deletion, longest", np.max(edits, axis=0))
        start = clocks()
        frames = pan_and_zoom(page)
        show("a frame while moving, mean", (clocks() - start) / len(frames))
        print(
            "  between frames: median {:.0f} ms, 95th percentile {:.0f} ms".format(
                *np.percentile(frames, [50, 95])
            )
        )


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or (1, 5000)):
        with TemporaryDirectory() as scratch:
            print(tiled_case(Path(scratch), count))
            time_app(Path(scratch, "case"))
