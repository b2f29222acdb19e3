"""`xylokey search`."""

from typing import Annotated

from typer import Argument, Option

import xylokey
from xylokey.cli.console import say
from xylokey.cli.options import ReferenceOption

Criteria = Annotated[
    list[str],
    Argument(
        metavar="FEATURES",
        help='IAWA codes with p (present), a (absent), r (required) or e (required absent): "5p 42p 118r".',
    ),
]
Mismatches = Annotated[
    int, Option(metavar="N", help="How many p and a features may fail. r and e never may.")
]


def search(criteria: Criteria, mismatches: Mismatches = 0, reference: ReferenceOption = None) -> None:
    """List the descriptions that have some features: an offline key with InsideWood's syntax."""
    from xylokey.taxa import CITES_NOTICE, listing_of, load_reference

    descriptions = load_reference(reference)
    matches = xylokey.search(" ".join(criteria), mismatches=mismatches, reference=descriptions)
    lines, listed = [], False
    for match in matches:
        taxa = match.description.taxa
        listings = (listing_of(taxon.name, descriptions.regions(taxon.name)) for taxon in taxa)
        appendices = sorted({listing.appendix for listing in listings if listing})
        listed |= bool(appendices)
        details = {
            "record": [match.description.record or ""],
            "CITES": appendices,
            "fails": match.mismatches,
            "variable or unknown": match.uncertain,
        }
        remarks = [
            taxa[0].family,
            *(f"{label} {' '.join(words)}" for label, words in details.items() if any(words)),
        ]
        lines.append(f"{', '.join(taxon.name for taxon in taxa)}  ({'; '.join(filter(None, remarks))})")
    say("\n".join(lines) or "No description has these features. Try --mismatches to allow for a slip.")
    say(f"{len(matches)} of {len(descriptions.descriptions)} match, in {descriptions.name}.", style="dim")
    if listed:
        say(CITES_NOTICE, style="dim")
