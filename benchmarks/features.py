"""Error rates of the IAWA features: on simulated wood, and against descriptions of real wood.

    python benchmarks/features.py [--woods N] [--cache DIR]

It prints its tables, and writes the counts that weight the ranking and the rates that reports quote.
"""

import argparse
import hashlib
import itertools
import json
import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

from real import DATA, HERE, rows, split
from scipy.stats import binomtest

from xylokey.anatomy import CODES, Counts, Feature, code_features, measure, pool
from xylokey.evaluation.features import Known, likeliest, tally
from xylokey.imaging import ArrayPixels, open_image
from xylokey.segmentation import Segmenter, Structures
from xylokey.simulation import Wood, random_wood, simulate
from xylokey.taxa import load_reference

PACKAGE = HERE.parent / "src" / "xylokey"
FIRST_SEED = 9_000_000
"""Neither the segmenter nor the rules were tuned on woods from here on."""
FIELDS = (("cross", (580, 740), 3.0), ("cross", (580, 740), 3.0), ("tangential", (620, 900), 2.4))
SETS = {"porosity": (3, 4, 5), "vessel diameter": (40, 41, 42, 43), "vessel density": (46, 47, 48, 49, 50)}
DESCRIBED_AS = {
    "Quercus group Evergreen Oaks": ("Quercus acuta", "Quercus glauca", "Quercus salicina"),
    "Quercus group Red Oaks": ("Quercus rubra", "Quercus velutina"),
    "Quercus group White Oaks": tuple(
        f"Quercus {name}"
        for name in "alba crispula garryana macrocarpa michauxii robur serrata stellata".split()
    ),
    "Acer mono": ("Acer pictum subsp. mayrii",),
    "Betula alleghaniensis": ("Betula lutea",),
    "Carya ovata": ("Hicoria ovata",),
    "Carya tomentosa": ("Hicoria alba",),
    "Castanea spp.": ("Castanea dentata",),
    "Cinnamomum japonicum": ("Cinnamomum yabunikkei",),
    "Fraxinus americana": ("white ash (Fraxinus americana)",),
    "Fraxinus latifolia": ("Fraxinus oregona",),
    "Liriodendron tulipifera": ("yellow poplar (Liriodendron tulipifera)",),
    "Nyssa spp.": ("Nyssa sylvatica",),
    "Prunus serotina": ("Padus serotina",),
    "Robinia pseudoacacia": ("Robinia pseudacacia",),
}

Scored = tuple[dict[int, Feature], Known]


@dataclass(frozen=True)
class Specimen:
    name: str
    known: Known
    images: list[tuple[Path, str, float | None]]
    """Each with its plane and scale."""

    @property
    def split(self) -> str:
        return "scoring" if any(split(path) == "scoring" for path, _, _ in self.images) else "development"

    @property
    def in_kyoto(self) -> bool:
        return self.name.startswith("kyoto/")


def real_specimens() -> Iterator[Specimen]:
    """Those whose taxon has a description."""
    images = defaultdict(list)
    for folder, table in (("kyoto", "collection.csv"), ("sections", "images.csv")):
        for row in rows(DATA / folder / table):
            taxon, source = (
                row.get("species") or row["taxon"],
                row.get("specimen") or row["path"].split("/")[0],
            )
            scale = float(row["um_per_px"] or 0) or None
            images[f"{folder}/{source}", taxon].append((DATA / folder / row["path"], row["section"], scale))
    described = load_reference().by_taxon
    renamed = {name: taxon for taxon, names in DESCRIBED_AS.items() for name in names}
    for (source, taxon), own in images.items():
        if descriptions := described.get(renamed.get(taxon, taxon)):
            yield Specimen(f"{source} {taxon}", Known.described(descriptions), own)


def simulated_woods(count: int, first_seed: int) -> Iterator[tuple[int, Wood]]:
    """Random woods, each the next that has the feature seen least so far, so that rare ones get scored."""
    seeds, seen = itertools.count(first_seed), Counter()
    for _ in range(count):
        rarest = min(CODES, key=seen.__getitem__)
        seed, wood = next((seed, wood) for seed in seeds if rarest in (wood := random_wood(seed)).codes)
        seen.update(wood.codes)
        yield seed, wood


def coded(images: list[tuple[Structures, float | None]]) -> dict[int, Feature]:
    return code_features(pool([measure(structures, scale) for structures, scale in images]))


