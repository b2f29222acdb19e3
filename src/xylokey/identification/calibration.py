"""Turns likenesses into probabilities that hold on specimens which the model has not seen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from xylokey.identification.likeness import Comparer, Likeness
from xylokey.identification.observation import Reading
from xylokey.identification.specimens import Specimen
from xylokey.identification.variables import Floats, log_sum
from xylokey.taxa import genus_of

LEARNED_SHARE = 0.7
"""Of a learned genus's prior, the part of its learned species. The rest is for its others."""
FOLDS, MOST_TRIALS = 10, 150
ASSUMED, ASSUMED_SD = np.array([np.log(0.4), 0.0, 0.0]), np.array([0.5, 1.0, 0.5])
"""Where no trial says otherwise: the logarithm of `power`, `familiarity`, and that of `trust`."""


@dataclass(frozen=True, eq=False)
class Odds:
    """Calibrated logarithms of odds against a genus that was not learned."""

    own: Floats
    congener: Floats
    """For each learned species: that the wood is an unlearned relative, most like that one."""

    @property
    def learned(self) -> float:
        return float(log_sum(np.concatenate([self.own, self.congener])))


@dataclass(frozen=True)
class Calibration:
    power: float
    """What a likelihood ratio is raised to. Traits are less independent and less normal than is assumed."""
    familiarity: float
    trust: float
    """The log odds that the genus was learned are `familiarity` + `trust` * those that `power` gives."""
    trials: int = 0

    def odds(self, likeness: Likeness, priors: Floats) -> Odds:
        ratios = np.array([likeness.own, likeness.congener, likeness.stranger])
        return Odds(*self.weigh(ratios, np.log(priors)))

    def weigh(self, ratios: Floats, log_priors: Floats) -> tuple[Floats, Floats]:
        """`Odds` from ratios (3, ..., species), for any number of specimens at once."""
        own, congener, stranger = log_priors + self.power * ratios
        own, congener = own + np.log(LEARNED_SHARE), congener + np.log(1 - LEARNED_SHARE)
        learned = _log_total(own, congener)
        unlearned = np.logaddexp(0, _log_total(stranger)) - np.log(2)
        shift = self.familiarity + self.trust * (learned - unlearned) - learned
        return own + shift[..., None], congener + shift[..., None]


def _log_total(*parts: Floats) -> Floats:
    return np.asarray(np.logaddexp.reduce(np.concatenate(parts, axis=-1), axis=-1))


def species_priors(species: Sequence[str], *, by_genus: bool) -> Floats:
    """They sum to 1."""
    _, genus, sizes = np.unique([genus_of(name) for name in species], return_inverse=True, return_counts=True)
    return 1 / (len(sizes) * sizes[genus]) if by_genus else np.full(len(species), 1 / len(species))


@dataclass(frozen=True, eq=False)
class _Trial:
    kind: str
    """What the specimen is to the model: own, congener or stranger."""
    table: Floats
    """(5, species): the three likenesses, the log prior, and 0 for a species that makes the answer right.

    What is not so is minus infinity, as is the prior of a species that was held out.
    """


def calibrate(
    specimens: Sequence[Specimen],
    fit: Callable[[Sequence[Specimen]], Comparer],
    view: Callable[[Reading], Reading],
    *,
    by_genus: bool,
) -> Calibration:
    """Fit to specimens held out alone, with their species, and with their genus, and seen by `view`."""
    from scipy.optimize import minimize

    trials = list(_trials(specimens, fit, view, by_genus))
    if not trials:
        return _calibration(ASSUMED, 0)
    counts = {kind: sum(trial.kind == kind for trial in trials) for kind in ("own", "congener", "stranger")}
    # The trials are weighted to the priors. They reuse the specimens, so together they count as those do.
    shares = {"own": LEARNED_SHARE / 2, "congener": (1 - LEARNED_SHARE) / 2, "stranger": 1 / 2}
    familiar = counts["own"] + counts["congener"]
    total = 2 * min(familiar, counts["stranger"]) or familiar
    weights = np.array([min(total * shares[trial.kind] / counts[trial.kind], 1) for trial in trials])
    kinds, tables = np.array([t.kind for t in trials]), np.stack([t.table for t in trials], axis=1)

    def loss(parameters: Floats) -> float:
        own, congener = _calibration(parameters, 0).weigh(tables[:3], tables[3])
        right = _log_total(np.where((kinds == "own")[:, None], own, congener) + tables[4])
        fit = np.where(kinds == "stranger", 0, right) - np.logaddexp(0, _log_total(own, congener))
        return float((((parameters - ASSUMED) / ASSUMED_SD) ** 2).sum() / 2 - weights @ fit)

    return _calibration(minimize(loss, ASSUMED, method="L-BFGS-B", options={"ftol": 1e-6}).x, len(trials))


def _calibration(parameters: Floats, trials: int) -> Calibration:
    return Calibration(
        float(np.exp(parameters[0])), float(parameters[1]), float(np.exp(parameters[2])), trials
    )


def _trials(
    specimens: Sequence[Specimen],
    fit: Callable[[Sequence[Specimen]], Comparer],
    view: Callable[[Reading], Reading],
    by_genus: bool,
) -> Iterator[_Trial]:
    ordered = sorted(specimens, key=lambda specimen: (specimen.species, specimen.name))
    tried = {
        ordered[round(place)] for place in np.linspace(0, len(ordered) - 1, min(len(ordered), MOST_TRIALS))
    }
    genera = {genus: place for place, genus in enumerate(sorted({specimen.genus for specimen in ordered}))}
    species = {name: place for place, name in enumerate(sorted({specimen.species for specimen in ordered}))}
    splits = {
        "own": range(len(ordered)),
        "congener": [species[specimen.species] for specimen in ordered],
        "stranger": [genera[specimen.genus] for specimen in ordered],
    }
    for kind, numbers in splits.items():
        for fold in range(FOLDS):
            kept = [s for s, number in zip(ordered, numbers, strict=True) if number % FOLDS != fold]
            names = {s.species if kind == "own" else s.genus for s in kept}
            held = [
                s for s, number in zip(ordered, numbers, strict=True) if number % FOLDS == fold and s in tried
            ]
            held = [
                s for s in held if kind == "stranger" or (s.species if kind == "own" else s.genus) in names
            ]
            if not (kept and held):
                continue
            comparer = fit(kept)
            log_priors = np.log(species_priors(comparer.species, by_genus=by_genus))
            places = [species[name] for name in comparer.species]
            for s in held:
                if (found := comparer.compare(view(s.reading))).compared:
                    right = [
                        n == s.species if kind == "own" else genus_of(n) == s.genus for n in comparer.species
                    ]
                    table = np.full((5, len(species)), -np.inf)
                    table[:, places] = (
                        found.own,
                        found.congener,
                        found.stranger,
                        log_priors,
                        np.where(right, 0, -np.inf),
                    )
                    yield _Trial(kind, table)
