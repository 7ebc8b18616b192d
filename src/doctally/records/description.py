"""The words that describe a series, and how each matches it: in its title, in every name, and so on."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Set
from functools import lru_cache
from itertools import chain, pairwise

from doctally.records.members import Series
from doctally.text.terms import line_of

# The most telling first. In the first group, a word says what all the records are.
NAMING_MATCHES = ("label", "title", "introduction", "titles of its parts", "every name", "titles above", "every path")
LOOSE_MATCHES = ("kind", "marks", "columns")
NEARBY_MATCHES = ("title of its first part", "lines before", "headings before", "most names")
MATCHES = (*NAMING_MATCHES, *LOOSE_MATCHES, "every text", *NEARBY_MATCHES, "some names")


def matches_of(series: Series) -> dict[str, str]:
    """Return the terms that describe a series, each with the most telling way in which it matches."""
    terms = {**_terms_above(series), **_terms_within(series), **_terms_before(series)}
    return {term: match for match in reversed(MATCHES) for term in terms[match]}


def _terms_above(series: Series) -> dict[str, Set[str]]:
    tree, titles = series.tree, series.named_titles
    of_parts = [_terms_and_pairs(f"{part.title} | {part.introduction}") for part in series.parts]
    paths = dict.fromkeys(member.path_line for member in series.members)
    return {
        "label": _terms_and_pairs(series.label) if series.shape != "entities" else set(),
        "kind": _terms_and_pairs(series.label) if series.shape == "entities" else set(),
        "title": _terms_and_pairs("".join(titles[:1])),
        "introduction": _terms_and_pairs(series.introduction),
        "titles above": _terms_and_pairs(" | ".join(titles[1:])),
        "titles of its parts": _in_all(of_parts),
        "title of its first part": of_parts[0] if of_parts else set(),
        "every path": _in_all(path.split() for path in paths) - tree.subject - {"|"},
    }


def _terms_within(series: Series) -> dict[str, Set[str]]:
    names = [_terms_and_pairs(member.name) for member in series.members]
    counts = Counter(chain(*names)) if len(names) > 1 else Counter[str]()
    paths = {member.path_line for member in series.members}
    # The entries of one sentence all have that for their text, and so each other's words.
    of_others = {*chain(*names)} if len({member.block for member in series.members}) == 1 else set()
    return {
        "every name": {gram for gram, count in counts.items() if count == len(names)},
        "most names": {gram for gram, count in counts.items() if 2 * count >= len(names)},
        "some names": {*chain(*names), *" ".join(paths).split()} - series.tree.subject - {"|"},
        "every text": _in_all(member.text_line.split() for member in series.members) - {"|"} - of_others,
        "marks": _terms_and_pairs(" | ".join(series.marks)),
        "columns": _terms_and_pairs(" | ".join(series.labels)),
    }


def _terms_before(series: Series) -> dict[str, Set[str]]:
    """Collect the terms just before a series, as the line that titles it is not always read as its parent."""
    tree, first = series.tree, series.members[0].block
    place = bisect(tree.headings, first - 1)
    return {
        "lines before": {gram for p in tree.before(first, 2) for gram in _terms_and_pairs(tree.blocks[p].text[-300:])},
        "headings before": {
            g for p in tree.headings[max(place - 2, 1) : place] for g in _terms_and_pairs(tree.blocks[p].text)
        },
    }


@lru_cache(maxsize=5000)
def _terms_and_pairs(text: str) -> frozenset[str]:
    """Return the terms of a text, and each short one joined to the one before it, as "Tier 3" is not any 3."""
    terms = line_of(text).split()
    return frozenset([*terms, *(f"{first} {second}" for first, second in pairwise(terms) if is_short(second))])


def is_short(term: str) -> bool:
    return term[0].isdigit() or len(term) < 3


def _in_all(groups: Iterable[Iterable[str]]) -> set[str]:
    groups = iter(groups)
    shared = set(next(groups, ()))
    while shared and (group := next(groups, None)) is not None:
        shared.intersection_update(group)
    return shared
