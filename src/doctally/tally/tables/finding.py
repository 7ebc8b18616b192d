"""The few tables that a question's words touch, by the index of the documents' words."""

from collections.abc import Sequence

from doctally.question import TableQuestion
from doctally.records import RecordSet
from doctally.store.catalogue import Catalogue
from doctally.tally.cells import Sheet
from doctally.tally.tables.table import Table
from doctally.text.terms import terms

MOST_DOCUMENTS = 3
MOST_TABLES = 3
ALL_BUT = 6  # blocks beside a table, in a document that is nothing else


def tables_for(question: TableQuestion, catalogues: Sequence[Catalogue]) -> list[Table]:
    """The most promising first. Like tables of several documents are one table."""
    may_be_headers = [at for at, word in enumerate(question.words) if word in ("total", "amount")]
    asked = {term for at in (*question.content, *may_be_headers) for term in question.indexed(at)}
    found = [
        (_touches(asked, one, catalogue), len(one.records), one, catalogue)
        for catalogue in _documents_for(question, asked, catalogues)
        for one in _row_sets(catalogue)
    ]
    tables: list[Table] = []
    for touches, size, one, catalogue in sorted(found, key=lambda entry: (-entry[0], -entry[1])):
        is_all_there_is = catalogue.overview.block_count - size <= ALL_BUT
        is_taken = any(sheet.set is one for table in tables for sheet in table.sheets)
        is_likely = touches or (is_all_there_is and len(catalogues) == 1)
        if question.is_a_fragment:
            is_likely = touches and is_all_there_is
        if len(tables) < MOST_TABLES and not is_taken and is_likely:
            tables.append(Table(question, _with_like_tables(question, one, catalogue, catalogues), is_all_there_is))
    return tables


def _documents_for(question: TableQuestion, asked: set[str], catalogues: Sequence[Catalogue]) -> list[Catalogue]:
    """Those with the most of its words. One that lacks a name in the question cannot answer it."""
    names = [term for at in question.names for term in terms(question.words[at])]
    if len(catalogues) == 1:
        is_compared = {term for bound in question.bounds for term in terms(bound.comparison.text)}.__contains__
        return [one for one in catalogues if all(is_compared(n) or any(map(one.has, one.kin_of(n))) for n in names)]
    names = [name for name in names if not any(name in terms(bound.comparison.text) for bound in question.bounds)]
    counts = {one: sum(map(one.has, asked)) for one in catalogues if all(map(one.has, names))}
    touched = [one for one in sorted(counts, key=lambda one: -counts[one]) if counts[one]]
    best = [one for one in touched if counts[one] >= counts[touched[0]] - question.computes]
    return [one for one in best[: 10 * MOST_DOCUMENTS] if "rows" in one.overview.sets_of_shape][:MOST_DOCUMENTS]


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


def _with_like_tables(
    question: TableQuestion, found: RecordSet, home: Catalogue, catalogues: Sequence[Catalogue]
) -> list[Sheet]:
    """With the table of the same headers in each other document, unless the question tells the documents apart."""
    headers = [term for label in found.columns for term in terms(label) if home.postings(term).is_in_header]
    blocks = {record.block for record in found.records}
    specific = [at for at in question.content if at in question.names or question.words[at].isdigit()]
    in_document = [term for at in specific for term in terms(question.words[at]) if home.has(term)]
    telling = [term for term in in_document if blocks.isdisjoint(home.postings(term).blocks)]
    sheets = []
    for other in catalogues:
        if other is home:
            sheets.append(Sheet(found, home))
        elif headers and all(other.postings(term).is_in_header for term in headers) and all(map(other.has, telling)):
            alike = [one for one in _row_sets(other) if one.columns.keys() == found.columns.keys()]
            sheets += [Sheet(max(alike, key=lambda one: len(one.records)), other)] if alike else []
    return sorted(sheets, key=lambda sheet: sheet.catalogue.document.id)
