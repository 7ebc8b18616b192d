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
    """For each term, its most telling match."""
    terms = {**_over(series), **_within(series), **_before(series)}
    return {term: match for match in reversed(MATCHES) for term in terms[match]}


def _over(series: Series) -> dict[str, Set[str]]:
    tree, titles = series.tree, series.named_titles
    of_parts = [grams_of(f"{part.title} | {part.introduction}") for part in series.parts]
    paths = dict.fromkeys(member.path_line for member in series.members)
    return {
        "label": grams_of(series.label) if series.shape != "entities" else set(),
        "kind": grams_of(series.label) if series.shape == "entities" else set(),
        "title": grams_of("".join(titles[:1])),
        "introduction": grams_of(series.introduction),
        "titles above": grams_of(" | ".join(titles[1:])),
        "titles of its parts": _in_all(of_parts),
        "title of its first part": of_parts[0] if of_parts else set(),
        "every path": _in_all(path.split() for path in paths) - tree.subject - {"|"},
    }


def _within(series: Series) -> dict[str, Set[str]]:
    names = [grams_of(member.name) for member in series.members]
    counts = Counter(chain(*names)) if len(names) > 1 else Counter[str]()
    paths = {member.path_line for member in series.members}
    # The entries of one sentence all have that for their text, and so each other's words.
    of_others = {*chain(*names)} if len({member.block for member in series.members}) == 1 else set()
    return {
        "every name": {gram for gram, count in counts.items() if count == len(names)},
        "most names": {gram for gram, count in counts.items() if 2 * count >= len(names)},
        "some names": {*chain(*names), *" ".join(paths).split()} - series.tree.subject - {"|"},
        "every text": _in_all(member.text_line.split() for member in series.members) - {"|"} - of_others,
        "marks": grams_of(" | ".join(series.marks)),
        "columns": grams_of(" | ".join(series.labels)),
    }


def _before(series: Series) -> dict[str, Set[str]]:
    """What titles a series is not always read as its parent."""
    tree, first = series.tree, series.members[0].block
    place = bisect(tree.headings, first - 1)
    return {
        "lines before": {gram for p in tree.before(first, 2) for gram in grams_of(tree.blocks[p].text[-300:])},
        "headings before": {g for p in tree.headings[max(place - 2, 1) : place] for g in grams_of(tree.blocks[p].text)},
    }


@lru_cache(maxsize=5000)
def grams_of(text: str) -> frozenset[str]:
    """Terms, and each short one with the term before it: "Tier 3" is not any 3."""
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
