"""The 32-species experiment on SIMULATED specimens that vary from tree to tree, for both methods.

    python benchmarks/identification_simulated.py [--trees N] [--segment] [--cache DIR] [--out DIR]

Without --segment the simulator's true outlines are measured, so the segmenter's errors are not included.
"""

import argparse
import hashlib
import pickle
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from xylokey.anatomy import measure
from xylokey.collection import Collection, Measured, measured
from xylokey.evaluation import splits
from xylokey.evaluation.outcomes import outcome
from xylokey.evaluation.pages import write_study
from xylokey.evaluation.scores import score
from xylokey.evaluation.studies import run_studies
from xylokey.identification import Model, SeenImage, Specimen, observe
from xylokey.identification.flags import cites_flags
from xylokey.identification.ranking import rank
from xylokey.identification.verdict import judge
from xylokey.imaging import ArrayPixels
from xylokey.segmentation import Segmenter
from xylokey.simulation import described_wood, simulate, vary
from xylokey.taxa import genus_of, load_reference
from xylokey.taxa.lookup import groups

EPITHETS = {
    "Acer": "rubrum",
    "Albizia": "ferruginea",
    "Cyrilla": "racemiflora",
    "Dalbergia": "cochinchinensis cultrata frutescens oliveri stevensonii",
    "Diospyros": "crassiflora virginiana",
    "Entandrophragma": "angolense cylindricum",
    "Gleditsia": "triacanthos",
    "Guarea": "cedrata laurentii",
    "Intsia": "bijuga",
    "Juglans": "nigra",
    "Lovoa": "trichilioides",
    "Melia": "azedarach",
    "Milicia": "excelsa",
    "Nauclea": "diderrichii",
    "Pericopsis": "elata",
    "Piptadeniastrum": "africanum",
    "Pistacia": "chinensis",
    "Pterocarpus": "angolensis erinaceus macrocarpus soyauxii",
    "Quercus": "alba",
    "Robinia": "pseudoacacia",
    "Swietenia": "macrophylla",
    "Triplochiton": "scleroxylon",
}
SPECIES = [f"{genus} {epithet}" for genus, epithets in EPITHETS.items() for epithet in epithets.split()]
FIELDS = [("cross", (440, 440), 3.0)] * 6 + [("tangential", (340, 420), 2.4)] * 4
REFERENCE = load_reference()
MAHOGANIES = [n for n in REFERENCE.taxa if genus_of(n) in ("Swietenia", "Khaya") and n not in SPECIES]
"""Never learned. They are only declared as sapele."""


def trees(species: str, count: int, cache: Path | None, segmenter: Segmenter | None) -> Iterator[Measured]:
    description = REFERENCE.by_taxon[species if species in REFERENCE.taxa else groups()[species]][0]
    seed = int(hashlib.sha256(species.encode()).hexdigest()[:6], 16) * 1000
    wood = described_wood(description.present, description.variable, seed=seed)
    for tree in range(count):
        file = cache and cache / f"{species} {tree} {bool(segmenter)}.pickle"
        if file and file.exists():
            scenes = pickle.loads(file.read_bytes())
        else:
            own, first = vary(wood, seed + tree), seed + tree * len(FIELDS)
            scenes = [
                simulate(own, section, size=size, um_per_px=scale, seed=first + n, flaws=bool(segmenter))
                for n, (section, size, scale) in enumerate(FIELDS)
            ]
            if file:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(pickle.dumps(scenes))
        images = []
        for scene in scenes:
            found, scale = scene.truth, scene.um_per_px
            if segmenter:
                found = segmenter(ArrayPixels(scene.image), um_per_px=scale, section=found.section)
            images.append(SeenImage("", found, scale, measure(found, scale)))
        yield measured(species, f"tree {tree + 1}", observe(images, detector=None))


def tangential(member: Measured) -> Specimen:
    return member.part([place for place, section in enumerate(member.sections) if section == "tangential"])


def report(members: list[Measured], strangers: list[Measured], folds: int) -> None:
    veneers = {member.specimen: tangential(member) for member in members + strangers}
    for method in ("anatomy", "codes", None):
        whole, veneer, verdicts = [], [], []
        for kept, held in splits.by_specimen([member.specimen for member in members], folds):
            model = Model(method, kept) if method else None
            whole += [outcome(each, rank(each.reading, REFERENCE, model)) for each in held]
            veneer += [outcome(each, rank(veneers[each].reading, REFERENCE, model)) for each in held]
            mahoganies = [e for e in held if e.genus == "Swietenia"] + [e.specimen for e in strangers]
            for each in (*mahoganies, *map(veneers.get, mahoganies)):
                ranking = rank(each.reading, REFERENCE, model)
                verdicts.append(judge(ranking, "sapele", cites_flags(ranking, ranking.candidates[:20])))
        print(f"\nSIMULATED, {f'method {method}' if method else 'descriptions alone'}")
        for name, outcomes in (("both planes", whole), ("tangential alone", veneer)):
            figures = {
                "species first": sum(o.species_place == 1 for o in outcomes),
                "genus first": sum(o.genus_place == 1 for o in outcomes),
                "genus or species concluded": sum(o.named for o in outcomes),
                "wrong taxon concluded": sum(o.wrong for o in outcomes),
            }
            print(f"  {name}, of {len(outcomes)}:", ", ".join(f"{k} {n}" for k, n in figures.items()))
        if method:
            found = score([(o.species, o.best_species) for o in whole])
            print(f"  precision {found.precision:.3f}, recall {found.recall:.3f}, F1 {found.f1:.3f}")
        passed = [v for v in verdicts if v.verdict == "consistent"]
        unflagged = [v for v in verdicts if v.verdict != "not consistent" and not v.not_excluded]
        print(
            f"  Swietenia and Khaya declared as sapele, {len(verdicts)} trials: consistent {len(passed)}, "
            f"neither rejected nor flagged {len(unflagged)}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trees", type=int, default=3, help="specimens of each species")
    parser.add_argument("--segment", action="store_true", help="use the shipped segmenter's outlines")
    parser.add_argument("--cache", type=Path, help="keeps the simulated scenes")
    parser.add_argument("--out", type=Path, help="also run the studies, and write them here")
    args = parser.parse_args()
    segmenter = Segmenter() if args.segment else None
    members = [each for name in SPECIES for each in trees(name, args.trees, args.cache, segmenter)]
    strangers = [each for name in MAHOGANIES for each in trees(name, 1, args.cache, segmenter)]
    outlines = "the segmenter's outlines" if segmenter else "true outlines"
    print(f"SIMULATED: {len(SPECIES)} species, {args.trees} trees each, {outlines}")
    report(members, strangers, args.trees)
    if args.out:
        args.out.mkdir(parents=True)
        collection = Collection(f"32 species, {outlines}", tuple(members), None)
        write_study(run_studies(replace(collection, simulated=True)), args.out)


if __name__ == "__main__":
    main()
