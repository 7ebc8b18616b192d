"""Rank one document's readings of a question against each other and a look-up, and say how sure the first is.

The weights are fitted by benchmarks/fit_tallies.py.
"""

import math
from collections.abc import Hashable, Sequence
from typing import Protocol, TypeVar

from doctally.features import Features, planner_weights, probability, weigh
from doctally.question import Cue
from doctally.tally.interpretations import Interpretation

LONG_SHOT = 9  # a candidate that scores this much less than the best is no reading
MAX_LOOKUP_SHARE = 0.5  # the probability that no set is meant, from which the question is looked up
WORTH_SHOWING = 0.18  # the confidence below which it is too
LIKELY = 0.4  # likewise for a question that may have one answer, and for running text, where the reader does well
_FROM_PROSE = ("shape: phrases", "shape: names", "shape: compounds")


class Rankable(Protocol):
    features: Features

    @property
    def things(self) -> tuple[Hashable, ...]:
        """One for each item, equal where two candidates mean the same by it."""


C = TypeVar("C", bound=Rankable)


def readings_of(candidates: Sequence[C], lookup: Features, weights: Features) -> tuple[list[Interpretation[C]], float]:
    """The readings, best first, and the probability that none of them is meant."""
    scored = sorted(((weigh(c.features, weights), c) for c in candidates), key=lambda pair: -pair[0])
    best = scored[0][0]
    powers = [(math.exp(score - best), candidate) for score, candidate in scored if score > best - LONG_SHOT]
    lookup_power = math.exp(min(weigh(lookup, weights) - best, 50)) if lookup else 0
    total = lookup_power + sum(power for power, _ in powers)
    readings: dict[Hashable, Interpretation[C]] = {}
    for power, candidate in powers:
        readings.setdefault(candidate.things, Interpretation(candidate, 0)).share += power / total
    return sorted(readings.values(), key=lambda reading: -reading.share), lookup_power / total


def doubts(readings: Sequence[Interpretation[C]], lookup_share: float) -> Features:
    """What the confidence in the first reading is fitted on: its rivals, and its own features.

    The factors let the first kind outweigh the second, under a penalty that is the same for all weights.
    """
    first, *others = readings
    agreeing = [other for other in others if len(other.candidate.things) == len(first.candidate.things)]
    return {
        "": 2,
        "share": math.log(max(first.share, 0.01) / max(1 - first.share, 0.01)),
        "margin": 4 * (first.share - (others[0].share if others else 0)),
        "share of the look-up": 4 * lookup_share,
        "share of others with its count": 6 * sum(other.share for other in agreeing),
        "unrivalled, but from the recogniser": first.candidate.features.get("some name rests on the recogniser", 0)
        * (not others),
        **first.candidate.features,
    }


def confidence(readings: Sequence[Interpretation[C]], lookup_share: float) -> float:
    return probability(doubts(readings, lookup_share), planner_weights()["confidence"])


def is_meant(cue: Cue, best: Rankable, confidence: float, lookup_share: float) -> bool:
    """Whether the tally is a better answer than a look-up."""
    if best.features.get("nothing ties it to the noun") or lookup_share >= MAX_LOOKUP_SHARE:
        return False
    if cue == "open":
        return confidence >= LIKELY and len(best.things) > 1
    is_from_prose = cue != "list" and any(map(best.features.get, _FROM_PROSE))
    return confidence >= (LIKELY if is_from_prose else WORTH_SHOWING)
