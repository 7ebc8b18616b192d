"""Which documents and sets are worth ranking for a question, by the index of their words."""

from bisect import bisect_left
from collections import defaultdict
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

from doctally.question import TallyQuestion, Word, alternatives_at
from doctally.records import LOOSE_ZONES, NAMING_ZONES, Outline, RecordSet
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.tally.planner.zones import NOUNS_OF_SHAPE, PLACE_NOUNS, TITLE_ZONES, forms_at
from doctally.text.terms import VAGUE_NOUNS, line_of, terms

# A misfit is how much of the question is left unaccounted for.
LOOSE_FIT, NOUN_IN_PASSING, LACKS_NOUN = 0.5, 1, 2
FOR_A_BARE_NOUN, FOR_A_LONGER_QUESTION = 8, 30  # sets that are ranked in each document
# What a set's promise is made of, beside its prominence.
OF_THE_NOUN, OF_THE_KIND, HAS_FIGURES = 1.5, 0.8, 0.7
_CLOSENESS = {
    **dict.fromkeys(["label", "title", "introduction", "titles of its parts", "every name", "kind"], 1.0),
    **dict.fromkeys(["every path", "marks", "most names", "title of its first part"], 0.7),
    **dict.fromkeys(["titles above", "lines before", "headings before", "columns", "some names"], 0.4),
    "every text": 0.2,
}
_NEED_NOT_BE_WRITTEN = PLACE_NOUNS.union(*NOUNS_OF_SHAPE.values())
_NAMED = {*NAMING_ZONES, *LOOSE_ZONES, "most names"} - {"columns"}


class Tier(NamedTuple):
    """Documents that lack equally much of the question."""

    misfit: float  # the least that any of their readings can have
    lacks_noun: bool
    catalogues: list[Catalogue]


def tiers(question: TallyQuestion, corpus: Corpus) -> list[Tier]:
    """The most promising first."""
    found: dict[tuple[float, bool], list[Catalogue]] = defaultdict(list)
    for catalogue in map(corpus.catalogue, corpus.documents):
        if question.wants_all_entities:
            found[0, False] += [catalogue] * bool(catalogue.document.entities.get(str(question.kind)))
            continue
        of_noun = _misfit_of_noun(question, catalogue)
        others = [word for index, word in enumerate(question.words) if _is_lacking(question, index, catalogue)]
        found[of_noun + sum(map(misfit_of, others)), of_noun == LACKS_NOUN].append(catalogue)
    return [Tier(*key, found[key]) for key in sorted(found)]


def shortlist(question: TallyQuestion, catalogue: Catalogue) -> list[RecordSet]:
    """The sets that are prominent, and that the question's words describe or could narrow."""
    overview = catalogue.overview
    of_kind = overview.sets_of_kind.get(str(question.kind), [])
    if question.wants_all_entities:
        tagged = [at for at in of_kind if overview.outline[at].only_for == f"contains_{question.kind}"]
        return [found for found in catalogue.sets(tagged) if question.head in terms(found.label)]
    usable = ("", "*", question.head, f"contains_{question.kind}")
    outlines = {at: one for at, one in enumerate(overview.outline) if at and one.only_for in usable}
    touch = defaultdict(float, dict.fromkeys(of_kind, OF_THE_KIND))
    for index, word in enumerate(question.words):
        for at, closeness in _closeness(question, index, catalogue, outlines).items() if not word.idle else ():
            touch[at] += closeness * (OF_THE_NOUN if word.role == "head" else 1)
    is_computed = bool(question.comparisons or question.aggregate)
    promise = {
        at: one.prominence + touch[at] + HAS_FIGURES * (is_computed and one.has_figures)
        for at, one in outlines.items()
        if touch[at] or not one.only_for
    }
    size = FOR_A_LONGER_QUESTION if question.telling or is_computed else FOR_A_BARE_NOUN
    return catalogue.sets(nlargest(size, promise, key=promise.__getitem__))


def _closeness(
    question: TallyQuestion, index: int, catalogue: Catalogue, outlines: dict[int, Outline]
) -> dict[int, float]:
    """For each set, how closely one word bears on it, from 0 to 1."""
    word, overview = question.words[index], catalogue.overview
    found = [
        (at, _CLOSENESS[zone])
        for form in forms_at(question.words, index)
        for at, zone in catalogue.postings(form).zones.items()
    ]
    kin = (catalogue.postings(term).zones.items() for term in catalogue.kin_of(word.term))
    found += [(at, 0.7) for zones in kin for at, zone in zones if zone in TITLE_ZONES]
    found += [(at, 0.6) for shape in _shapes_called(word.term) for at in overview.sets_of_shape.get(shape, [])]
    if word.role != "head" and (blocks := catalogue.postings(word.term).blocks):  # it may be in some record's text
        found += [
            (at, 0.35)
            for at, one in outlines.items()
            if bisect_left(blocks, one.first) < bisect_left(blocks, one.until)
        ]
    return dict(sorted(found, key=itemgetter(1)))


def _shapes_called(noun: str) -> list[str]:
    return [shape for shape, nouns in NOUNS_OF_SHAPE.items() if noun in nouns]


def misfit_of(unused: Word) -> int:
    return 1 + unused.exact


def _misfit_of_noun(question: TallyQuestion, catalogue: Catalogue) -> float:
    heads = [index for index, word in enumerate(question.words) if word.role == "head"]
    if not heads or f" {question.head} " in line_of(catalogue.document.name):
        return 0
    if catalogue.document.entities.get(str(question.kind)) and catalogue.overview.sets_of_kind.get(str(question.kind)):
        return 0
    if any(shape in catalogue.overview.sets_of_shape for shape in _shapes_called(question.head)):
        return 0
    forms = [form for index in heads for form in forms_at(question.words, index)]
    if any(not _NAMED.isdisjoint(catalogue.postings(form).zones.values()) for form in forms):
        return 0
    kin = [catalogue.postings(term) for term in catalogue.kin_of(question.head)]
    if any(zone in TITLE_ZONES for postings in kin for zone in postings.zones.values()):
        return LOOSE_FIT * (question.head not in VAGUE_NOUNS)
    return NOUN_IN_PASSING if any(postings.blocks for postings in kin) else LACKS_NOUN


def _is_lacking(question: TallyQuestion, index: int, catalogue: Catalogue) -> bool:
    word = question.words[index]
    may_name_a_field = bool(question.comparisons)  # "lasting over a year"
    if word.role == "head" or word.idle or word.negated or word.term in _NEED_NOT_BE_WRITTEN or may_name_a_field:
        return False
    forms = [*catalogue.kin_of(word.term), *forms_at(question.words, index)]
    is_there = any(catalogue.has(form) or catalogue.postings(form).zones for form in forms)
    return not is_there and not alternatives_at(question.words, index)
