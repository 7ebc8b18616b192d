"""Where the document has a question's word, as seen from one series."""

import re
import sys
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache
from itertools import chain, pairwise

from doctally.tally.members import Series
from doctally.tally.question import TallyQuestion
from doctally.tally.terms import are_akin, line_of, terms
from doctally.tally.words import Word

# What people call a series by its looks, whatever it is about.
NOUNS_OF_SHAPE = {
    shape: set(terms(nouns))
    for shapes, nouns in {
        "headings labelled": "section subsection heading chapter part slide clause title topic article item",
        "sequence": "section item point step paragraph clause part",
        "items paragraphs lines": "item point bullet step entry paragraph clause list line thing",
        "rows": "row entry line item record table part",
        "column cells": "column table",
        "headers": "column heading header table",
        "groups": "group category section table",
        "references": "reference citation bibliography source cite work entry paper article publication",
        "fields": "field entry",
        "questions": "faq entry",
    }.items()
    for shape in shapes.split()
}
_NAMING = set(terms("name title description summary id number no code"))
PLACE_NOUNS = set(terms("section table slide list heading page chart"))

# The zones in which a word describes all members, the most telling first.
OWN_ZONES = ("label", "title", "introduction", "titles of its parts", "every name", "titles above", "every path")
LOOSE_ZONES = ("kind", "shape", "marks", "columns")
DESCRIBING = (*OWN_ZONES, *LOOSE_ZONES, "akin", "sort of names", "every text", "not there anyway")
# A word in these, or in none, is not accounted for.
NEARBY = ("title of its first part", "lines before", "headings before", "most names", "subject")


def accounts_for(zone: str) -> bool:
    """Whether a word that was found there has had its say."""
    return zone in DESCRIBING or zone.startswith("filter")


def zones_of(series: Series) -> dict[str, frozenset[str]]:
    if not series.zones:
        zones = {**_zones_over(series), **_zones_within(series), **_zones_before(series)}
        zones["all its own"] = frozenset().union(*(zones[zone] for zone in OWN_ZONES))
        series.zones = {zone: series.tree.one_copy(frozenset(own)) for zone, own in zones.items()}
    return series.zones


def _zones_over(series: Series) -> dict[str, Set[str]]:
    tree, titles = series.tree, list(series.titles)
    if [holder for holder in series.holders if tree.title(holder)][-1:] == [tree.own_title]:
        titles.pop()
    of_parts = [_grams(f"{part.title} | {part.introduction}") for part in series.parts]
    return {
        "label": _grams(series.label) if series.shape != "entities" else set(),
        "kind": _grams(series.label) if series.shape == "entities" else set(),
        "shape": {noun for shape in (series.shape, *series.found_as) for noun in NOUNS_OF_SHAPE.get(shape, ())},
        "title": _grams("".join(titles[:1])),
        "introduction": _grams(series.introduction),
        "titles above": _grams(" | ".join(titles[1:])),
        "titles of its parts": _in_all(of_parts),
        "title of its first part": of_parts[0] if of_parts else set(),
        "every path": _in_all(member.path_line.split() for member in series.members) - tree.subject,
        "subject": tree.subject,
    }


def _zones_within(series: Series) -> dict[str, Set[str]]:
    names = [_grams(member.name) for member in series.members] if len(series.members) > 1 else []
    return {
        "every name": _in_all(names),
        "most names": {gram for gram, count in Counter(chain(*names)).items() if 2 * count >= len(names)},
        "every text": _in_all(member.text_line.split() for member in series.members),
        "marks": _grams(" | ".join(series.marks)),
        "columns": _grams(" | ".join(series.labels)),
    }


def _zones_before(series: Series) -> dict[str, Set[str]]:
    """What titles a series is not always read as its parent."""
    tree, first = series.tree, series.members[0].block
    place = bisect(tree.headings, first - 1)
    return {
        "lines before": {gram for p in tree.before(first, 2) for gram in _grams(tree.blocks[p].text[-300:])},
        "headings before": {g for p in tree.headings[max(place - 2, 1) : place] for g in _grams(tree.blocks[p].text)},
    }


@lru_cache(maxsize=5000)
def _grams(text: str) -> frozenset[str]:
    """Terms, and each short one with the term before it: "Tier 3" is not any 3."""
    own = line_of(text).split()
    return frozenset(
        map(sys.intern, [*own, *(f"{first} {second}" for first, second in pairwise(own) if _is_short(second))])
    )


def _is_short(term: str) -> bool:
    return term[0].isdigit() or len(term) < 3


def _in_all(groups: Iterable[Iterable[str]]) -> set[str]:
    groups = iter(groups)
    shared = set(next(groups, ()))
    while shared and (group := next(groups, None)) is not None:
        shared.intersection_update(group)
    return set(map(sys.intern, shared))


def place_words(series: Series, question: TallyQuestion, of_the_kind: bool) -> list[str]:
    """For each of the question's words, its most telling zone. `of_the_kind` where the names are of the noun's kind."""
    return [_zone(series, question.words, index, of_the_kind) for index in range(len(question.words))]


def _zone(series: Series, words: Sequence[Word], index: int, of_the_kind: bool) -> str:
    word, zones, tree = words[index], zones_of(series), series.tree
    gram = f"{words[index - 1].term} {word.term}" if index and not word.joint and _is_short(word.term) else word.term
    if word.negated:
        called = line_of(f"{series.title} {series.introduction}")
        if any(f" {no} {word.term} " in called for no in ("not", "non", "no")):
            return "title"
        is_there = series.holds(word.term) or word.term in zones["columns"]
        return "some members" if is_there else "not there anyway"
    forms = {gram, *compounds_at(words, index)}
    if zone := next((zone for zone in (*OWN_ZONES, *LOOSE_ZONES) if not forms.isdisjoint(zones[zone])), None):
        return "columns" if zone == "label" and word.role == "head" and _only_qualifies(word, series.label) else zone
    if word.role != "head" and word.term in PLACE_NOUNS:
        return "shape"
    own = zones["label"] | zones["title"] | zones["introduction"] | zones["titles of its parts"]
    if word.form != "quoted" and any(are_akin(word.term, term) for term in own):
        return "akin"
    if word.role == "head" and of_the_kind:
        return "sort of names"
    if word.term not in tree.vocabulary:
        return "nowhere"
    if zone := next((zone for zone in ("every text", *NEARBY) if gram in zones[zone]), None):
        return zone
    if series.holds(word.term):
        return "some members"
    sections = (holder for holder in series.holders if tree.share(holder, tree.ends[holder]) < 0.4)
    if any(tree.has_between(word.term, holder, tree.ends[holder]) for holder in sections):
        return "its section"
    return "other titles" if word.term in tree.title_terms else "other text"


def compounds_at(words: Sequence[Word], index: int) -> list[str]:
    """The word run together with each neighbour, as in "workstream"."""
    return [first.term + second.term for first, second in pairwise(words[max(index - 1, 0) : index + 2])]


def _only_qualifies(noun: Word, label: str) -> bool:
    """Under "Project dates" stand dates, but under "Project name" projects."""
    own = line_of(re.sub(r"\(.*", "", label)).split()
    return len(own) == 2 and own[0] == noun.term and own[1] not in _NAMING
