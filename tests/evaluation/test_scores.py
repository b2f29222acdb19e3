import pytest
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support

from xylokey.evaluation import splits
from xylokey.evaluation.scores import rate, reliability, score
from xylokey.identification import Reading, Specimen


@pytest.mark.parametrize("count", [0, 1, 29, 32])
def test_intervals_are_wilsons(count):
    found = rate("", count, 32)
    assert (found.low, found.high) == pytest.approx(
        tuple(binomtest(count, 32).proportion_ci(method="wilson"))
    )


def test_more_trials_of_the_same_specimens_do_not_narrow_the_interval():
    assert rate("", 100, 200, specimens=10).low == rate("", 5, 10).low


def test_scores_agree_with_scikit_learn():
    true, given = "aaabbcd", "aabbxcc"
    found = score(list(zip(true, given, strict=True)))
    peer = precision_recall_fscore_support(list(true), list(given), average="weighted", zero_division=0)
    assert (found.precision, found.recall, found.f1) == pytest.approx(peer[:3])
    assert (found.accuracy, found.confusion["b"]) == (4 / 7, {"b": 1, "x": 1})


def test_overconfidence_shows_in_the_calibration():
    found = reliability([(0.95, True), (0.95, False), (0.5, True), (0.5, False)])
    assert found.expected_error == pytest.approx(0.225)


@pytest.mark.parametrize("count", [7, 120])
def test_each_specimen_is_held_out_once_and_never_learned_then(count):
    specimens = [Specimen(f"Genus{n % 3} species{n % 6}", str(n), Reading()) for n in range(count)]
    for folds, unit in ((splits.by_specimen(specimens), "name"), (splits.by_genus(specimens), "genus")):
        assert sorted(int(each.name) for fold in folds for each in fold.held) == list(range(count))
        for kept, held in folds:
            assert {getattr(each, unit) for each in kept}.isdisjoint(getattr(each, unit) for each in held)
