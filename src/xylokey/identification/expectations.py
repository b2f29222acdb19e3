"""What each described taxon leads one to expect of a specimen, and of an observer who can be wrong."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from xylokey.anatomy import error_rates
from xylokey.identification.variables import Floats, Variable, known_mean
from xylokey.taxa import CODES, Description, Reference, genus_of
from xylokey.taxa.codes import GEOGRAPHY

MISSED = 0.15
"""How often a feature that one record gives is missing from another of the same species."""
UNEXPECTED = 0.2
"""How often a feature that a record leaves out is found anyway, as a share of how common it is."""
NEVER = 0.01
"""No single observation is impossible: records hold slips."""
NEXT_CLASS = 0.1
"""The weight of a class next to a described one, against 1 for that class."""
LOOSE = 0.3
"""The chance of a feature that is left out, where one that anatomists code in its place is given."""
_CODED_INSTEAD = {
    6: (11,), 7: (8,), 8: (7,), 11: (6,), 75: (78,), 76: (77,), 77: (76, 86), 78: (75, 79), 79: (78, 80, 83),
    80: (81, 82, 83), 81: (80,), 82: (80,), 83: (80, 85), 85: (83, 86), 86: (77, 85, 87), 99: (101,),
    101: (99,), 118: (119, 122), 119: (118, 122), 122: (118, 119),
}  # fmt: skip
SIMULATED_TRIALS = 6
"""All trials of a feature on simulated wood count as this many on real wood, which is harder."""
_USUAL_SHARE, _USUAL_GENERA = 0.2, 3
"""A small reference says little about how common a feature is, so three imagined genera steady it."""


@dataclass(frozen=True, eq=False)
class Expectations:
    """Rows of shares, indexed by code: 1 present, 0.5 variable, 0 absent, NaN unknown."""

    taxa: dict[str, Floats]
    """The mean of a taxon's distinct descriptions, so that a repeated record changes nothing."""
    genera: dict[str, Floats]
    usual: Floats
    """Of the average wood, with every genus counted once."""

    def outcomes(self, variable: Variable, shares: Floats, *, by_examiner: bool) -> Floats:
        """The chance of reporting each outcome, (rows, outcomes), for rows of shares."""
        usual = self.usual[list(variable.codes)]
        given = shares[:, variable.codes]
        if variable.is_set:
            recorded = np.nansum(given, axis=1, keepdims=True) > 0
            weights = np.where(recorded, np.nan_to_num(given, nan=LOOSE), usual)
            shown = _slipped(weights, NEXT_CLASS)
            return shown if by_examiner else _slipped(shown, _class_slips(variable.codes))
        code = variable.codes[0]
        instead = np.nan_to_num(shares[:, _CODED_INSTEAD.get(code, (code,))]).max(axis=1)
        floor = np.maximum(NEVER + UNEXPECTED * usual, LOOSE * instead * (code in _CODED_INSTEAD))
        top = 1 - MISSED * (1 - usual)
        shown = np.where(np.isnan(given[:, 0]), usual, floor + (top - floor) * given[:, 0])
        if not by_examiner:
            sensitivity, false_alarms = _rates(code)
            shown = false_alarms + (sensitivity - false_alarms) * shown
        return np.column_stack([shown, 1 - shown])

    def reliability(self, code: int, *, present: bool) -> float:
        """The chance that an automatic finding is right, in the average wood."""
        (sensitivity, false_alarms), usual = _rates(code), float(self.usual[code])
        if present:
            return usual * sensitivity / (usual * sensitivity + (1 - usual) * false_alarms)
        return (
            (1 - usual) * (1 - false_alarms) / ((1 - usual) * (1 - false_alarms) + usual * (1 - sensitivity))
        )

    def usual_outcomes(self, variable: Variable, *, by_examiner: bool) -> Floats:
        """The same for the average wood."""
        nothing_known = np.full((1, len(self.usual)), np.nan)
        return np.asarray(self.outcomes(variable, nothing_known, by_examiner=by_examiner)[0])


@lru_cache(maxsize=2)
def expectations(reference: Reference) -> Expectations:
    distinct = {
        name: {(d.present, d.variable, d.doubtful): d for d in descriptions}.values()
        for name, descriptions in reference.by_taxon.items()
    }
    taxa = {name: _mean([_shares(d) for d in descriptions]) for name, descriptions in distinct.items()}
    members: dict[str, list[Floats]] = {}
    for name, shares in taxa.items():
        members.setdefault(genus_of(name), []).append(shares)
    genera = {genus: _mean(rows) for genus, rows in members.items()}
    rows = np.array([*genera.values()]).reshape(-1, len(CODES) + 1)
    known = np.isfinite(rows)
    # Past the anatomy a blank is unknown, so counting only what is known would make every colour universal.
    known[:, GEOGRAPHY[-1] :] = True
    usual = (np.nansum(rows, axis=0) + _USUAL_SHARE * _USUAL_GENERA) / (known.sum(axis=0) + _USUAL_GENERA)
    return Expectations(taxa, genera, usual)


def _shares(description: Description) -> Floats:
    shares = np.zeros(len(CODES) + 1)
    shares[list(description.unknown)] = np.nan
    shares[list(description.variable)] = 0.5
    shares[list(description.present)] = 1
    return shares


def _mean(rows: list[Floats]) -> Floats:
    return rows[0] if len(rows) == 1 else known_mean(rows)


def _slipped(weights: Floats, slip: float | Floats) -> Floats:
    """Spread each class over its neighbours, by `slip` for each step."""
    steps = np.arange(weights.shape[1])
    kernel = np.maximum(slip ** np.abs(steps[:, None] - steps), NEVER)
    spread = weights @ (kernel / kernel.sum(axis=1, keepdims=True))
    return np.asarray(spread / spread.sum(axis=1, keepdims=True))


@cache
def _rates(code: int) -> tuple[float, float]:
    """The sensitivity and false alarm rate of an automatic feature. Equal rates give it no weight."""
    real, simulated = error_rates()[code].real, error_rates()[code].simulated

    def blend(count: int, others: int, on_simulated: float) -> float:
        return (count + SIMULATED_TRIALS * on_simulated + 0.5) / (count + others + SIMULATED_TRIALS + 1)

    false_alarms = blend(real.false_alarms, real.rejections, simulated.false_alarm_rate)
    return max(blend(real.hits, real.misses, simulated.sensitivity), false_alarms), false_alarms


@cache
def _class_slips(codes: tuple[int, ...]) -> Floats:
    """For each class, as a column: the weight of a neighbour that gives it its measured rate of misses."""
    sensitivities = np.array([[_rates(code)[0]] for code in codes])
    return np.asarray(np.minimum((1 - sensitivities) / sensitivities / 2, 1.0))
