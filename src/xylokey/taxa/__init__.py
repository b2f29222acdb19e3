"""Descriptions, names and CITES listings."""

from xylokey.taxa.cites import CITES_DATE, CITES_NOTICE, LISTINGS, Listing, listing_of
from xylokey.taxa.codes import CLASS_SETS, CODES, Code
from xylokey.taxa.descriptions import Description
from xylokey.taxa.key import Match, parse_features, search, search_string
from xylokey.taxa.lookup import INSEPARABLE, MONOTYPIC, Names
from xylokey.taxa.names import Taxon, genus_of, scientific_name
from xylokey.taxa.reference import Reference, load_reference

__all__ = [
    "CITES_DATE",
    "CITES_NOTICE",
    "CLASS_SETS",
    "CODES",
    "INSEPARABLE",
    "LISTINGS",
    "MONOTYPIC",
    "Code",
    "Description",
    "Listing",
    "Match",
    "Names",
    "Reference",
    "Taxon",
    "genus_of",
    "listing_of",
    "load_reference",
    "parse_features",
    "scientific_name",
    "search",
    "search_string",
]
