import numpy as np
import pytest
import shapely
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from xylokey.evaluation.detection import Count, score_outlines
from xylokey.imaging import rasterise
from xylokey.segmentation import Directions, Outline, Structures


def truth(outlines, side=400, **options):
    return Structures(side, side, "cross", Directions(np.zeros((1, 1)), side), tuple(outlines), **options)


def square(x, y, side=10, layer="vessel", score=1.0):
    return Outline(layer, shapely.box(x, y, x + side, y + side), score)


@pytest.mark.parametrize("count", [150, 3000])
def test_many_objects_scored_against_themselves_are_all_found(count):
    vessels = [square(12 * (n % 60), 12 * (n // 60)) for n in range(count)]
    score = score_outlines([truth(vessels, 800)], [vessels])["vessel"]
    assert (score.ap50, score.ap75, score.map, score.f1) == pytest.approx((1, 1, 1, 1))
    assert score.counts == (Count(0, count, count, count),)


def test_an_overlap_of_two_thirds_passes_four_of_the_ten_thresholds():
    score = score_outlines([truth([square(0, 0)])], [[square(2, 0)]])["vessel"]
    assert (score.ap50, score.ap75, score.map) == pytest.approx((1, 0, 0.4))


def test_nothing_found_scores_zero_and_nothing_true_is_not_scored():
    scores = score_outlines([truth([square(0, 0)]), truth([])], [[square(0, 0, layer="ray")], []])
    assert list(scores) == ["vessel"]
    assert (scores["vessel"].map, scores["vessel"].f1) == (0, 0)


def test_what_is_found_in_an_excluded_area_is_not_false():
    true = [square(0, 0, score=0.5), square(100, 100, 100, "excluded")]
    score = score_outlines([truth(true)], [[square(120, 120), square(150, 150), true[0]]])["vessel"]
    assert score.map == pytest.approx(1)
    assert score.counts == (Count(0, 1, 1, 1),)


def test_a_layer_is_not_scored_where_nobody_outlined_it():
    vessel, ray = square(0, 0), square(50, 50, layer="ray")
    truths = [truth([one], surveyed=frozenset([one.layer])) for one in (vessel, ray)]
    scores = score_outlines(truths, [[vessel, ray]] * 2)
    assert [score.counts for score in scores.values()] == [(Count(0, 1, 1, 1),), (Count(1, 1, 1, 1),)]


def test_faint_guesses_are_ranked_but_not_counted():
    score = score_outlines([truth([square(0, 0)])], [[square(0, 0, score=0.01)]])["vessel"]
    assert (score.map, score.counts[0].found) == (pytest.approx(1), 0)


@pytest.mark.parametrize("seed", range(3))
def test_crowded_images_score_as_in_plain_coco(seed):
    rng = np.random.default_rng(seed)

    def disc(centre, radius, layer="vessel"):
        return Outline(layer, shapely.Point(centre).buffer(radius), rng.random())

    centres = rng.uniform(10, 190, (3, 40, 2))
    truths = [truth([*(disc(c, 9) for c in image), disc((50, 50), 30, "excluded")], 200) for image in centres]
    found = [[disc(c + rng.normal(0, 2, 2), 9) for c in [*image[5:], *image[:20] + 6]] for image in centres]

    def data_set(images):
        coco = COCO()
        every = [(place, outline) for place, outlines in enumerate(images) for outline in outlines]
        coco.dataset = {
            "images": [{"id": place, "width": 200, "height": 200} for place in range(3)],
            "categories": [{"id": 1}],
            "annotations": [
                {"id": number, "image_id": place, "category_id": 1, "area": 1, "score": outline.score}
                | {"iscrowd": outline.layer == "excluded"}
                | {
                    "segmentation": mask.encode(
                        np.asfortranarray(rasterise(outline.shape, 200, 200), np.uint8)
                    )
                }
                for number, (place, outline) in enumerate(every, 1)
            ],
        }
        coco.createIndex()
        return coco

    plain = COCOeval(data_set([each.outlines for each in truths]), data_set(found))
    for step in (plain.evaluate, plain.accumulate, plain.summarize):
        step()
    score = score_outlines(truths, found)["vessel"]
    assert 0.1 < score.map < 0.9
    assert (score.map, score.ap50, score.ap75) == pytest.approx(plain.stats[:3])
