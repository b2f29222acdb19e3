"""Two candidates side by side: what was observed, and then where their descriptions differ."""

from typing import Any

from werkzeug.exceptions import NotFound

from xylokey.identification.records import Candidate, Evidence
from xylokey.pipeline import Result
from xylokey.report.content.opinion import SLIGHTEST_WEIGHT, evidence_rows
from xylokey.report.content.wording import factor
from xylokey.taxa import CODES, Reference


def candidate_named(result: Result, taxon: str) -> Candidate:
    for candidate in result.identification.candidates if result.identification else ():
        if candidate.taxon == taxon:
            return candidate
    raise NotFound(f"{taxon} is no longer among the leading candidates")


def compare(first: Candidate, second: Candidate, reference: Reference) -> dict[str, Any]:
    """Rows come with the most telling first. A weight above zero speaks for `first`."""
    sides = [{each.label: each for each in candidate.evidence} for candidate in (first, second)]
    observed = [_row([side.get(label) for side in sides]) for label in sides[0] | sides[1]]
    seen = {code for row in observed for code in row["codes"]}
    return {
        "observed": sorted(observed, key=lambda row: -abs(row["weight"])),
        "unobserved": [
            {"code": code.number, "label": code.label, "expected": says}
            for code in CODES.values()
            if code.plane and code.number not in seen
            if set(says := [_coding(each, code.number, reference) for each in (first, second)])
            == {"present", "absent"}
        ],
    }


def _row(pair: list[Evidence | None]) -> dict[str, Any]:
    first, second = (each.weight if each else 0.0 for each in pair)
    either = next(filter(None, pair))
    difference = Evidence(either.label, either.codes, either.observed, "", either.source, first - second)
    return evidence_rows([difference])[0] | {
        "expected": [each.expected if each else "not known" for each in pair],
        "factor": factor(abs(first - second)) if abs(first - second) >= SLIGHTEST_WEIGHT else "",
    }


def _coding(candidate: Candidate, code: int, reference: Reference) -> str:
    codings = {description.coding(code) for description in reference.by_taxon.get(candidate.taxon, ())}
    return codings.pop() if len(codings := codings - {"unknown"}) == 1 else "variable"
