"""Which documents a tally should search first, told from their keywords alone.

Only the documents that account for most of a question take part in its tally. So in a large scope, one that lacks
some of the question's words need not be searched, once another has accounted for more.
"""

from collections import defaultdict
from collections.abc import Sequence, Set
from typing import NamedTuple

from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.tally.description import NOUNS_OF_SHAPE, PLACE_NOUNS, compounds_at
from doctally.tally.phrases import PATTERNS
from doctally.tally.question import TallyQuestion
from doctally.tally.terms import keywords_for, terms
from doctally.tally.words import Word, alternatives_at

FEW_PAGES = 200  # which a tally goes through in a few seconds
_NEED_NOT_BE_WRITTEN = PLACE_NOUNS.union(*NOUNS_OF_SHAPE.values(), *map(terms, [*PATTERNS, "question"]))


class Tier(NamedTuple):
    """Documents that lack equally much."""

    lacks_noun: bool
    misfit: int  # the least that any of their readings can have
    lacks_name: bool
    documents: list[Document]


def tiers(question: TallyQuestion, corpus: Corpus) -> list[Tier]:
    """The most promising first."""
    documents = list(corpus.documents.values())
    if is_few(documents):
        return [Tier(False, 0, False, documents)]
    if question.wants_all_entities:
        return [Tier(False, 0, False, [own for own in documents if own.entities.get(str(question.kind))])]
    written = frozenset().union(*map(corpus.keywords, corpus.documents))
    signs = {word: _signs(question, index, written) for index, word in enumerate(question.words)}
    found: dict[tuple[bool, int, bool], list[Document]] = defaultdict(list)
    for document in documents:
        lacking = [
            word
            for word, own in signs.items()
            if own is not None
            and own.isdisjoint(corpus.keywords(document.id))
            and not (word.role == "head" and document.entities.get(str(question.kind)))
        ]
        lacks_noun, lacks_name = any(w.role == "head" for w in lacking), any(w.exact for w in lacking)
        found[lacks_noun, sum(map(misfit_of, lacking)), lacks_name].append(document)
    return [Tier(*key, found[key]) for key in sorted(found)]


def is_wide(question: TallyQuestion, corpus: Corpus) -> bool:
    """Whether even the most promising documents are too many to search on the off chance."""
    return not is_few(tiers(question, corpus)[0].documents)


def is_few(documents: Sequence[Document]) -> bool:
    return len(documents) < 2 or size_of(documents) <= FEW_PAGES


def misfit_of(unused: Word) -> int:
    return 1 + unused.exact


def size_of(documents: Sequence[Document]) -> int:
    return sum(document.size for document in documents)


def _signs(question: TallyQuestion, index: int, written: Set[str]) -> set[str] | None:
    """The keywords of which a document needs one, to account for this word. None where it may do without."""
    word = question.words[index]
    may_name_a_field = word.role != "head" and question.conditions  # "lasting over a year"
    has_alternative = alternatives_at(question.words, index)
    if word.idle or word.negated or word.term in _NEED_NOT_BE_WRITTEN or may_name_a_field or has_alternative:
        return None
    signs = keywords_for(word.term, written)
    return None if signs is None else signs | set(compounds_at(question.words, index))
