"""A document as one record, whose fields are its "Label: value" lines and the rows of its forms."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doctally.reading.blocks import FURNITURE
from doctally.records.members import pairs_with_a_colon, row_fields, value_in
from doctally.records.model import Place, Record, RecordSet
from doctally.records.tables import is_surcharge
from doctally.records.tree import Tree
from doctally.text.files import BILLS
from doctally.text.labels import ISSUER, party_of
from doctally.text.terms import line_of, terms
from doctally.text.values import Convention, style_of

MAX_FIELDS = 200
OPENING_BLOCKS = 4
SHORT_LINE = 100  # characters
MAX_FORM = 60  # rows; a longer table lists things
ONE_KIND = 0.75  # the share of its values from which a column is one of like amounts, of dates or of words
_LABEL = re.compile(r"[^\W\d].{1,70}")
_PLAIN_LABEL = re.compile(r"[^\W\d]\D{1,40}")
_OVER_ANY_VALUE = re.compile(r"(?i)(?:your )?(?:details?|values?|options?|answers?|responses?|information|particulars)")
_FIRM = re.compile(r"[^\W\d][^\d:]{1,50}")


class _Field(NamedTuple):
    label: str
    value: str
    block: int


def opening_of(tree: Tree, itself: RecordSet) -> str:
    """Return the terms of the short lines that a document starts with, and of its first date."""
    lines = [block.text for block in tree.blocks if block.kind not in FURNITURE][:OPENING_BLOCKS]
    dates = [itself.records[0].fields[label] for label, style in itself.columns.items() if style.kind == "date"]
    return "|".join(line_of(text) for text in [*lines, *dates[:1]] if len(text) < SHORT_LINE)


def document_set(tree: Tree, convention: Convention) -> RecordSet:
    """Make the set whose one record is the document. That has no name here, as a document can be renamed."""
    found = [*_stated(tree), *_over_values(tree), *_in_forms(tree, convention), *_in_wide_forms(tree, convention)]
    by_label: dict[str, list[_Field]] = defaultdict(list)
    for field in [*found, *_letterhead(tree, found)]:
        by_label[field.label].append(field)
    # A label that has several values belongs to the records inside the document.
    fields = [same[0] for same in by_label.values() if len({field.value for field in same}) == 1][:MAX_FIELDS]
    first = next(iter(tree.headings[:1]), next(at for at, block in enumerate(tree.blocks) if block.text))
    place = Place(first, 0, min(len(tree.blocks[first].text), 200), len(tree.blocks), tree.blocks[first].page)
    everything = place._replace(block=0, start=0, end=0)
    return RecordSet(
        "document",
        "the document itself",
        [Record("", [place, everything] if first else [place], {field.label: field.value for field in fields})],
        {field.label: style_of(field.label, [field.value], convention) for field in fields},
        heading=tree.title(first),
        field_places={field.label: _place_of(field, tree) for field in fields},
    )


def _stated(tree: Tree) -> Iterator[_Field]:
    """Yield the fields whose labels end in a colon, and the totals under a table."""
    has_totals = any(block.kind == "total" for block in tree.blocks)
    for at, block in enumerate(tree.blocks):
        is_a_sum = block.kind == "total" or (block.kind == "row" and has_totals and is_surcharge(block))
        if block.kind in ("field", "item") and block.label and block.value:
            yield _Field(tree.usual_spelling(block.label), value_in(block.value), at)
        elif is_a_sum and at in tree.labelled_rows:
            yield _Field(*tree.labelled_rows[at], at)
        for label, value in pairs_with_a_colon(block.cells) if block.kind == "row" else ():
            if not value.endswith(":"):
                yield _Field(label, value_in(value), at)


def _over_values(tree: Tree) -> Iterator[_Field]:
    """Yield the cells of each table that has only one row, labelled by their headers."""
    for table in (at for at, block in enumerate(tree.blocks) if block.kind == "table" and all(block.cells)):
        if len(rows := tree.children.get(table, [])) == 1 and tree.blocks[rows[0]].kind == "row":
            yield from (_Field(*cell, rows[0]) for cell in row_fields(tree.blocks, tree.blocks[rows[0]]).items())


def _in_forms(tree: Tree, convention: Convention) -> Iterator[_Field]:
    """Yield the rows of two-column forms. A header such as "City | Population" shows that a table is no form."""
    for table in (at for at, block in enumerate(tree.blocks) if block.kind == "table" and len(block.cells) == 2):
        inside, header = range(table + 1, tree.ends[table]), tree.blocks[table].cells
        rows = [_Field(*tree.labelled_rows[at], at) for at in inside if at in tree.labelled_rows]
        if not any(header) or (len(rows) <= MAX_FORM and (not header[1] or _OVER_ANY_VALUE.fullmatch(header[1]))):
            form = rows
        elif 2 < len(rows) <= MAX_FORM and _are_of_several_kinds(rows, convention):
            form = [_Field(header[0].rstrip(": "), header[1], table), *rows]  # its first row was taken for a header
        else:
            continue
        yield from (row._replace(value=value_in(row.value)) for row in form if _LABEL.fullmatch(row.label))


def _in_wide_forms(tree: Tree, convention: Convention) -> Iterator[_Field]:
    """Yield the fields of forms that stand side by side in one table: label, value, label, value."""
    for table in (at for at, block in enumerate(tree.blocks) if block.kind == "table" and len(block.cells) in (4, 6)):
        header = tree.blocks[table].cells
        rows = [_pairs_in(at, tree) for at in tree.children.get(table, []) if len(tree.blocks[at].cells) == len(header)]
        starts_below = not any(header) or bool(_OVER_ANY_VALUE.fullmatch(header[1]))
        first = [] if starts_below else _pairs_in(table, tree)  # its first row was taken for a header
        fields = [field for row in (first, *rows) for field in row if field.value]
        labels = [field.label for field in fields]
        if 1 < len(rows) <= MAX_FORM and len(set(labels)) == len(labels) and all(map(_PLAIN_LABEL.fullmatch, labels)):
            # In a table of things each column is of one kind, or else each row is, as with targets and results.
            columns = ([field for field in column if field.value] for column in zip(*rows))
            mixed = [bool(column) and _are_of_several_kinds(column, convention) for column in columns]
            has_mixed_rows = any(_are_of_several_kinds(row, convention) for row in rows if all(f.value for f in row))
            if has_mixed_rows and (any(mixed) if starts_below else all(mixed)):
                yield from fields


def _pairs_in(row: int, tree: Tree) -> list[_Field]:
    cells = tree.blocks[row].cells
    return [_Field(label.rstrip(": "), value_in(value), row) for label, value in zip(cells[::2], cells[1::2])]


def _are_of_several_kinds(rows: Sequence[_Field], convention: Convention) -> bool:
    styles = (style_of("", [row.value], convention) for row in rows)
    kinds = Counter((style.kind, style.unit) for style in styles)
    return max(kinds.values()) < ONE_KIND * len(rows)


def _letterhead(tree: Tree, fields: Sequence[_Field]) -> Iterator[_Field]:
    """Take the heading at the top of a bill for its issuer, if the bill has no label for that."""
    labels, top = [field.label for field in fields], tree.blocks[0]
    is_a_bill = any(not BILLS.isdisjoint(terms(label)[:1]) for label in labels)
    is_a_name = top.kind == "heading" and _FIRM.fullmatch(top.text) and BILLS.isdisjoint(terms(top.text))
    parties = set(map(party_of, labels))
    if is_a_bill and is_a_name and "customer" in parties and "supplier" not in parties:
        yield _Field(ISSUER, top.text, 0)


def _place_of(field: _Field, tree: Tree) -> Place:
    """Locate a field: its line, or just its cell in a row that holds several fields."""
    block = tree.blocks[field.block]
    is_one_of_several = sum(map(bool, block.cells)) > 2 and field.value in block.text
    start, end = block.place_of(field.value, field.value) if is_one_of_several else (0, len(block.text))
    return Place(field.block, start, end, 0, block.page)
