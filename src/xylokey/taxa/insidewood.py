"""InsideWood's way of writing the taxa of a record."""

import re

from xylokey.taxa.names import Taxon, family_name, scientific_name, species_of

_FAMILY = re.compile(r"\s*([A-Z]+AE\b(?:\s+[A-Z]+AE\b|\s+S\.\s?(?:STR|L)\.)*)?\s*(.*)", re.DOTALL)
_COMMON_NAMES = re.compile(r"\(([^()]*)\)\s*$")


def parse_taxa(text: str) -> tuple[Taxon, ...]:
    """Read "MORACEAE Milicia excelsa (Welw.) C.C.Berg (IROKO)|Synonym: MORACEAE Chlorophora excelsa".

    A variety that stands beside its own species is folded into it. Tentative names are left out.
    """
    taxa: dict[str, Taxon] = {}
    last = None
    for part in text.split("|"):
        prefix, _, entry = part.rpartition(":")
        match = _FAMILY.fullmatch(entry)
        assert match is not None
        brackets = _COMMON_NAMES.search(match[2])
        listed = brackets[1] if brackets and brackets[1].isupper() and not brackets[1].endswith(".") else ""
        name = scientific_name(match[2].replace(f"({listed})", ""))
        is_synonym = prefix.strip().lower() == "synonym"
        if name is None or (prefix and not is_synonym) or (is_synonym and last is None):
            continue
        if not is_synonym:
            last = species_of(name) if species_of(name) in taxa else name
        assert last is not None
        taxon = taxa.get(last) or Taxon(last, family_name(match[1] or ""))
        common = (word.strip().lower() for word in listed.split(",") if word.strip())
        taxa[last] = Taxon(
            last,
            taxon.family,
            tuple(dict.fromkeys(other for other in (*taxon.synonyms, name) if other != last)),
            tuple(dict.fromkeys((*taxon.common_names, *common))),
        )
    return tuple(taxa.values())