class Bench:
    """Simulates and segments, and keeps both in `cache` if there is one."""

    def __init__(self, cache: Path | None) -> None:
        self.segmenter, self.cache = Segmenter(), cache

    def kept(self, key: object, make: Callable[[], object]):
        if self.cache is None:
            return make()
        file = self.cache / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.pickle"
        if not file.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            file.write_bytes(pickle.dumps(make()))
        return pickle.loads(file.read_bytes())

    def segmented(self, name: object, pixels, section: str, scale: float | None) -> Structures:
        key = (self.segmenter.fingerprint, name)
        return self.kept(key, lambda: self.segmenter(pixels, um_per_px=scale, section=section))

    def simulated(self, seed: int, wood: Wood) -> tuple[Scored, Scored]:
        """From the true outlines, and from the segmenter's."""
        true, found = [], []
        for number, (section, size, scale) in enumerate(FIELDS):
            options = {"size": size, "um_per_px": scale, "seed": 3 * seed + number, "angle_deg": seed % 9 - 4}
            scene = self.kept((wood, section, options), lambda s=section, o=options: simulate(wood, s, **o))
            true.append((scene.truth, scale))
            found.append((self.segmented((wood, options), ArrayPixels(scene.image), section, scale), scale))
        return (coded(true), Known(wood.codes)), (coded(found), Known(wood.codes))

    def real(self, specimen: Specimen) -> Scored:
        images = [
            (
                self.segmented(path.relative_to(DATA).as_posix(), open_image(path)[0].pixels, section, scale),
                scale,
            )
            for path, section, scale in specimen.images
        ]
        return coded(images), specimen.known


def agreement(scored: list[Scored], codes: tuple[int, ...]) -> tuple[int, int]:
    """Specimens whose measured class is allowed, of those whose description gives one.

    One that has no measured class is wrong, unless the wood may be ring-porous and so has no density.
    """
    right = asked = 0
    for features, known in scored:
        allowed = known.allowed(codes)
        if allowed and not (features[codes[0]].state == "not applicable" and known.allowed([3])):
            right, asked = right + (likeliest(features, codes) in allowed), asked + 1
    return right, asked


def rate(what: str, right: int, n: int, unit: str, woods: str, kind: str) -> dict[str, object]:
    low, high = binomtest(n - right, n).proportion_ci(method="wilson")
    figures = {"value": round(1 - right / n, 4), "low": round(low, 4), "high": round(high, 4)}
    return {"what": what, **figures, "n": n, "unit": unit, "woods": woods, "kind": kind}


def errors(counts: Counts) -> str:
    hits, misses, false_alarms, rejections = astuple(counts)
    return " | ".join(
        f"{k}/{n}" if n else "–"
        for k, n in ((misses, hits + misses), (false_alarms, false_alarms + rejections))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--woods", type=int, default=120)
    parser.add_argument(
        "--cache", type=Path, help="keeps scenes and outlines; empty it if the simulator changes"
    )
    options = parser.parse_args()
    bench = Bench(options.cache)
    true, found = zip(
        *itertools.starmap(bench.simulated, simulated_woods(options.woods, FIRST_SEED)), strict=True
    )
    real = [(specimen, bench.real(specimen)) for specimen in real_specimens()]
    parts = {kind: [scored for s, scored in real if s.split == kind] for kind in ("development", "scoring")}
    columns = {"true outlines": tally(true), "simulated": tally(found)} | {
        k: tally(v) for k, v in parts.items()
    }

    print(f"{len(found)} simulated woods; real specimens:", {kind: len(part) for kind, part in parts.items()})
    print("| Code |", " | ".join(f"{name}: missed | false" for name in columns), "|")
    for code in CODES:
        print(f"| {code} |", " | ".join(errors(column[code]) for column in columns.values()), "|")
    lines = (
        f'  "{code}": '
        + json.dumps({"simulated": astuple(columns["simulated"][code]), "real": astuple(counts)})
        for code, counts in columns["development"].items()
    )
    (PACKAGE / "anatomy" / "reliability.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")

    rates = []
    for kind in parts:
        kyoto = [scored for specimen, scored in real if specimen.split == kind and specimen.in_kyoto]
        for name, codes in SETS.items():
            right, n = agreement(kyoto, codes)
            print(f"kyoto, {kind}: {name} {right} of {n}")
            if kind == "scoring":
                what = f"Class of {name} not one that the species' description allows"
                rates.append(rate(what, right, n, "specimens", "Japanese hardwoods at 8 µm per pixel", kind))
    for name, column in columns.items():
        hits, misses, false_alarms, rejections = map(sum, zip(*map(astuple, column.values()), strict=True))
        print(
            f"{name}: missed {misses} of {hits + misses}, false {false_alarms} of {false_alarms + rejections}"
        )
        if name in ("simulated", "scoring"):
            woods = (
                "simulated hardwoods"
                if name == "simulated"
                else "temperate hardwoods, against their descriptions"
            )
            rates += [
                rate(
                    "IAWA features of the wood that were coded absent",
                    hits,
                    hits + misses,
                    "features",
                    woods,
                    name,
                ),
                rate(
                    "IAWA features coded present that the wood lacks",
                    rejections,
                    false_alarms + rejections,
                    "features",
                    woods,
                    name,
                ),
            ]
    file = PACKAGE / "report" / "error_rates" / "features.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(rates, indent=2, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
