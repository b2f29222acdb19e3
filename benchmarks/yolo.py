"""YOLOv8n-seg against xylokey's network: random weights, the same simulated scenes, the same CPU time.

python benchmarks/yolo.py [--minutes 3] [--scenes 60] [--table-5]

Needs the extras train and yolo. Both are scored on the frozen scenes, and are told the plane and the scale.
"""

import argparse
import itertools
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import frozen
import torch
from PIL import Image

from xylokey.annotations import Example
from xylokey.evaluation.detection import score_outlines
from xylokey.imaging import Entry, open_image
from xylokey.segmentation import Segmenter
from xylokey.segmentation.yolo import RANKED_SCORE, YoloDetector
from xylokey.training.annotated import Annotated
from xylokey.training.export import save
from xylokey.training.loop import Schedule, fit
from xylokey.training.network import Network
from xylokey.training.runs import AFRESH
from xylokey.training.samples import Batch
from xylokey.training.yolo import SETTINGS, train_yolo

FIRST_SEED = 1000
SHORT_RUN = {"imgsz": 320, "batch": 4, "nbs": 4, "optimizer": "AdamW", "lr0": 0.002, "warmup_epochs": 0}
"""Table 5 is meant for hours on a GPU: minutes on a CPU end within its warm-up. These take more steps."""
PILOT_STEPS = 12


def draw(folder, count):
    """Rays are outlined in tangential sections only, as they are scored."""
    for seed, section in zip(
        range(FIRST_SEED, FIRST_SEED + count), itertools.cycle(["cross", "tangential", "cross"])
    ):
        scene, file = frozen.draw(seed, section), folder / f"{seed}.jpg"
        Image.fromarray(scene.image).save(file, quality=80)
        layers = {"excluded", *(["vessel", "parenchyma"] if section == "cross" else ["ray"])}
        outlines = tuple(outline for outline in scene.truth.outlines if outline.layer in layers)
        if any(outline.layer != "excluded" for outline in outlines):
            yield Example(open_image(Entry(file.name, file, section, scene.um_per_px))[0], outlines)


def train_own(examples, folder, seconds):
    """A discarded pilot run sets the number of steps. Returns the detector and the time it took."""
    shipped = Segmenter().model
    images = [Annotated(example, shipped, None) for example in examples]
    for image in images:
        image.believed = image.um_per_px

    def batches(rng):
        while True:
            yield Batch.of([images[index].sample(rng) for index in rng.integers(len(images), size=7)])

    def run(steps, name):
        torch.manual_seed(0)
        clock, schedule = [], Schedule(1, steps, AFRESH.learning_rate)
        quiet = {"score": lambda _: {}, "progress": lambda *_: clock.append(process_time()), "workers": 0}
        network, _ = fit(Network(), batches, schedule, folder / f"{name}.pt", **quiet)
        return network, (clock[-1] - clock[0]) / (steps - 1)

    steps = round(seconds / run(PILOT_STEPS, "pilot")[1])
    network, pace = run(steps, "own")
    save(network, folder, {})
    print(f"xylokey: {steps} steps in {steps * pace:.0f} s")
    segmenter = Segmenter(folder)
    return lambda pixels, scale, section: segmenter._segment(pixels, section, scale).outlines, steps * pace


def train_peer(examples, folder, seconds, settings):
    clock = []

    def keep_time(trainer):
        clock.append(process_time())
        share = (clock[-1] - clock[0]) / seconds
        trainer.stop = share >= 1
        for group in trainer.optimizer.param_groups:
            group["lr"] = group["initial_lr"] * max(0.01, 1 - share)

    settings = settings | {"val": False, "plots": False, "cache": True}
    weights = train_yolo(
        examples, examples[:1], folder / "yolo", epochs=10**5, settings=settings, each_batch=keep_time
    )
    print(f"YOLOv8n-seg: {len(clock)} steps in {clock[-1] - clock[0]:.0f} s")
    return YoloDetector(weights, least_score=RANKED_SCORE).outlines


def report(name, detect):
    scenes = frozen.scenes()
    found = [detect(open_image(each.file)[0].pixels, each.um_per_px, each.truth.section) for each in scenes]
    for layer, score in score_outlines([scene.truth for scene in scenes], found).items():
        figures = f"AP50 {score.ap50:.3f}, AP75 {score.ap75:.3f}, mAP {score.map:.3f}"
        print(f"{name}: {layer} {figures}, {score.objects} objects", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=3, help="of CPU time, for each")
    parser.add_argument("--scenes", type=int, default=60)
    parser.add_argument("--table-5", action="store_true", help="the paper's settings, for long runs")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        examples = list(draw(folder := Path(name), options.scenes))
        own, seconds = train_own(examples, folder, 60 * options.minutes)
        report("xylokey", own)
        report(
            "YOLOv8n-seg", train_peer(examples, folder, seconds, SETTINGS if options.table_5 else SHORT_RUN)
        )


if __name__ == "__main__":
    main()
