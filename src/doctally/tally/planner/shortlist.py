"""Which documents and sets are worth ranking for a question, by the index of their words."""

from collections import defaultdict
from typing import NamedTuple

from doctally.question import TallyQuestion, Word, alternatives_at
from doctally.records import IN_A_SENTENCE, LOOSE_ZONES, NAMING_ZONES, RecordSet
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.tally.planner.zones import NOUNS_OF_SHAPE, PLACE_NOUNS, TITLE_ZONES, forms_at
from doctally.text.terms import VAGUE_NOUNS, terms

LACKS_NOUN = 2  # of misfit
LOOSE_FIT = 0.5
_NEED_NOT_BE_WRITTEN = PLACE_NOUNS.union(*NOUNS_OF_SHAPE.values())
_NAMED = {*NAMING_ZONES, *LOOSE_ZONES, "most names", "some names"} - {"columns"}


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
    """The document's main sets, and those that a word of the question describes or may narrow."""
    overview = catalogue.overview
    of_kind = overview.sets_of_kind.get(str(question.kind), [])
    if question.wants_all_entities:
        entities = catalogue.sets(set(of_kind).intersection(overview.sets_of_shape.get("entities", [])))
        return [found for found in entities if question.head in terms(found.label)]
    positions = {*overview.main_sets, *of_kind}
    for index, word in enumerate(question.words):
        if word.idle:
            continue
        for form in forms_at(question.words, index):
            positions.update(catalogue.postings(form).zones)
        for term in catalogue.kin_of(word.term):
            positions.update(at for at, zone in catalogue.postings(term).zones.items() if zone in TITLE_ZONES)
        if word.role == "head":
            shapes = (shape for shape, nouns in NOUNS_OF_SHAPE.items() if word.term in nouns)
            positions.update(at for shape in shapes for at in overview.sets_of_shape.get(shape, []))
    if question.telling or question.comparisons or question.aggregate:  # any set's text or fields may meet those
        positions.update(
            at for shape, own in overview.sets_of_shape.items() for at in own if shape not in IN_A_SENTENCE
        )
    return [found for found in catalogue.sets(positions) if _is_for(question, found)]


def misfit_of(unused: Word) -> int:
    return 1 + unused.exact


def _is_for(question: TallyQuestion, found: RecordSet) -> bool:
    if found.shape == "compounds":
        return found.noun == question.head
    return found.shape != "entities" or found.tag == f"contains_{question.kind}"


def _misfit_of_noun(question: TallyQuestion, catalogue: Catalogue) -> float:
    heads = [index for index, word in enumerate(question.words) if word.role == "head"]
    if not heads or question.head in _NEED_NOT_BE_WRITTEN or catalogue.document.entities.get(str(question.kind)):
        return 0
    forms = [form for index in heads for form in forms_at(question.words, index)]
    if any(not _NAMED.isdisjoint(catalogue.postings(form).zones.values()) for form in forms):
        return 0
    if any(map(catalogue.has, catalogue.kin_of(question.head))):
        return LOOSE_FIT * (question.head not in VAGUE_NOUNS)
    return LACKS_NOUN


def _is_lacking(question: TallyQuestion, index: int, catalogue: Catalogue) -> bool:
    word = question.words[index]
    may_name_a_field = bool(question.comparisons)  # "lasting over a year"
    if word.role == "head" or word.idle or word.negated or word.term in _NEED_NOT_BE_WRITTEN or may_name_a_field:
        return False
    forms = [*catalogue.kin_of(word.term), *forms_at(question.words, index)]
    is_there = any(catalogue.has(form) or catalogue.postings(form).zones for form in forms)
    return not is_there and not alternatives_at(question.words, index)
