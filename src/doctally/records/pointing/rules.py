"""Find the plainest rule that takes in what the user pointed at, and leaves out what they dropped.

A rule is a few traits, all of which a thing must have. Each trait has a cost, and so have each click that the rule does
not explain and a find whose things look unlike each other. The words of the question make a trait cheaper.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from math import log
from typing import NamedTuple

from doctally.records.pointing.pools import Pool, bits_of
from doctally.records.pointing.traits import LOOKS, PLACES, SAYINGS, SORTS, SOURCES, Trait
from doctally.text.terms import terms

UNEXPLAINED = 3.0  # a click that goes against the rule
UNLIKE = 5.0  # where no two of the things look alike in any way
LARGE = 0.6  # for each factor of e: examples that lie close together are seldom from a large set
FEW = {1: 3.0, 2: 0.8}  # people seldom count so few
LONG, SHORT_NAME = 1.0, 40  # a click on a word seldom means many more characters than that
PASSED = 1.0  # for each of up to two things that the user passed over
NEGATION = 1.5  # more, for a trait that things must lack
ASKED_FOR = 1.6  # less, for each of up to two words of the question
MAX_TRAITS, RULES_KEPT, CLICKS_READ = 4, 10, 3


class Rule(NamedTuple):
    cost: float
    traits: tuple[Trait, ...]
    found: int  # a mask


@dataclass
class Search:
    pool: Pool
    asked: Collection[str]  # the terms of the question
    examples: Sequence[int]  # for each click, the things that it may mean; the latest comes last
    dropped: int
    within: int = -1  # a rule is judged by what it finds among these
    passed: int = 0  # the unmarked things on the way to the latest click
    _asked_in: dict[Trait, frozenset[str]] = field(default_factory=dict)
    _looks: dict[int, list[int]] = field(default_factory=dict)

    def rules(self, start: Rule, traits: Collection[Trait], holding: int = -1) -> list[Rule]:
        """Return the best rule for each different find, the cheapest first. Each finds at least one of `holding`."""
        is_of_words = self.within == -1 and bool(self.pool.spots[0].end)
        ordered = sorted(traits, key=repr)  # so that equal costs are always settled the same way
        sources = [one for one in ordered if one.sort in SOURCES]
        # What one thing alone has makes no rule.
        others = [one for one in ordered if one.sort not in SOURCES and self.pool.with_trait(one).bit_count() > 1]
        best: dict[int, Rule] = {}
        latest = [start]
        for depth in range(MAX_TRAITS):
            usable = others if depth else sources if is_of_words else sources + others
            narrower = self._narrower(latest, usable, holding)
            latest = [rule for rule in narrower if rule.found not in best or rule.cost < best[rule.found].cost]
            best |= {rule.found: rule for rule in latest}
            latest = latest[:RULES_KEPT]
        return sorted(best.values(), key=lambda rule: rule.cost)

    def cost_of_find(self, found: int) -> float:
        against = (found & self.dropped).bit_count() + sum(not found & example for example in self.examples)
        if not (found := found & self.within):
            return float("inf")
        count, typical = found.bit_count(), next(filter(None, (found & one for one in self.examples)), found)
        looks = self._looks_of(typical.bit_length() - 1)
        shared = sum((found & look).bit_count() - 1 for look in looks)
        unlike = 1 - shared / (len(looks) * (count - 1)) if count > 1 and looks else 0
        spot = self.pool.spots[typical.bit_length() - 1]
        size = LARGE * log(count) + FEW.get(count, 0) + LONG * log(max((spot.end - spot.start) / SHORT_NAME, 1))
        return UNEXPLAINED * against + PASSED * min((found & self.passed).bit_count(), 2) + UNLIKE * unlike + size

    def _narrower(self, rules: Iterable[Rule], traits: Sequence[Trait], holding: int) -> list[Rule]:
        """Extend each rule by one more trait, in every way that still finds one of `holding`."""
        cheapest: dict[int, tuple[float, tuple[Trait, ...]]] = {}
        masks = [self.pool.with_trait(trait) for trait in traits]
        for rule in rules:
            spent = sum(map(_cost_of, rule.traits))
            said = frozenset[str]().union(*map(self._asked_for, rule.traits))
            for trait, mask in zip(traits, masks):
                if (found := rule.found & mask) & holding and trait not in rule.traits:
                    cost = spent + _cost_of(trait) - ASKED_FOR * min(len(said | self._asked_for(trait)), 2)
                    if found not in cheapest or cost < cheapest[found][0]:
                        cheapest[found] = cost, (*rule.traits, trait)
        judged = (
            Rule(cost + self.cost_of_find(found), its_traits, found) for found, (cost, its_traits) in cheapest.items()
        )
        return sorted(judged, key=lambda rule: rule.cost)

    def _asked_for(self, trait: Trait) -> frozenset[str]:
        """Return the question's terms that a trait has. Those of the document's title tell no part from another."""
        if trait not in self._asked_in:
            words = self.pool.described_by.get(trait, trait.words if trait.sort in SAYINGS else "")
            said = set(terms(words)) - self.pool.tree.subject
            self._asked_in[trait] = frozenset(() if trait.negated else said.intersection(self.asked))
        return self._asked_in[trait]

    def _looks_of(self, bit: int) -> list[int]:
        if bit not in self._looks:
            self._looks[bit] = [self.pool.with_trait(one) for one in self.pool.traits[bit] if one.sort in LOOKS]
        return self._looks[bit]


def traits_in(pool: Pool, mask: int) -> set[Trait]:
    return {trait for bit in bits_of(mask) for trait in pool.traits[bit] if trait.sort in SORTS}


def opposites(pool: Pool, dropped: int) -> set[Trait]:
    """Return the negated traits of these spots, which tell other things from them."""
    return {trait._replace(negated=True) for trait in traits_in(pool, dropped)}


def in_words(traits: Iterable[Trait]) -> str:
    """Describe a rule, for example as "headings in the same font, under “Backend”"."""
    order = [*SORTS]
    ordered = sorted(traits, key=lambda trait: (trait.negated, order.index(trait.sort)))
    has_noun = any(one.sort in (*SOURCES, "kind", "style") and not one.negated for one in ordered)
    return "those " * (not has_noun) + ", ".join(trait.wording for trait in ordered)


def place_in_words(pool: Pool, found: int) -> str:
    """Name the smallest section, passage or page that holds all these things, as in "under “Backend”"."""
    places = (trait for trait in pool.traits[bits_of(found)[0]] if trait.sort in PLACES)
    around = [
        (mask.bit_count(), place.wording) for place in places if (mask := pool.with_trait(place)) & found == found
    ]
    size, wording = min(around, default=(len(pool.spots), ""))
    return wording if size < len(pool.spots) else "in the whole document"


def _cost_of(trait: Trait) -> float:
    return SORTS[trait.sort].cost + NEGATION * trait.negated
