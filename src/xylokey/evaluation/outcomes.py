"""What the product says of one held-out specimen, set against what it is."""

from collections import Counter
from dataclasses import dataclass

from xylokey.identification import Specimen
from xylokey.identification.conclusion import conclude
from xylokey.identification.ranking import Ranking
from xylokey.identification.records import Conclusion
from xylokey.identification.verdict import declared_rows, finding
from xylokey.taxa import genus_of

MOST_FALSE_NAMES = 100
"""Of each kind. They are spread evenly over the alphabet."""


@dataclass(frozen=True)
class Outcome:
    species: str
    specimen: str
    best_species: str | None
    """Among the learned species."""
    species_probability: float | None
    """That of `best_species`, as a result would show it."""
    species_place: int | None
    """Of the true species among the learned ones, from 1. None where it was not learned."""
    best_genus: str
    """Among all genera, described ones included."""
    genus_probability: float
    genus_place: int | None
    genus_learned: bool
    conclusion: Conclusion
    verdicts: dict[str, dict[str, int]]
    """For each kind of declared name, how often each verdict was given."""

    @property
    def genus(self) -> str:
        return genus_of(self.species)

    @property
    def named(self) -> bool:
        return self.conclusion.rank in ("species", "genus")

    @property
    def wrong(self) -> bool:
        """The conclusion names taxa, and the specimen belongs to none of them."""
        return bool(self.conclusion.taxa) and {self.species, self.genus}.isdisjoint(self.conclusion.taxa)


def outcome(specimen: Specimen, ranking: Ranking, *, verdicts: bool = False) -> Outcome:
    field = ranking.field
    learned = [row for row in ranking.candidates if field.learned[row]]
    species, genera = [field.taxa[row].name for row in learned], [field.genera[g] for g in ranking.genera]
    return Outcome(
        specimen.species,
        specimen.name,
        species[0] if learned else None,
        float(ranking.probabilities[learned[0]]) if learned else None,
        _place(specimen.species, species),
        genera[0],
        float(ranking.genus_probabilities[ranking.genera[0]]),
        _place(specimen.genus, genera),
        specimen.genus in map(genus_of, species),
        conclude(ranking),
        _verdicts(specimen, ranking) if verdicts else {},
    )


def _place(name: str, ranked: list[str]) -> int | None:
    return ranked.index(name) + 1 if name in ranked else None


def _verdicts(specimen: Specimen, ranking: Ranking) -> dict[str, dict[str, int]]:
    """Declares the true name, every learned species of another genus, and every other described genus."""
    field = ranking.field
    family = field.names.families.get(specimen.genus)
    names = {"true": {specimen.species: None}}
    for taxon, learned, kin in zip(field.taxa, field.learned, field.in_learned_genus, strict=True):
        if taxon.genus != specimen.genus and (learned or not kin):
            kind = (
                "unplaced"
                if not (family and taxon.family)
                else "kin"
                if taxon.family == family
                else "unrelated"
            )
            name = taxon.name if learned else f"{taxon.genus} spp."
            names.setdefault(kind if learned else f"described_{kind}", {})[name] = None
    tried = {kind: sorted(found)[:: 1 + len(found) // MOST_FALSE_NAMES] for kind, found in names.items()}
    return {
        kind: dict(Counter(finding(ranking, declared_rows(field, (name,))[0]) for name in found))
        for kind, found in tried.items()
    }
