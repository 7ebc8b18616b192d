"""Rank one document's readings of a question, "none of these" among them, and say how sure the first is.

The weights are fitted by benchmarks/fit_tallies.py.
"""

import json
import math
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Generic, Protocol, TypeVar

from doctally.tally.looks import Features
from doctally.tally.question import Cue, TallyQuestion
from doctally.tally.stated import Stated
from doctally.tally.terms import GENERAL_NOUNS, MEASURES, VAGUE_NOUNS, near, terms
from doctally.tally.tree import Tree

LONG_SHOT = 9  # a candidate that scores this much less than the best is no reading
MAX_NONE = 0.5  # the probability that no series is meant
WORTH_SHOWING = 0.18  # confidences
LIKELY = 0.4
_OFTEN_FIGURES = MEASURES | set(terms("time point mark unit page"))
_OF_A_FIGURE = re.compile(
    r"(?i)\b(?:can|could|will|would|should|must|may|needs?|needed|each|per|by default|allowed|at most|maximum|minimum"
    r"|so far|roughly|about how|expected|estimated)\b"
)


class Rankable(Protocol):
    features: Features

    @property
    def things(self) -> tuple[Hashable, ...]:
        """One for each item, equal where two candidates mean the same by it."""


C = TypeVar("C", bound=Rankable)


@dataclass
class Reading(Generic[C]):
    """Candidates that give the same items."""

    candidate: C  # the best of them
    share: float


@cache
def fitted() -> dict[str, Features]:
    return json.loads(files("doctally.tally").joinpath("weights.json").read_text(encoding="utf-8"))


def weigh(features: Features, weights: Features) -> float:
    return sum(value * weights.get(name, 0.0) for name, value in features.items() if value)


def readings_of(candidates: Sequence[C], none: Features, weights: Features) -> tuple[list[Reading[C]], float]:
    """The readings, best first, and the probability that none of them is meant."""
    scored = sorted(((weigh(c.features, weights), c) for c in candidates), key=lambda pair: -pair[0])
    best = scored[0][0]
    powers = [(math.exp(score - best), candidate) for score, candidate in scored if score > best - LONG_SHOT]
    none_power = math.exp(min(weigh(none, weights) - best, 50)) if none else 0
    total = none_power + sum(power for power, _ in powers)
    readings: dict[Hashable, Reading[C]] = {}
    for power, candidate in powers:
        readings.setdefault(candidate.things, Reading(candidate, 0)).share += power / total
    return sorted(readings.values(), key=lambda reading: -reading.share), none_power / total


def none_features(question: TallyQuestion, tree: Tree, stated: Sequence[Stated]) -> Features:
    """What speaks for looking the answer up, or for there being none."""
    absent = [word for word in question.telling if not near(word.term) & tree.vocabulary]
    counting = question.cue == "count"
    features = {
        "": 1,
        f"asks {question.cue}": 1,
        "stated": counting * max((figure.fit for figure in stated), default=0) * bool(question.telling),
        "stated at all": counting and bool(stated),
        "stated large": counting and any(figure.number > 20 and figure.fit >= 0.5 for figure in stated),
        "noun is a measure": question.head in _OFTEN_FIGURES,
        "noun is absent": not near(question.head) & tree.vocabulary
        and question.head not in GENERAL_NOUNS | VAGUE_NOUNS,
        "noun is in no title": question.head not in tree.title_terms | VAGUE_NOUNS,
        "noun is a column of figures": counting
        and any(tree.blocks[position].kind == "table" for position in tree.places.get(question.head, [])),
        "names absent": any(word.form == "name" for word in absent),
        "words absent": min(len(absent), 3),
        "noun may be a verb": question.cue == "which" and _may_be_a_verb(question),
        "noun ends a long phrase": counting
        and sum(word.role == "modifier" and word.exact for word in question.words) > 1,
        "a figure may be meant": counting and bool(_OF_A_FIGURE.search(question.text)),
        "refers to the text": bool(question.hints),
        "has a condition": bool(question.conditions or question.aggregate),
        **{f"has a {word.role}": 1 for word in question.telling},
    }
    return {f"none: {name}".strip(" :"): float(value) for name, value in features.items()}


def _may_be_a_verb(question: TallyQuestion) -> bool:
    """As in "Which command deletes branches?"."""
    roles = [word.role for word in question.words]
    return roles[:2] == ["modifier", "head"] and len(roles) > 2 and not question.words[2].joint


def doubts(readings: Sequence[Reading[C]], none_share: float) -> Features:
    """What the confidence in the first reading is fitted on: its rivals, and its own features."""
    first, *others = readings
    things = set(first.candidate.things)
    agreeing = [other for other in others if len(other.candidate.things) == len(first.candidate.things)]
    overlapping = [other for other in others if things.intersection(other.candidate.things)]
    return {
        "": 2,
        "share": math.log(max(first.share, 1e-3) / max(1 - first.share, 1e-3)),
        "margin": 4 * (first.share - (others[0].share if others else 0)),
        "share of none": 4 * none_share,
        "share of others with its count": 6 * sum(other.share for other in agreeing),
        "share of others that overlap it": 4 * sum(other.share for other in overlapping),
        **first.candidate.features,
    }


def confidence(readings: Sequence[Reading[C]], none_share: float) -> float:
    return 1 / (1 + math.exp(-weigh(doubts(readings, none_share), fitted()["confidence"])))


def is_meant(cue: Cue, best: Rankable, confidence: float, none_share: float) -> bool:
    """Whether the tally is a better answer than a look-up. It takes more where the question may have one answer."""
    if best.features.get("nothing ties it to the noun") or none_share >= MAX_NONE:
        return False
    return confidence >= LIKELY and len(best.things) > 1 if cue == "open" else confidence >= WORTH_SHOWING
