"""A document as one record, whose fields are its "Label: value" lines."""

from collections import defaultdict
from itertools import pairwise

from doctally.reading.blocks import FURNITURE
from doctally.records.members import row_fields, value_in
from doctally.records.model import Place, Record, RecordSet
from doctally.records.tables import is_surcharge
from doctally.records.tree import Tree
from doctally.text.terms import line_of
from doctally.text.values import Convention, style_of

MAX_FIELDS = 200
OPENING_BLOCKS = 4
SHORT_LINE = 100  # characters


def opening_of(tree: Tree, itself: RecordSet) -> str:
    """The terms of the short lines that it starts with, and of its first date."""
    lines = [block.text for block in tree.blocks if block.kind not in FURNITURE][:OPENING_BLOCKS]
    dates = [itself.records[0].fields[label] for label, style in itself.columns.items() if style.kind == "date"]
    return "|".join(line_of(text) for text in [*lines, *dates[:1]] if len(text) < SHORT_LINE)


def document_set(tree: Tree, convention: Convention) -> RecordSet:
    """The record has no name, as it goes by the document's, which may change."""
    values: dict[str, list[str]] = defaultdict(list)
    has_totals = any(block.kind == "total" for block in tree.blocks)
    for block in tree.blocks:
        cells = [*filter(None, block.cells)] if block.kind in ("row", "total") else []
        if block.kind in ("field", "item") and block.label and block.value:
            values[tree.usual_spelling(block.label)].append(value_in(block.value))
        elif len(cells) == 2 and (block.kind == "total" or (has_totals and is_surcharge(block))):
            values[cells[0].rstrip(":")].append(cells[1])
        for label, value in pairwise(cells):  # a form that is laid out as a table
            if label.endswith(":") and not value.endswith(":") and block.kind == "row":
                values[label.rstrip(" :")].append(value)
    for table in (at for at, block in enumerate(tree.blocks) if block.kind == "table" and all(block.cells)):
        if len(rows := tree.children.get(table, [])) == 1 and tree.blocks[rows[0]].kind == "row":  # labels over values
            for label, value in row_fields(tree.blocks, tree.blocks[rows[0]]).items():
                values[label].append(value)
    # A label that has several values belongs to the records inside the document.
    fields = dict([(label, found[0]) for label, found in values.items() if len(set(found)) == 1][:MAX_FIELDS])
    first = next(iter(tree.headings[:1]), next(at for at, block in enumerate(tree.blocks) if block.text))
    place = Place(first, 0, min(len(tree.blocks[first].text), 200), len(tree.blocks), tree.blocks[first].page)
    everything = place._replace(block=0, start=0, end=0)
    columns = {label: style_of(label, [value], convention) for label, value in fields.items()}
    record = Record("", [place, everything] if first else [place], fields)
    return RecordSet("document", "the document itself", [record], columns, heading=tree.title(first))
