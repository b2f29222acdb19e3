"""CITES listings of timbers, and which taxa each one covers."""

from collections.abc import Set
from dataclasses import dataclass

from xylokey.taxa.codes import read_data
from xylokey.taxa.names import genus_of, is_species, species_of

_DATA = read_data("cites")

CITES_DATE: str = _DATA["in_force_from"].isoformat()
CITES_NOTICE = (
    f"CITES listings as in force from {CITES_DATE}, from an unofficial compilation "
    "(glretief-ux/CITES-Timber-ID, CC BY 4.0). Check the listing and its annotation at Species+ "
    "(speciesplus.net). Wood anatomy shows neither origin nor legality."
)


@dataclass(frozen=True)
class Listing:
    taxon: str
    family: str
    appendix: str
    annotation: str | None
    products: str
    population: str
    regions: frozenset[int]
    """The IAWA geography codes of the population limit. Empty where the listing holds everywhere."""
    note: str | None


LISTINGS = {
    taxon: Listing(
        taxon,
        entry["family"],
        entry["appendix"],
        entry.get("annotation"),
        _DATA["annotations"][entry.get("annotation", "none")],
        entry.get("population", "All populations"),
        frozenset(entry.get("regions", ())),
        entry.get("note"),
    )
    for entry in _DATA["listing"]
    for taxon in entry["taxa"]
}


def listing_of(name: str, regions: Set[int] = frozenset()) -> Listing | None:
    """The listing that covers a taxon, given the geography codes of its descriptions, if it has any.

    Its own listing comes before its genus's. Where its range is unknown, a population limit may apply to it.
    """
    if own := LISTINGS.get(name) or LISTINGS.get(species_of(name)):
        return own
    listing = LISTINGS.get(f"{genus_of(name)} spp.")
    if listing and is_species(name) and regions and listing.regions and listing.regions.isdisjoint(regions):
        return None
    return listing
