"""The CITES-listed taxa that the evidence does not exclude."""

from collections.abc import Collection

from xylokey.identification.field import Field
from xylokey.identification.ranking import EXCLUDED, Ranking
from xylokey.identification.records import CitesFlag
from xylokey.taxa import LISTINGS, Listing, genus_of, listing_of
from xylokey.taxa.reference import synonyms


def listing_for(field: Field, row: int) -> Listing | None:
    name, source = field.taxa[row].name, field.sources[row]
    return listing_of(synonyms().get(name, name), field.reference.regions(source or name))


def cites_flags(ranking: Ranking, shown: Collection[int]) -> tuple[CitesFlag, ...]:
    """Likeliest first. Where a whole genus is listed, its species beyond the `shown` rows share one flag."""
    field = ranking.field
    remaining = [int(row) for row in (ranking.standing >= EXCLUDED).nonzero()[0]]
    chances: dict[str, float] = {}
    listings: dict[str, Listing] = {}
    for row in remaining:
        if field.named[row] and (listing := listing_for(field, row)):
            name = field.taxa[row].name if row in shown else listing.taxon
            chances[name], listings[name] = chances.get(name, 0) + float(ranking.probabilities[row]), listing
    flags = [
        _flag(name, listings[name], chances[name])
        for name in sorted(chances, key=lambda name: -chances[name])
    ]

    # A listed species without a description goes with its genus, and an undescribed genus with its family.
    genera = {field.taxa[row].genus for row in remaining}
    families = {field.taxa[row].family for row in remaining}
    assessed = {*field.sources, *(taxon.name for taxon in field.taxa)}
    for name, listing in LISTINGS.items():
        genus = genus_of(name)
        unassessed = name not in chances and (name not in assessed or name.endswith(" spp."))
        if unassessed and (genus in genera or (genus not in field.genera and listing.family in families)):
            flags.append(_flag(name, listing, None))
    return tuple(flags)


def _flag(name: str, listing: Listing, probability: float | None) -> CitesFlag:
    return CitesFlag(
        name,
        listing.appendix,
        probability is not None,
        listing.annotation,
        listing.population,
        listing.products,
        listing.note,
        probability,
    )
