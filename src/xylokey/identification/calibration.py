"""Turns likenesses into probabilities that hold on specimens which the model has not seen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from xylokey.identification.likeness import Comparer, Likeness
from xylokey.identification.observation import Reading
from xylokey.identification.specimens import Specimen
from xylokey.identification.variables import Floats, log_sum
from xylokey.taxa import genus_of

LEARNED_SHARE = 0.7
"""Of a learned genus's prior, the part of its learned species. The rest is for those that were not learned."""
FOLDS, MOST_TRIALS = 10, 150
ASSUMED, ASSUMED_SD = np.array([np.log(0.4), 0.0, 0.0]), np.array([0.5, 1.0, 0.5])
"""The parameters where no trial says otherwise: the logarithm of `power`, `familiarity`, and that of `trust`."""


@dataclass(frozen=True, eq=False)
class Odds:
    """Calibrated logarithms of odds against a genus that was not learned."""

    own: Floats
    congener: Floats
    """For each learned species: that the wood is a relative which was not learned, and is most like that one."""

    @property
    def learned(self) -> float:
        return float(log_sum(np.concatenate([self.own, self.congener])))


@dataclass(frozen=True)
class Calibration:
    power: float
    """What a likelihood ratio is raised to. Traits are less independent and less normal than is assumed."""
    familiarity: float
    trust: float
    """The log odds that the genus was learned at all are `familiarity` + `trust` * those that `power` gives."""
    trials: int = 0

    def odds(self, likeness: Likeness, priors: Floats) -> Odds:
        own = np.log(LEARNED_SHARE * priors) + self.power * likeness.own
        congener = np.log((1 - LEARNED_SHARE) * priors) + self.power * likeness.congener
        learned = np.logaddexp(log_sum(own), log_sum(congener))
        unlearned = np.logaddexp(0, log_sum(np.log(priors) + self.power * likeness.stranger)) - np.log(2)
        shift = self.familiarity * bool(likeness.compared) + self.trust * (learned - unlearned) - learned
        return Odds(own + shift, congener + shift)


def species_priors(species: Sequence[str], *, by_genus: bool) -> Floats:
    """They sum to 1."""
    _, genus, sizes = np.unique([genus_of(name) for name in species], return_inverse=True, return_counts=True)
    return 1 / (len(sizes) * sizes[genus]) if by_genus else np.full(len(species), 1 / len(species))


@dataclass(frozen=True, eq=False)
class _Trial:
    kind: Literal["own", "congener", "stranger"]
    likeness: Likeness
    priors: Floats
    right: Floats
    """0 for the species that make the answer right, and minus infinity for the others."""

    def log_probability(self, calibration: Calibration) -> float:
        odds = calibration.odds(self.likeness, self.priors)
        right = 0 if self.kind == "stranger" else log_sum(getattr(odds, self.kind) + self.right)
        return float(right - np.logaddexp(0, odds.learned))


def calibrate(
    specimens: Sequence[Specimen],
    fit: Callable[[Sequence[Specimen]], Comparer],
    view: Callable[[Reading], Reading],
    *,
    by_genus: bool,
) -> Calibration:
    """Fit to specimens that are held out alone, with their species, and with their genus, and seen by `view`."""
    from scipy.optimize import minimize

    trials = [trial for trial in _trials(specimens, fit, view, by_genus) if trial.likeness.compared]
    counts = {kind: sum(trial.kind == kind for trial in trials) for kind in ("own", "congener", "stranger")}
    # The trials are weighted to the priors. They reuse the specimens, so together they count as those do.
    shares = {"own": LEARNED_SHARE / 2, "congener": (1 - LEARNED_SHARE) / 2, "stranger": 1 / 2}
    familiar = counts["own"] + counts["congener"]
    total = 2 * min(familiar, counts["stranger"]) or familiar
    weights = np.array([min(total * shares[trial.kind] / counts[trial.kind], 1) for trial in trials])

    def calibration(parameters: Floats) -> Calibration:
        return Calibration(
            float(np.exp(parameters[0])), float(parameters[1]), float(np.exp(parameters[2])), len(trials)
        )

    def loss(parameters: Floats) -> float:
        tried = calibration(parameters)
        fit = weights @ np.array([trial.log_probability(tried) for trial in trials])
        return float((((parameters - ASSUMED) / ASSUMED_SD) ** 2).sum() / 2 - fit)

    return calibration(minimize(loss, ASSUMED, method="L-BFGS-B", options={"ftol": 1e-6}).x)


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
            priors = species_priors(comparer.species, by_genus=by_genus)
            for s in held:
                right = [
                    name == s.species if kind == "own" else genus_of(name) == s.genus
                    for name in comparer.species
                ]
                yield _Trial(kind, comparer.compare(view(s.reading)), priors, np.where(right, 0, -np.inf))
