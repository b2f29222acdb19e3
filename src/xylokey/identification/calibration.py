"""Turns likenesses into probabilities that hold on specimens which the model has not seen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xylokey.identification.likeness import Comparer, Likeness
from xylokey.identification.observation import Reading
from xylokey.identification.specimens import Specimen
from xylokey.identification.variables import Floats, log_sum
from xylokey.taxa import genus_of

LEARNED_SHARE = 0.7
"""Of a learned genus's prior, the part of its learned species. The rest is for its others."""
LOOK_ALIKES, MOST_GENERA = 3, 20
"""All unlearned genera together have the prior of this many learned ones, of which at most so many count."""
FOLDS, MOST_TRIALS = 10, 150
ASSUMED, ASSUMED_SD = np.array([np.log(0.4), 0.0, 0.0]), np.array([0.5, 1.0, 0.5])
"""Where no trial says otherwise: the logarithm of `power`, `familiarity`, and that of `trust`."""
SURE, LOWEST_BAR, FEWEST_STRANGERS = 0.9, 0.7, 20
"""The probability that a conclusion needs. With this many trials of unlearned genera it may be lower."""
STRANGERS_NAMED, MISNAMED = 0.15, 0.03
"""The shares of trials that may end in a wrong genus: if the true one was not learned, and if it was."""


@dataclass(frozen=True, eq=False)
class Odds:
    """For each learned species, calibrated logarithms of odds against a genus that was not learned."""

    own: Floats
    congener: Floats
    """That the wood is an unlearned species of the same genus, most like that one."""
    resemblance: Floats
    """No logarithm: the chance that the wood, if its genus was not learned, resembles that species."""

    @property
    def learned(self) -> float:
        return float(_log_total(self.own, self.congener))


@dataclass(frozen=True)
class Calibration:
    power: float
    """What a likelihood ratio is raised to. Traits are less independent and less normal than is assumed."""
    familiarity: float
    trust: float
    """The log odds that the genus was learned are `familiarity` + `trust` * those that `power` gives."""
    bar: float = SURE
    """The probability at which a learned genus is concluded."""

    def odds(self, likeness: Likeness) -> Odds:
        log_prior = -np.log(len(likeness.own))
        own, congener = self.weigh(np.array([likeness.own, likeness.congener, likeness.stranger]), log_prior)
        strangers = log_prior + self.power * likeness.stranger
        return Odds(own, congener, np.exp(strangers - np.logaddexp(0, log_sum(strangers))))

    def weigh(self, ratios: Floats, log_priors: Floats) -> tuple[Floats, Floats]:
        """`Odds.own` and `Odds.congener` from ratios (3, ..., species), for many specimens at once."""
        own, congener, stranger = log_priors + self.power * ratios
        own, congener = own + np.log(LEARNED_SHARE), congener + np.log(1 - LEARNED_SHARE)
        learned = _log_total(own, congener)
        unlearned = np.logaddexp(0, _log_total(stranger)) - np.log(2)
        shift = self.familiarity + self.trust * (learned - unlearned) - learned
        return own + shift[..., None], congener + shift[..., None]


def calibrate(
    specimens: Sequence[Specimen],
    fit: Callable[[Sequence[Specimen]], Comparer],
    view: Callable[[Reading], Reading],
) -> Calibration:
    """Fit to specimens held out alone, with their species, and with their genus, and seen by `view`."""
    genera = np.array([genus_of(name) for name in sorted({specimen.species for specimen in specimens})])
    prior = float(np.log(min(len(set(genera)), MOST_GENERA) / LOOK_ALIKES))
    if not (trials := list(_trials(specimens, fit, view))):
        return replace(_calibration(ASSUMED), familiarity=prior)
    kinds, true_genera, tables = (np.array(column) for column in zip(*trials, strict=True))
    found = _fitted(kinds, tables := tables.swapaxes(0, 1))
    found = replace(found, familiarity=found.familiarity + prior)
    return replace(found, bar=_bar(found, kinds, true_genera, tables, genera))


