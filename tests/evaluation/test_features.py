import pytest

from xylokey.anatomy import CODES, Counts, Feature
from xylokey.evaluation.features import Known, outcomes, tally


def coded(chances):
    return {
        code: Feature(code, "borderline", chances[code]) if code in chances else Feature(code, "not observed")
        for code in CODES
    }


@pytest.mark.parametrize(
    ("chances", "present", "variable", "expected"),
    [
        ({9: 0.6, 10: 0.4}, {9, 10}, (), {9: "hits", 10: "misses"}),
        ({9: 0.6, 10: 0.4}, (), (), {9: "false_alarms", 10: "rejections"}),
        ({9: 0.9}, {10}, {9}, {}),
        ({3: 0.1, 4: 0.2, 5: 0.7}, {4, 5}, (), {3: "rejections", 5: "hits"}),
        ({3: 0.4, 4: 0.3, 5: 0.3}, {4, 5}, (), {3: "false_alarms", 4: "misses"}),
        ({3: 0.1, 4: 0.2, 5: 0.7}, (), (), {}),
    ],
    ids=["has", "lacks", "variable or unseen", "one of two classes", "wrong class", "set not recorded"],
)
def test_outcomes(chances, present, variable, expected):
    assert dict(outcomes(coded(chances), Known(frozenset(present), frozenset(variable)))) == expected


def test_specimens_are_counted_by_code():
    has, lacks = Known(frozenset({9})), Known(frozenset())
    counts = tally([(coded({9: 1}), has), (coded({9: 1}), has), (coded({9: 1}), lacks)])
    assert (counts[9], counts[10]) == (Counts(hits=2, false_alarms=1), Counts())
