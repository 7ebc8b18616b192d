"""Look up one field of one record, where every word of the question names the one or the other."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from doctally.answer import Answer, Caveat
from doctally.indexing.chunks import Sentence, row_text
from doctally.lookup.cells import with_unit
from doctally.lookup.findings import section_of
from doctally.lookup.labels import ASKED_BY, edge_in, meaning_any
from doctally.lookup.query import Query
from doctally.lookup.wording import Worded
from doctally.reading.blocks import ROWS, table_of
from doctally.records import NAMING_MATCHES, Record, RecordSet, Shape
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.text.dates import find_dates, spans_in
from doctally.text.files import FILE_KINDS
from doctally.text.labels import GENERAL, SYNONYMS, labels_meant, means, names_the_subject
from doctally.text.lexicon import HONORIFICS
from doctally.text.terms import terms
from doctally.text.values import is_blank
from doctally.text.words import STOP_WORDS, first_few, words

CONFIDENCE = 0.95
MAX_NAME = 12  # terms; more are a sentence
MAX_VALUE = 4  # terms, of a value that a part of it can stand for; more are a list
_SHAPES: tuple[Shape, ...] = ("rows", "headings", "records", "items")
_LIGHT = frozenset(terms("take takes held happen situated"))
_HONORIFICS = frozenset(terms(HONORIFICS))


class Field(NamedTuple):
    document: int
    record: Record
    label: str
    is_exact: bool  # the question has the label's own words

    @property
    def value(self) -> str:
        return self.record.fields.get(self.label, "")

    @property
    def gist(self) -> str:
        return " ".join(words(self.value))


def asked_for(query: Query, documents: Iterable[int], corpus: Corpus) -> list[Field]:
    """Return the fields that the question names by their very labels, or else by synonyms."""
    fields = [field for number in documents for field in _fields_in(query, corpus, number)]
    fields = [field for field in fields if field.is_exact] or fields
    # "When does it end?" asks for the "End date", and not for the clause "Ending the lease" beside it.
    dated = {field.label for field in fields if query.wanted == "date" and any(find_dates(field.value))}
    return [field for field in fields if field.label in dated] or fields


def answer_from(fields: Sequence[Field], query: Query, corpus: Corpus) -> Answer | None:
    """Answer with the fields' value, or return None where they do not all have the same one."""
    if len({field.gist for field in fields}) != 1:
        return None
    return next(filter(None, (_answer(query, field, corpus) for field in fields)), None)


def doubts_about(fields: Sequence[Field]) -> list[Caveat]:
    """Warn where the question fits several records that differ in that field."""
    named = {field.gist: f"“{field.record.name}”" for field in fields}
    names = list(dict.fromkeys(named.values()))
    return [Caveat("low_confidence", f"The question fits each of {first_few(names, 3)}.")] if len(names) > 1 else []


def _fields_in(query: Query, corpus: Corpus, document: int) -> Iterator[Field]:
    catalogue, asked = corpus.catalogue(document), set(query.weights) - _LIGHT
    touched = {at for term in asked for kin in catalogue.kin_of(term) for at in catalogue.postings(kin).matches}
    shaped = {at for shape in _SHAPES for at in catalogue.overview.sets_of_shape.get(shape, [])}
    for found in catalogue.sets(touched & shaped):
        nouns = {term for term in asked if catalogue.postings(term).matches.get(found.position) in NAMING_MATCHES}
        for label in found.columns:
            label_words = _asking_for(label, query, asked)
            if label_words is not None and not (set(terms(label)) <= nouns or label == found.label):
                records = _records_named(asked - label_words - nouns, query, found, catalogue, has_noun=bool(nouns))
                fields = [Field(document, record, label, _telling(label) <= asked) for record in records]
                yield from fields if any(_is_an_answer(field.value, query) for field in fields) else []
    yield from _fields_of_the_document(query, asked, corpus, document)


def _asking_for(label: str, query: Query, asked: set[str]) -> set[str] | None:
    """Return the question's terms that ask for the label, or None where it is not asked for.

    The set may be empty, as "where" asks for a "Location" by itself.
    """
    label_terms, telling = set(terms(label)), _telling(label)
    if not telling or (telling <= SYNONYMS["lead"] and re.search(r"\b(?:do|does|did)\b", query.text)):
        return None  # "Who does Ada manage?" does not ask for her manager
    asks_when = query.wanted == "date" and bool(edge_in(asked))  # "the start date"
    for opening, labels in ASKED_BY.items():
        if (query.text.lower().startswith(opening) or (opening == "when" and asks_when)) and telling <= labels:
            edges = SYNONYMS["start"] | SYNONYMS["end"] | {"date"} if opening == "when" else set()
            return asked & (label_terms | edges) | meaning_any(asked, label)
    if not all(any(means(term, word) for term in asked) for word in telling):
        return None
    # A synonym may be a part of the record's name, as "management" is beside "Lead".
    return asked & (label_terms | GENERAL) if telling <= asked else meaning_any(asked, label) | asked & GENERAL


def _telling(label: str) -> set[str]:
    """Return the label's terms, without a unit in brackets and without general words such as "date"."""
    label_terms = set(terms(re.sub(r"\(\D*\)", "", label)))
    return label_terms - GENERAL or label_terms