def _fitted(kinds: np.ndarray, tables: Floats) -> Calibration:
    """The trials are weighted to even odds. They reuse the specimens, so together they count as those do."""
    from scipy.optimize import minimize

    shares = {"own": LEARNED_SHARE / 2, "congener": (1 - LEARNED_SHARE) / 2, "stranger": 1 / 2}
    strangers = kinds == "stranger"
    total = 2 * min((~strangers).sum(), strangers.sum()) or (~strangers).sum()
    weights = np.array([min(total * shares[kind] / (kinds == kind).sum(), 1) for kind in kinds])

    def loss(parameters: Floats) -> float:
        own, congener = _calibration(parameters).weigh(tables[:3], tables[3])
        right = _log_total(np.where((kinds == "own")[:, None], own, congener) + tables[4])
        fit = np.where(strangers, 0, right) - np.logaddexp(0, _log_total(own, congener))
        return float((((parameters - ASSUMED) / ASSUMED_SD) ** 2).sum() / 2 - weights @ fit)

    return _calibration(minimize(loss, ASSUMED, method="L-BFGS-B", options={"ftol": 1e-6}).x)


def _bar(
    found: Calibration, kinds: np.ndarray, true: np.ndarray, tables: Floats, genera: np.ndarray
) -> float:
    """The lowest probability that keeps wrong genera within their limits."""
    own, congener = found.weigh(tables[:3], tables[3])
    chances = np.exp(np.logaddexp(own, congener) - np.logaddexp(0, _log_total(own, congener))[:, None])
    wrong = (chances @ np.equal.outer(genera, genera) * np.not_equal.outer(true, genera)).max(axis=1)
    limits = {"stranger": STRANGERS_NAMED, "own": MISNAMED}
    bars = [np.quantile(wrong[kinds == kind], 1 - limit) for kind, limit in limits.items() if kind in kinds]
    return float(max([LOWEST_BAR if (kinds == "stranger").sum() >= FEWEST_STRANGERS else SURE, *bars]))


def _calibration(parameters: Floats) -> Calibration:
    return Calibration(float(np.exp(parameters[0])), float(parameters[1]), float(np.exp(parameters[2])))


def _log_total(*parts: Floats) -> Floats:
    return np.asarray(np.logaddexp.reduce(np.concatenate(parts, axis=-1), axis=-1))


def _trials(
    specimens: Sequence[Specimen],
    fit: Callable[[Sequence[Specimen]], Comparer],
    view: Callable[[Reading], Reading],
) -> Iterator[tuple[str, str, Floats]]:
    """What each held-out specimen is to the rest, its genus, and a table (5, species).

    The rows are the three likenesses, the log prior, and 0 for the species that make the answer right. The
    other species have minus infinity there, as one that was held out has throughout.
    """
    ordered = sorted(specimens, key=lambda specimen: (specimen.species, specimen.name))
    spaced = np.linspace(0, len(ordered) - 1, min(len(ordered), MOST_TRIALS))
    tried = {ordered[round(place)] for place in spaced}
    genera = {genus: place for place, genus in enumerate(sorted({specimen.genus for specimen in ordered}))}
    species = {name: place for place, name in enumerate(sorted({specimen.species for specimen in ordered}))}
    splits = {
        "own": range(len(ordered)),
        "congener": [species[specimen.species] for specimen in ordered],
        "stranger": [genera[specimen.genus] for specimen in ordered],
    }
    for kind, numbers in splits.items():
        unit = str if kind == "own" else genus_of
        for fold in range(FOLDS):
            kept = [s for s, number in zip(ordered, numbers, strict=True) if number % FOLDS != fold]
            known = {unit(s.species) for s in kept}
            held = [s for s, n in zip(ordered, numbers, strict=True) if n % FOLDS == fold and s in tried]
            held = [s for s in held if kind == "stranger" or unit(s.species) in known]
            if not (kept and held):
                continue
            comparer = fit(kept)
            places = [species[name] for name in comparer.species]
            log_priors = np.full(len(places), -np.log(len(places)))
            for s in held:
                if (found := comparer.compare(view(s.reading))).compared:
                    right = np.where([unit(name) == unit(s.species) for name in comparer.species], 0, -np.inf)
                    table = np.full((5, len(species)), -np.inf)
                    table[:, places] = found.own, found.congener, found.stranger, log_priors, right
                    yield kind, s.genus, table
