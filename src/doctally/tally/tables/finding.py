"""The few tables that a question's words touch, by the index of the documents' words."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from doctally.question import TableQuestion
from doctally.records import RecordSet, Shape
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.tally.cells import Sheet
from doctally.tally.tables.table import Table, labels_of
from doctally.text.terms import terms

MOST_DOCUMENTS = 3
MOST_TABLES = 3
ALL_BUT = 6  # blocks beside a table, in a document that is nothing else
MOST_LISTS = 25  # of a document's most prominent ones, which are searched for amounts
_LISTS: tuple[Shape, ...] = ("headings", "items", "lines", "records", "paragraphs", "numbered", "sequence")


def tables_for(question: TableQuestion, corpus: Corpus) -> list[Table]:
    """The most promising first. Like tables of several documents are one table."""
    if len(corpus.documents) == 1:
        return tables_of_one(question, corpus.catalogue(*corpus.documents))
    return _tables_in(question, _documents_for(question, corpus), corpus)


def tables_of_one(question: TableQuestion, catalogue: Catalogue) -> list[Table]:
    """A document that lacks a name in the question cannot answer it."""
    has_names = all(any(map(catalogue.has, catalogue.kin_of(name))) for name in _names_needed(question))
    return _tables_in(question, [catalogue], None) if has_names else []


def _tables_in(question: TableQuestion, catalogues: Sequence[Catalogue], several: Corpus | None) -> list[Table]:
    """`several` is the scope, where that is more than one document."""
    asked = _terms_asked(question)
    found = [
        (_touches(asked, one, catalogue), len(one.records), one, catalogue)
        for catalogue in catalogues
        for one in _sets_for(question, asked, catalogue)
    ]

    def can_give_it(one: RecordSet) -> bool:
        has_amounts = one.shape != "rows" or any(style.kind == "amount" for style in one.columns.values())
        return question.asks_for_a_figure and has_amounts

    found.sort(key=lambda entry: (-entry[0] - 1.5 * can_give_it(entry[2]), -entry[1]))
    tables: list[Table] = []
    for touches, size, one, catalogue in found:
        is_all_there_is = one.shape == "rows" and catalogue.overview.block_count - size <= ALL_BUT
        is_taken = any(sheet.set is one for table in tables for sheet in table.sheets)
        is_likely = touches or ((is_all_there_is or can_give_it(one)) and not several)
        if question.is_a_fragment:
            is_likely = touches and is_all_there_is
        if len(tables) < MOST_TABLES + question.asks_for_a_figure and not is_taken and is_likely:
            like = _like_tables(question, one, catalogue, several) if several and one.shape == "rows" else []
            sheets = sorted([Sheet(one, catalogue), *like], key=lambda sheet: sheet.catalogue.document.id)
            tables.append(Table(question, sheets, is_all_there_is, touches))
    return tables


def _terms_asked(question: TableQuestion) -> set[str]:
    may_be_headers = [at for at, word in enumerate(question.words) if word in ("total", "amount")]
    return {term for at in (*question.content, *may_be_headers) for term in question.indexed(at)}


def _names_needed(question: TableQuestion) -> set[str]:
    compared = {term for bound in question.bounds for term in terms(bound.comparison.text)}
    return {term for at in question.names for term in terms(question.words[at])} - compared


def _documents_for(question: TableQuestion, corpus: Corpus) -> list[Catalogue]:
    """Those with the most of its words, and with all of its names."""
    named = set(corpus.documents).intersection(*map(corpus.documents_with, _names_needed(question)))
    counts = Counter(chain.from_iterable(named & corpus.documents_with(term) for term in _terms_asked(question)))
    enough = max(max(counts.values(), default=0) - question.computes, 1)
    best = sorted((one for one in corpus.documents if counts.get(one, 0) >= enough), key=lambda one: -counts[one])
    catalogues = map(corpus.catalogue, best[: 10 * MOST_DOCUMENTS])
    return [one for one in catalogues if "rows" in one.overview.sets_of_shape][:MOST_DOCUMENTS]


def _sets_for(question: TableQuestion, asked: set[str], catalogue: Catalogue) -> list[RecordSet]:
    tables = _row_sets(catalogue)
    if not question.asks_for_a_figure:
        return tables
    return [*tables, *_sideways(question, catalogue), *_lists_of_amounts(question, asked, catalogue, tables)]


def _sideways(question: TableQuestion, catalogue: Catalogue) -> list[RecordSet]:
    """Return tables to read sideways: in "Which plan has the most storage?", the plans may be the headers."""
    if not question.asks_for_an_extreme or question.opening != "which":
        return []
    asked = {term for at in question.content for term in question.indexed(at)}
    sets = catalogue.sets(catalogue.overview.sets_of_shape.get("headers", []))
    narrowest = {one.records[0].block: one for one in sorted(sets, key=lambda one: -len(one.records))}
    found = []
    for sheet in (Sheet(one, catalogue) for one in narrowest.values()):
        rows = labels_of(question, sheet)[1:]
        headers = [one.name for one in sheet.set.records if any(sheet.value(one, row).amount for row in rows)]
        found += [sheet.set] * (len(headers) > 1 and asked.isdisjoint(terms(" ".join(headers))))
    return found


def _lists_of_amounts(
    question: TableQuestion, asked: set[str], catalogue: Catalogue, tables: Sequence[RecordSet]
) -> list[RecordSet]:
    """Return whole lists with amounts, such as the dishes of a menu, or headings that each have a "Budget"."""
    overview = catalogue.overview
    named = {at for term in asked for at in catalogue.postings(term).matches}
    lists = {at for shape in _LISTS for at in overview.sets_of_shape.get(shape, [])}
    likely = sorted(lists, key=lambda at: (-overview.outline[at].prominence - (at in named), at))[:MOST_LISTS]
    found: list[RecordSet] = []
    seen = {record.block for one in tables for record in one.records}
    for one in sorted(catalogue.sets(likely), key=lambda one: (-len(one.records), one.records[0].block)):
        blocks = {record.block for record in one.records}
        if one.shape in _LISTS and not blocks <= seen and labels_of(question, Sheet(one, catalogue))[1:]:
            found.append(one)
            places = (record.places[0] for record in one.records)
            seen |= blocks.union(*(range(place.block, place.until) for place in places))
    return found


def _row_sets(catalogue: Catalogue) -> list[RecordSet]:
    """Whole tables. A part of one, such as a group of its rows, is reached by a condition on the section."""
    sets = catalogue.sets(catalogue.overview.sets_of_shape.get("rows", []))
    found: list[RecordSet] = []
    seen: set[int] = set()
    for one in sorted(sets, key=lambda one: -len(one.records)):
        blocks = {record.block for record in one.records}
        if one.columns and len(one.records) > 1 and not one.profile.has_unlike_parts and not blocks <= seen:
            found.append(one)
            seen |= blocks
    return found


def _touches(asked: set[str], found: RecordSet, catalogue: Catalogue) -> int:
    """How many of the terms stand in its rows, its headers or its titles."""
    blocks = {record.block for record in found.records}
    postings = map(catalogue.postings, asked)
    return sum(found.position in one.matches or not blocks.isdisjoint(one.blocks) for one in postings)


def _like_tables(question: TableQuestion, found: RecordSet, home: Catalogue, corpus: Corpus) -> list[Sheet]:
    """The table of the same headers in each other document, unless the question tells the documents apart."""
    headers = [term for label in found.columns for term in terms(label) if home.postings(term).is_in_header]
    blocks = {record.block for record in found.records}
    specific = [at for at in question.content if at in question.names or question.words[at].isdigit()]
    in_document = [term for at in specific for term in terms(question.words[at]) if home.has(term)]
    telling = [term for term in in_document if blocks.isdisjoint(home.postings(term).blocks)]
    if not headers:
        return []
    with_headers = (corpus.documents_with(term, "header") for term in headers)
    others = set.intersection(*with_headers, *map(corpus.documents_with, telling)) - {home.document.id}
    sheets = []
    for other in map(corpus.catalogue, others):
        alike = [one for one in _row_sets(other) if one.columns.keys() == found.columns.keys()]
        sheets += [Sheet(max(alike, key=lambda one: len(one.records)), other)] if alike else []
    return sheets
