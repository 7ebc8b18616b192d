"""Which documents and sets are worth ranking for a question, by the index of their words."""

import math
from bisect import bisect_left
from collections import defaultdict
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

from doctally.question import TallyQuestion, Word, alternatives_at
from doctally.records import LOOSE_MATCHES, NAMING_MATCHES, Outline, RecordSet
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.tally.planner.matching import NOUNS_OF_SHAPE, PLACE_NOUNS, TITLE_MATCHES, forms_at
from doctally.text.terms import VAGUE_NOUNS, line_of, terms

# A misfit is how much of the question is left unaccounted for.
LOOSE_FIT, NOUN_IN_PASSING, LACKS_NOUN = 0.5, 1, 2
FOR_A_BARE_NOUN, FOR_A_LONGER_QUESTION = 12, 30  # sets that are ranked in each document
MOST_PROMINENT = 4  # are ranked too, as a long document has dozens of small sets that have any word
# What a set's promise is made of, beside its prominence.
OF_THE_NOUN, OF_THE_KIND, HAS_FIGURES = 1.5, 0.8, 0.7
_CLOSENESS = {
    **dict.fromkeys(["label", "title", "introduction", "titles of its parts", "every name", "kind"], 1.0),
    **dict.fromkeys(["every path", "marks", "most names", "title of its first part"], 0.7),
    **dict.fromkeys(["titles above", "lines before", "headings before", "columns", "some names"], 0.4),
    "every text": 0.2,
}
_NEED_NOT_BE_WRITTEN = PLACE_NOUNS.union(*NOUNS_OF_SHAPE.values())
_NAMED = {*NAMING_MATCHES, *LOOSE_MATCHES, "most names"} - {"columns"}
_BESIDE = ("lines before", "headings before")  # a word there is in no record, and says nothing of all of them


class Tier(NamedTuple):
    """Documents that lack equally much of the question."""

    misfit: float  # the least that any of their readings can have
    lacks_noun: bool
    catalogues: list[Catalogue]


class Tiers:
    """The documents in scope, the most promising first. One is looked into only if the next tier may hold it."""

    def __init__(self, question: TallyQuestion, corpus: Corpus) -> None:
        self._question, self._corpus = question, corpus
        self._unseen = _by_what_they_lack(question, corpus)
        self._seen: dict[tuple[float, bool], set[int]] = defaultdict(set)

    def take(self, limit: float = math.inf) -> Tier | None:
        """The next one, unless its misfit is above the limit."""
        while self._unseen and min(self._unseen) <= min([limit, *(misfit for misfit, _ in self._seen)]):
            for number in self._unseen.pop(min(self._unseen)):
                self._place(self._corpus.catalogue(number))
        if not self._seen or (best := min(self._seen))[0] > limit:
            return None
        return Tier(*best, self._corpus.catalogues(self._seen.pop(best)))

    def _place(self, catalogue: Catalogue) -> None:
        question, document = self._question, catalogue.document
        if not question.wants_all_entities:
            self._seen[_least_misfit(question, catalogue)].add(document.id)
        elif document.entities.get(str(question.kind)) or _columns_named(question, catalogue):
            self._seen[0, False].add(document.id)


def shortlist(question: TallyQuestion, catalogue: Catalogue) -> list[RecordSet]:
    """The sets that are prominent, and that the question's words describe or could narrow."""
    overview = catalogue.overview
    of_kind = overview.sets_of_kind.get(str(question.kind), [])
    if question.wants_all_entities:
        tagged = [at for at in of_kind if overview.outline[at].only_for == f"contains_{question.kind}"]
        recognised = [found for found in catalogue.sets(tagged) if question.head in terms(found.label)]
        recognised = [found for found in recognised if not (found.heading or found.introduction)]
        return [*_columns_named(question, catalogue), *recognised]
    usable = ("", "*", question.head, f"contains_{question.kind}")
    outlines = {at: one for at, one in enumerate(overview.outline) if at and one.only_for in usable}
    touch = defaultdict(float, dict.fromkeys(of_kind, OF_THE_KIND))
    for index, word in enumerate(question.words):
        for at, closeness in _closeness(question, index, catalogue, outlines).items() if not word.idle else ():
            touch[at] += closeness * (OF_THE_NOUN if word.role == "head" else 1)
        for at, match in catalogue.postings(word.term).matches.items() if word.idle else ():
            touch[at] += match in TITLE_MATCHES  # as in "What is on the agenda?"
    is_computed = bool(question.comparisons or question.aggregate)
    promise = {
        at: one.prominence + touch[at] + HAS_FIGURES * (is_computed and one.has_figures)
        for at, one in outlines.items()
        if touch[at] or not one.only_for
    }
    size = FOR_A_LONGER_QUESTION if question.telling or is_computed else FOR_A_BARE_NOUN
    main = nlargest(MOST_PROMINENT, promise, key=lambda at: outlines[at].prominence)
    return catalogue.sets({*nlargest(size, promise, key=promise.__getitem__), *main})


def _columns_named(question: TallyQuestion, catalogue: Catalogue) -> list[RecordSet]:
    """Return the columns whose header is just the noun. Dates are found by their form, and need none."""
    postings = catalogue.postings(question.head)
    if not postings.is_in_header or question.kind == "dates":
        return []
    labelled = catalogue.sets([at for at, match in postings.matches.items() if match == "label"])
    return [one for one in labelled if one.shape in ("rows", "column") and terms(one.label) == [question.head]]


