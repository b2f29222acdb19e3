import pytest
from hypothesis import given
from hypothesis import strategies as st

from xylokey import InputError, search
from xylokey.taxa import Reference, Taxon, parse_features, search_string
from xylokey.taxa.descriptions import described
from xylokey.taxa.key import parse_criteria

FEATURES = st.dictionaries(st.integers(1, 221), st.booleans(), max_size=12)
KEY = Reference(
    "four codings",
    tuple(
        described(None, (Taxon(name),), ["5", *codes])
        for name, codes in {
            "present": ["118"],
            "variable": ["118v"],
            "unknown": ["118?"],
            "absent": [],
        }.items()
    ),
)


def names(criteria, **options):
    return [match.description.taxa[0].name for match in search(criteria, reference=KEY, **options)]


@pytest.mark.parametrize(
    ("criteria", "mismatches", "expected"),
    [
        ("118p", 0, ["present", "unknown", "variable"]),
        ("118a", 0, ["absent", "unknown", "variable"]),
        ("118r", 0, ["present"]),
        ("118e", 0, ["absent"]),
        ("118p", 1, ["present", "unknown", "variable", "absent"]),
        ("118r", 3, ["present"]),
        ("5a 118e", 0, []),
        ("5a 118e with 1 allowable mismatch", 1, ["absent"]),
    ],
)
def test_letters_and_mismatches(criteria, mismatches, expected):
    assert names(criteria, mismatches=mismatches) == expected


@given(FEATURES, st.sampled_from([" ", ",", "; ", "\n", "\u00a0"]), st.booleans())
def test_search_strings_survive_any_separator_and_case(features, separator, upper):
    text = search_string(features).replace(" ", separator)
    assert parse_features(text.upper() if upper else text) == features


@given(st.text("0123456789pare ,v?-٣", max_size=12) | st.text(max_size=12))
def test_any_text_is_understood_or_refused(text):
    try:
        criteria = parse_criteria(text)
    except InputError:
        return
    assert all(1 <= code <= 221 and letter in "pare" for code, letter in criteria.items())


@given(FEATURES.filter(bool))
def test_allowing_a_mismatch_loses_no_match(features):
    text = search_string(features)
    assert set(names(text)) <= set(names(text, mismatches=1))


@pytest.mark.parametrize("words", [["222p"], ["42"], ["5p 5a"], [" "], ["5p", "--mismatches", "-1"]])
def test_the_command_refuses_in_one_line(cli, words):
    assert cli("search", *words).refusal


def test_the_command_gives_records_and_listings(cli):
    shown = cli("search", "5p 42p", "118r").out
    assert "Pterocarpus angolensis  (Fabaceae; record 2108; CITES II" in shown
    assert "Quercus" not in shown
    assert "of 217 match" in shown
