"""What a click does to the marks. One that adds never takes a mark away, and one that drops never adds one."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from doctally.records.pointing.pools import Pool
from doctally.records.pointing.rules import CLICKS_READ, Rule, Search, opposites, traits_in
from doctally.records.pointing.spots import Spot
from doctally.records.pointing.traits import PLACES, SOURCES, Trait

ALONE = 1.8  # what a click costs that says nothing about other things; a rule has to be cheaper
OTHER_RULES = 3
SAMPLE = 20  # of the marks, from which a rule for other documents is learnt


@dataclass(frozen=True)
class Marks:
    marked: int = 0  # a mask of the pool
    examples: tuple[Spot, ...] = ()  # as they were clicked
    dropped: tuple[Spot, ...] = ()
    settled: int = 0  # those that the user added or dropped alone, from which nothing is learnt


class Change(NamedTuple):
    marks: Marks
    rule: tuple[Trait, ...]  # that brought the others in, or that the remaining ones meet
    alone: Marks  # had the click meant only that one thing


def added(pool: Pool, marks: Marks, spot: Spot, asked: Collection[str]) -> Change:
    """Mark the spot, and all that are like it."""
    kept = tuple(one for one in marks.dropped if not one.overlaps(spot))
    taught = replace(marks, examples=(*marks.examples, spot), dropped=kept)
    search, meant = _search(pool, taught, asked), pool.around(spot)
    search.passed = _passed_over(pool, spot) & ~marks.marked if marks.marked else 0  # the first click may be anywhere
    taken = pool.overlapping(pool.spots_in(marks.marked))
    holding = meant & ~taken or pool.mask_of([spot])
    rules = search.rules(Rule(0, (), pool.beside(meant)), _traits(search), holding)
    (best,) = rules[:1] or [Rule(0, (), holding)]
    itself = pool.mask_of(pool.spots_in(best.found & holding)[:1])
    alone = replace(marks, marked=marks.marked | itself, dropped=kept, settled=marks.settled | itself)
    found = best.found & ~(search.dropped | taken | marks.settled)
    return Change(replace(taught, marked=marks.marked | itself | _apart(pool, found & ~holding)), best.traits, alone)


def dropped(pool: Pool, marks: Marks, spots: Collection[Spot], asked: Collection[str]) -> Change:
    """Unmark the spots, which are one thing, and all that differ from the examples in the same way."""
    examples = tuple(one for one in marks.examples if not any(map(one.overlaps, spots)))
    gone = pool.mask_of(spots)
    taught = replace(marks, marked=marks.marked & ~gone, examples=examples, dropped=(*marks.dropped, *spots))
    alone = replace(taught, dropped=marks.dropped, settled=marks.settled | gone)
    search = replace(_search(pool, taught, asked), within=marks.marked)
    everything = (1 << len(pool.spots)) - 1
    rules = search.rules(Rule(0, (), everything), _traits(search))
    best = next((rule for rule in rules if not rule.found & gone), None)
    if not best or best.cost >= ALONE * len(taught.dropped) + search.cost_of_find(taught.marked):
        return Change(taught, (), alone)
    kept = best.found | marks.settled | pool.overlapping(examples)
    return Change(replace(taught, marked=taught.marked & kept), best.traits, alone)


def other_extents(pool: Pool, marks: Marks, asked: Collection[str]) -> list[Rule]:
    """Offer other rules: the best one for the whole document and for each section around it, and the runners-up."""
    if not marks.examples:
        return []
    search = _search(pool, marks, asked)
    start, clicked = pool.beside(search.examples[0]), pool.overlapping(marks.examples)
    rules = search.rules(Rule(0, (), start), _traits(search), search.examples[0])
    rules = [rule for rule in rules if _holds_all(search, rule)]
    unplaced = [rule for rule in rules if not any(map(_is_of_a_place, rule.traits))]
    places = sorted((one for one in traits_in(pool, search.examples[0]) if one.sort in PLACES), key=repr)
    ladder = [
        Rule(rule.cost, (*rule.traits, place), rule.found & pool.with_trait(place))
        for rule in unplaced[:1]
        for place in places
    ]
    offered: dict[int, Rule] = {}
    for rule in [*unplaced[:1], *ladder, *rules[: OTHER_RULES + 1]]:
        found = _apart(pool, rule.found & ~(search.dropped | marks.settled)) | (marks.marked & marks.settled)
        if found != marks.marked and found & ~clicked and _holds_all(search, rule):
            offered.setdefault(found, rule._replace(found=found))
    return [*offered.values()]


def found_elsewhere(pool: Pool, marks: Marks, asked: Collection[str], others: Collection[Pool]) -> list[int]:
    """Apply to each other document the best rule that names no set or place of this one. Return the masks."""
    spots = pool.spots_in(marks.marked)
    sample = [pool.mask_of([spot]) for spot in spots[:: len(spots) // SAMPLE + 1]]
    search = Search(pool, asked, sample, pool.overlapping(marks.dropped), passed=~marks.marked)
    traits = [one for one in _traits(search) if not _is_of_a_place(one)]
    rules = search.rules(Rule(0, (), pool.beside(0)), traits, marks.marked)
    finds = []
    for other in others:
        found = other.beside(0) if rules else 0
        for trait in rules[0].traits if rules else ():
            found &= other.with_trait(trait)
        finds.append(_apart(other, found))
    return finds


def _search(pool: Pool, marks: Marks, asked: Collection[str]) -> Search:
    return Search(pool, asked, [*map(pool.around, marks.examples)], pool.overlapping(marks.dropped))


def _passed_over(pool: Pool, spot: Spot) -> int:
    """Return the mask of the spots above this one on its page, which the user saw and did not click."""
    page = pool.spots_in(pool.with_trait(Trait("page", str(pool.tree.blocks[spot.block].page))))
    return pool.mask_of(one for one in page if one.block < spot.block)


def _traits(search: Search) -> set[Trait]:
    """Collect the traits of the first and the latest examples, and the opposites of those of the dropped spots."""
    pool, examples = search.pool, [*search.examples[:1], *search.examples[-CLICKS_READ:]]
    shared = set[Trait]().union(*(traits_in(pool, example) for example in examples))
    against = opposites(pool, search.dropped)
    return shared | {one for one in against if one._replace(negated=False) not in shared and one.sort not in SOURCES}


def _is_of_a_place(trait: Trait) -> bool:
    return trait.sort in (*PLACES, "set")


def _holds_all(search: Search, rule: Rule) -> bool:
    return all(rule.found & example for example in search.examples)


def _apart(pool: Pool, found: int) -> int:
    """Keep only the first of any spots that overlap."""
    kept: list[Spot] = []
    for spot in pool.spots_in(found):
        if not kept or not spot.overlaps(kept[-1]):
            kept.append(spot)
    return pool.mask_of(kept)
