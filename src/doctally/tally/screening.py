"""The few series of a document that go by a question's noun.

Ranking all of a document's series takes most of a tally's time and memory. Yet a document joins others in a tally only
with a series that the noun names, so among many documents the rest are left out.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence

from doctally.indexing.mentions import Mention
from doctally.store.corpus import Corpus
from doctally.tally.candidates import OF_THE_KIND, kind_share_of, names_by_block
from doctally.tally.description import NOUNS_OF_SHAPE, compounds_at
from doctally.tally.members import Series
from doctally.tally.question import TallyQuestion
from doctally.tally.search import series_of
from doctally.tally.terms import VAGUE_NOUNS, line_of, terms


def named_series(question: TallyQuestion, corpus: Corpus, document: int, mentions: Sequence[Mention]) -> list[Series]:
    found = series_of(corpus, document)
    places = corpus.cache.get(corpus.documents[document], "namings", lambda: _places_by_term(found), kilobytes=15)
    named = {place for term in _nouns(question) for place in places.get(term, ())}
    if names := names_by_block(mentions):
        named |= {place for place, series in enumerate(found) if kind_share_of(series, names) > OF_THE_KIND}
    return [found[place] for place in sorted(named)]


def can_screen(question: TallyQuestion) -> bool:
    """A vague noun such as "tasks" stands for series that go by other words as well."""
    return question.head not in VAGUE_NOUNS and not question.wants_all_entities


def _nouns(question: TallyQuestion) -> set[str]:
    heads = [at for at, word in enumerate(question.words) if word.role == "head"]
    return {term for at in heads for term in (question.words[at].term, *compounds_at(question.words, at))}


def _places_by_term(found: Sequence[Series]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for place, series in enumerate(found):
        titles = {series.label, series.introduction, *series.marks}
        over = {parent for member in series.members for parent in series.tree.parents(member.block)}
        titles.update(map(series.tree.title, over - {series.tree.own_title}))
        titles.update(member.introduction for member in series.members)
        own = {*" ".join(map(line_of, titles)).split(), *terms(" | ".join(member.name for member in series.members))}
        for term in own.union(*(NOUNS_OF_SHAPE.get(shape, ()) for shape in (series.shape, *series.found_as))):
            places[sys.intern(term)].append(place)
    return places
