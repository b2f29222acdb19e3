"""The offline key, and the search strings that it shares with InsideWood."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike

from xylokey.errors import InputError
from xylokey.taxa.codes import CODES
from xylokey.taxa.descriptions import Description
from xylokey.taxa.reference import Reference, load_reference

# The codings that each letter accepts: present, absent, required present and required absent.
_ACCEPTS = {
    "p": ("present", "variable", "unknown"),
    "a": ("absent", "variable", "unknown"),
    "r": ("present",),
    "e": ("absent",),
}


@dataclass(frozen=True)
class Match:
    description: Description
    mismatches: tuple[str, ...]
    """The criteria that it fails, such as "42p"."""
    uncertain: tuple[str, ...]
    """The criteria that it meets only because the feature is variable or unknown."""


def parse_criteria(text: str) -> dict[int, str]:
    """ "5p 42p 118r" as {5: "p", 42: "p", 118: "r"}."""
    criteria: dict[int, str] = {}
    # InsideWood echoes a search with its allowance appended, and users paste that back.
    text = re.sub(r"\bwith \d+ allowable mismatch(es)?", "", text.lower())
    for word in re.findall(r"[^\s,;]+", text):
        match = re.fullmatch(r"([0-9]{1,3})([pare])", word)
        if not match or int(match[1]) not in CODES:
            raise InputError(
                f"{word!r} is not a feature: write an IAWA code from 1 to 221 and p (present), a (absent), "
                "r (required present) or e (required absent), as in 42p"
            )
        code, letter = int(match[1]), match[2]
        if criteria.setdefault(code, letter) != letter:
            raise InputError(f"feature {code} is given twice, as {code}{criteria[code]} and {word}")
    return criteria


def parse_features(text: str) -> dict[int, bool]:
    """What an examiner saw: "29p 118a" is {29: True, 118: False}."""
    return {code: letter in "pr" for code, letter in parse_criteria(text).items()}


def search_string(features: Mapping[int, bool]) -> str:
    return " ".join(f"{code}{'p' if features[code] else 'a'}" for code in sorted(features))


def search(
    criteria: str, *, mismatches: int = 0, reference: Reference | str | PathLike[str] | None = None
) -> list[Match]:
    """The descriptions that meet a search string such as "5p 42p 118r", the closest first.

    `mismatches` is how many `p` and `a` criteria may fail; `r` and `e` never may. `reference` is an
    InsideWood export or a table of descriptions, in place of the embedded ones.
    """
    wanted = parse_criteria(criteria)
    if not wanted:
        raise InputError('there is nothing to search for: give features, as in "5p 42p 118r"')
    if mismatches < 0:
        raise InputError(f"the allowed mismatches must be 0 or more, not {mismatches}")
    matches = []
    for description in load_reference(reference).descriptions:
        codings = {f"{code}{letter}": description.coding(code) for code, letter in wanted.items()}
        failed = tuple(term for term, coding in codings.items() if coding not in _ACCEPTS[term[-1]])
        if len(failed) <= mismatches and all(term[-1] in "pa" for term in failed):
            uncertain = tuple(term for term, coding in codings.items() if coding in ("variable", "unknown"))
            matches.append(Match(description, failed, uncertain))
    return sorted(matches, key=lambda m: (len(m.mismatches), len(m.uncertain), m.description.taxa[0].name))