def _closeness(
    question: TallyQuestion, index: int, catalogue: Catalogue, outlines: dict[int, Outline]
) -> dict[int, float]:
    """For each set, how closely one word bears on it, from 0 to 1."""
    word, overview = question.words[index], catalogue.overview
    found = [
        (at, _CLOSENESS[match])
        for form in forms_at(question.words, index)
        for at, match in catalogue.postings(form).matches.items()
    ]
    kin = (catalogue.postings(term).matches.items() for term in catalogue.kin_of(word.term))
    found += [(at, 0.7) for matches in kin for at, match in matches if match in TITLE_MATCHES]
    found += [(at, 0.6) for shape in _shapes_called(word.term) for at in overview.sets_of_shape.get(shape, [])]
    if word.role != "head":  # it may be in some record's text
        found += [(at, 0.35) for at in _spanning(catalogue.postings(word.term).blocks, outlines)]
    return dict(sorted(found, key=itemgetter(1)))


def _spanning(blocks: list[int], outlines: dict[int, Outline]) -> list[int]:
    """The sets that spread over one of these blocks."""
    spreads = outlines.items() if blocks else ()
    return [at for at, one in spreads if bisect_left(blocks, one.first) < bisect_left(blocks, one.until)]


def _shapes_called(noun: str) -> list[str]:
    return [shape for shape, nouns in NOUNS_OF_SHAPE.items() if noun in nouns]


def misfit_of(unused: Word) -> int:
    return 1 + unused.exact


def _by_what_they_lack(question: TallyQuestion, corpus: Corpus) -> dict[int, set[int]]:
    """The documents, by the misfit of the words that they have in no form. Their whole misfit is no less."""
    groups = {0: set(corpus.documents)}
    for index, word in enumerate(question.words if not question.wants_all_entities else ()):
        if _must_be_written(question, index):
            forms = {*corpus.kin_of(word.term), *forms_at(question.words, index)}
            having = set[int]().union(*(corpus.documents_with(form, "anywhere") for form in forms))
            before, groups = groups, defaultdict(set)
            for lacking, documents in before.items():
                groups[lacking] |= documents & having
                groups[lacking + misfit_of(word)] |= documents - having
    return groups


def _least_misfit(question: TallyQuestion, catalogue: Catalogue) -> tuple[float, bool]:
    """Return the least misfit that any reading of the document can have, and whether it lacks the noun."""
    needed = [index for index in range(len(question.words)) if _must_be_written(question, index)]
    there = [index for index in needed if _is_in_the_document(question, index, catalogue)]
    lacking = sum(misfit_of(question.words[index]) for index in needed if index not in there)
    if not (misfits := _sets_for_the_noun(question, catalogue)):
        is_there = any(map(catalogue.has, catalogue.kin_of(question.head)))
        return lacking + (NOUN_IN_PASSING if is_there else LACKS_NOUN), not is_there
    outlines = {at: catalogue.overview.outline[at] for at in misfits} if there else {}
    for index in there:  # a word in another part of the document does nothing for these sets
        for at in misfits.keys() - _sets_with(question, index, catalogue, outlines):
            misfits[at] += misfit_of(question.words[index])
    return lacking + min(NOUN_IN_PASSING, *misfits.values()), False


def _sets_for_the_noun(question: TallyQuestion, catalogue: Catalogue) -> dict[int, float]:
    """Return the sets that the noun may stand for, each with its misfit."""
    heads = [index for index, word in enumerate(question.words) if word.role == "head"]
    if not heads or f" {question.head} " in line_of(catalogue.document.name):
        return dict.fromkeys(range(len(catalogue.overview.outline)), 0)
    kin = (catalogue.postings(term).matches.items() for term in catalogue.kin_of(question.head))
    akin = [at for matches in kin for at, match in matches if match in TITLE_MATCHES]
    forms = [form for index in heads for form in forms_at(question.words, index)]
    named = [at for form in forms for at, match in catalogue.postings(form).matches.items() if match in _NAMED]
    named += [at for shape in _shapes_called(question.head) for at in catalogue.overview.sets_of_shape.get(shape, [])]
    named += catalogue.overview.sets_of_kind.get(question.kind, []) if question.kind else []
    may_fit_fully = question.head in VAGUE_NOUNS or catalogue.postings(question.head).matches  # as in some names
    return dict.fromkeys(akin, 0 if may_fit_fully else LOOSE_FIT) | dict.fromkeys(named, 0)


def _sets_with(question: TallyQuestion, index: int, catalogue: Catalogue, outlines: dict[int, Outline]) -> set[int]:
    """Those that one word may describe or narrow, or of which it may name a column."""
    word = question.words[index]
    if word.role in ("place", "owner") and f" {word.term} " in catalogue.identity:
        return set(outlines)
    kin = (catalogue.postings(term).matches.items() for term in catalogue.kin_of(word.term))
    found = {at for matches in kin for at, match in matches if match in (*NAMING_MATCHES, *LOOSE_MATCHES)}
    forms = (catalogue.postings(form).matches.items() for form in forms_at(question.words, index))
    found |= {at for matches in forms for at, match in matches if match not in _BESIDE}
    return found.union(_spanning(catalogue.postings(word.term).blocks, outlines))


def _must_be_written(question: TallyQuestion, index: int) -> bool:
    word = question.words[index]
    may_name_a_field = bool(question.comparisons)  # "lasting over a year"
    if word.role == "head" or word.idle or word.negated or word.term in _NEED_NOT_BE_WRITTEN or may_name_a_field:
        return False
    return not alternatives_at(question.words, index)


def _is_in_the_document(question: TallyQuestion, index: int, catalogue: Catalogue) -> bool:
    forms = [*catalogue.kin_of(question.words[index].term), *forms_at(question.words, index)]
    return any(catalogue.has(form) or catalogue.postings(form).matches for form in forms)