def _records_named(
    naming: set[str], query: Query, found: RecordSet, catalogue: Catalogue, has_noun: bool
) -> list[Record]:
    """Return the records that the terms name.

    Part of a name will do in "the traffic project" and "Fernandes", but "tax" does not name "Profit before tax".
    """
    held = [term for term in naming if catalogue.has(term)]
    if not naming or (not held and naming - query.names):
        return []
    may_be_partial = has_noun or naming <= query.names
    records = [record for record in found.records if not held or any(catalogue.mentions(record, t) for t in held)]
    whole = [record for record in records if _names(naming, query, record, record.name, in_full=True)]
    if whole or not may_be_partial:
        return whole
    # The heading has the number of "Project 3", which the name lacks.
    titles = [catalogue.block(one.block).text if found.shape == "headings" else one.name for one in records]
    return [record for record, title in zip(records, titles) if _names(naming, query, record, title, in_full=False)]


def _names(naming: set[str], query: Query, record: Record, name: str, in_full: bool) -> bool:
    """Whether the terms name the record: by its name, its initials, or one of its values."""
    initials = "".join(word[0] for word in words(name) if word not in STOP_WORDS)
    if len(initials) > 2 and naming == set(terms(initials)) and naming <= query.names:
        return True
    for label, text in [("", name), *record.fields.items()]:
        text_terms = set(terms(text)) - _HONORIFICS
        is_told = not label or not all(map(str.isdigit, text_terms)) or bool(meaning_any(query.weights, label))
        may_be_cut = len(text_terms) <= MAX_VALUE and naming <= query.names if label else len(text_terms) <= MAX_NAME
        fits = text_terms <= set(query.weights) if in_full else may_be_cut
        if naming & text_terms and fits and is_told and naming <= text_terms | meaning_any(naming, label):
            return True
    return False


def _fields_of_the_document(query: Query, asked: set[str], corpus: Corpus, document: int) -> Iterator[Field]:
    """Yield the document's fields that are asked for, where the question names the document.

    A policy or a form is named by whoever its first lines name, and an invoice also by any of its values.
    """
    catalogue = corpus.catalogue(document)
    identity = set(catalogue.identity.replace("|", " ").split())
    in_lower_case = asked & identity - FILE_KINDS
    names = query.names or (in_lower_case if len(in_lower_case) > 1 else set())
    if not names or not all(map(catalogue.has, names)):
        return
    record = catalogue.as_read.records[0]
    nouns = {term for term in asked & FILE_KINDS if catalogue.has(term)}
    roles = [label for label, value in record.fields.items() if names <= set(terms(value))]
    if names <= identity or (nouns and roles) or any(map(names_the_subject, roles)):
        rest = asked - names - nouns - meaning_any(asked, " ".join(roles))
        in_part = labels_meant(" ".join(word for word in words(query.text) if set(terms(word)) <= rest), record.fields)
        for label, value in record.fields.items():
            label_words = rest if label in in_part else _asking_for(label, query, asked - names)
            if label_words and rest <= label_words and label not in roles and _is_an_answer(value, query):
                at_the_field = replace(record, places=[catalogue.as_read.field_places.get(label, record.places[-1])])
                yield Field(document, at_the_field, label, _telling(label) <= asked)


def _is_an_answer(value: str, query: Query) -> bool:
    """Check boxes are left to the reader, and so is a value that the question itself has named."""
    is_given = query.repeats(value) or (bool(query.names) and query.names <= set(terms(value)))
    return not is_blank(value) and "☐" not in value and query.could_be(value) and not is_given


def _answer(query: Query, field: Field, corpus: Corpus) -> Answer | None:
    blocks, place = corpus.blocks(field.document), field.record.places[0]
    value = field.value
    inside = range(place.block, max(place.until, place.block + 1))
    holding = [at for at in inside if value in blocks[at].cells or (not blocks[at].cells and value in blocks[at].text)]
    position = max(holding, key=lambda at: field.label.lower() in blocks[at].text.lower(), default=None)
    lead = _part_asked_for(value, field.label, query)
    if position is None or not lead:
        return None
    block = blocks[position]
    if block.kind in ROWS:
        headers = table_of(blocks, block).cells
        column = headers.index(field.label) if field.label in headers else block.cells.index(value)
        lead = with_unit(column, blocks, position) if lead == block.cells[column] else lead
        wording = Worded(lead, [Sentence(position, 0, len(block.text), row_text(blocks, block))])
    else:
        wording = Worded(lead, [Sentence(position, 0, len(block.text), block.text)], section_of(blocks, position))
    citation = corpus.cite(field.document, position)
    return Answer("answered", wording.text, citations=[citation], confidence=CONFIDENCE, trace={"extract": lead})


def _part_asked_for(value: str, label: str, query: Query) -> str:
    """ "When does it start?" asks for the first date of a timeline. One date does not say when it ends."""
    edge = edge_in(query.weights)
    if not edge or query.wanted != "date" or edge == edge_in(terms(label)):
        return value
    dates = list(find_dates(value))
    if len(dates) != 2 or not spans_in(value):
        return ""
    first, last = (value[date.start : date.end] for date in dates)
    has_own_year = bool(re.search(r"\d{4}", first))  # unlike "3 May – 9 June 2026"
    return last if edge == "end" else first if has_own_year else value
