"""The ways in which two things on a page can be alike."""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.blocks import ROWS, Block, table_of
from doctally.records.pointing.spots import Spot, cells_in
from doctally.records.tree import Tree
from doctally.text.words import STOP_WORDS, shortened


class Sort(NamedTuple):
    cost: float  # the lower, the likelier a user means it
    wording: str


SORTS = {
    # Where a thing comes from. A rule for words starts with one of these, so that its finds do not overlap.
    "set": Sort(0.6, "{}"),
    "entities": Sort(0.3, "{}"),
    "cells": Sort(0.5, "cells"),
    "values": Sort(0.7, "values of labels"),
    "names": Sort(1.5, "capitalised words"),
    "figures": Sort(0.8, "words of the form “{}”"),
    "sentences": Sort(3.0, "sentences"),
    "same words": Sort(2.5, "the words “{}”"),
    # How it looks.
    "kind": Sort(0.6, "{}"),
    "style": Sort(0.3, "{} in the same font"),
    "bold": Sort(1.0, "{}"),
    "size": Sort(1.0, "of the same size"),
    "level": Sort(0.7, "at the same level"),
    "indent": Sort(1.2, "with the same indent"),
    "marker": Sort(0.6, "{}"),
    "code": Sort(0.6, "{}"),
    "capitals": Sort(1.2, "{}"),
    "ending": Sort(1.3, "{}"),
    "length": Sort(1.5, "{}"),
    "labelled": Sort(1.0, "{}"),
    "label": Sort(0.2, "{}"),
    "width": Sort(1.0, "with {} filled"),
    "form": Sort(1.2, "of the form “{}”"),
    # What it says.
    "opening": Sort(1.4, "starting with “{}”"),
    "value": Sort(2.2, "with “{}”"),
    "term": Sort(3.8, "mentioning “{}”"),
    # What stands around it.
    "table": Sort(0.9, "in tables with the same headers"),
    "column": Sort(0.4, "in {}"),
    "row": Sort(0.8, "beside “{}”"),
    "parent": Sort(1.0, "under the same kind of title"),
    "first": Sort(1.8, "first in their section"),
    "top": Sort(2.0, "at the top of a page"),
    "after": Sort(2.0, "after “{}”"),
    "before": Sort(2.0, "before “{}”"),
    "above": Sort(1.8, "above the same kind of text"),
    "holds": Sort(2.0, "that have “{}”"),
    "title": Sort(1.8, "under any “{}”"),
    "title term": Sort(2.5, "under a title with “{}”"),
    # Where it is.
    "section": Sort(1.0, "{}"),
    "block": Sort(1.2, "in the same passage"),
    "page": Sort(2.5, "on page {}"),
}
SOURCES = ("set", "entities", "cells", "values", "names", "figures", "sentences", "same words")
LOOKS = (
    "kind", "style", "level", "indent", "marker", "code", "capitals", "ending", "length", "labelled", "width", "parent",
    "label", "form", "column",
)  # fmt: skip
PLACES = ("section", "block", "page")
SAYINGS = (
    "same words", "opening", "value", "term", "column", "row", "after", "before", "holds", "title", "title term",
    "section", "label",
)  # fmt: skip
ENDINGS = tuple(".?:*†‡)")
SHORT_VALUE, MAX_READ = 40, 600  # characters
_OPPOSITES = {"with": "without", "without": "with"}
_KINDS = {"item": "list items", "field": "labelled lines", "table": "headers", "group": "group rows"}
_KINDS |= {"margin": "lines in the margin", "contents": "entries of the contents"}


class Trait(NamedTuple):
    sort: str
    words: str = ""  # for its wording
    key: Hashable = None  # what else two things must share
    negated: bool = False

    @property
    def wording(self) -> str:
        wording = SORTS[self.sort].wording.format(shortened(self.words, 90))
        if not self.negated:
            return wording
        first, _, rest = wording.partition(" ")
        return f"{_OPPOSITES[first]} {rest}" if first in _OPPOSITES else f"not {wording}"


def traits_of_block(tree: Tree, position: int) -> set[Trait]:
    return {
        *_looks_of(tree, position),
        *_sayings(tree, position),
        *_neighbours(tree, position),
        *places_of(tree, position),
    }


def _looks_of(tree: Tree, position: int) -> Iterator[Trait]:
    block = tree.blocks[position]
    first, count = "".join(block.body.split()[:1]), len(block.text.split())
    yield Trait("kind", _kind_of(block))
    yield Trait("style", _kind_of(block), _style_of(block))
    yield Trait("bold", "in bold" if block.bold else "in plain type")
    yield Trait("size", key=round(block.size))
    yield Trait("level", key=(block.kind == "heading", block.level))
    yield Trait("indent", key=round(block.spans[0][2] * 70) if block.spans else None)
    yield Trait("marker", f"marked like “{cues.marker_family(block.marker)}”" if block.marker else "without a marker")
    code = _code_of(block)
    yield Trait("code", f"numbered like “{form_of(code)}”" if code else "without a number")
    yield Trait("capitals", "starting in capitals" if len(first) > 2 and first.isupper() else "in ordinary letters")
    yield Trait("ending", f"ending in “{block.text[-1]}”" if block.text.endswith(ENDINGS) else "with a plain end")
    yield Trait("length", "of a few words" if count <= 12 else "of more than a few words")
    yield Trait("labelled", "with a label" if block.label and not block.cells else "without a label")
    if position in tree.rows_as_fields:
        yield Trait("label", f"labelled “{tree.rows_as_fields[position][0]}”")
    elif block.label and not block.cells:
        yield Trait("label", f"labelled “{block.label}”")
    if block.cells:
        filled = sum(map(bool, block.cells))
        yield Trait("width", f"{filled} cell{'s' * (filled != 1)}")
    yield Trait("parent", key=None if block.parent is None else _style_of(tree.blocks[block.parent]))


def places_of(tree: Tree, position: int) -> Iterator[Trait]:
    for parent in tree.parents(position):
        title = tree.title(parent)
        yield Trait("section", f"under “{shortened(title, 60)}”" if title else "in the same table", parent)
    if page := tree.blocks[position].page:
        yield Trait("page", str(page))


def traits_of_words(tree: Tree, spot: Spot) -> set[Trait]:
    block, words = tree.blocks[spot.block], spot.text_in(tree.blocks)
    before, after = block.text[: spot.start][-30:].split()[-1:], block.text[spot.end :][:30].split()[:1]
    found = {
        Trait("form", form_of(words[:SHORT_VALUE])),
        Trait("opening", _bare(words.split()[0])),
        Trait("after", "".join(before).casefold()),
        Trait("before", "".join(after).casefold()),
        Trait("block", key=spot.block),
        *places_of(tree, spot.block),
    }
    if block.label and not block.cells:
        found.add(Trait("row", block.label))
    cells = [*cells_in(block)]
    for column, start, end in cells:
        if start <= spot.start < end:
            found.add(Trait("column", _column_name(tree, block, column)))
            found.add(Trait("column", f"column {column + 1}", len(block.cells)))
            found.add(Trait("row", block.text[cells[0][1] : cells[0][2]][:SHORT_VALUE] if start > cells[0][1] else ""))
    found.add(Trait("column", _kind_of(block)))
    return {trait for trait in found if trait.words or trait.key is not None}


def form_of(text: str) -> str:
    """Reduce a text to its pattern of letters and digits: "PR-20.7" gives "A-1.1", and "Ann Lee" gives "Aa Aa"."""
    shape = "".join("1" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text)
    return re.sub(r"([1Aa])\1+", r"\1", shape)


def _sayings(tree: Tree, position: int) -> Iterator[Trait]:
    block = tree.blocks[position]
    words = [word for word in map(_bare, block.body.split()[:4]) if word]
    yield from (Trait("opening", " ".join(words[:count])) for count in (1, 2) if words)
    if series := re.match(r"\w+[.-](?=\w)", _code_of(block)):
        yield Trait("opening", series[0])
    yield from (Trait("term", word) for word in _telling_words(block.text))
    for column, cell in enumerate(block.cells):
        if 0 < len(cell) <= SHORT_VALUE:
            yield Trait("value", cell, column)
    if block.kind in ROWS:
        yield Trait("table", key=tuple(table_of(tree.blocks, block).cells))


def _neighbours(tree: Tree, position: int) -> Iterator[Trait]:
    blocks, block = tree.blocks, tree.blocks[position]
    earlier = [blocks[at] for at in tree.before(position, 1)]
    yield from (Trait("after", lead) for one in earlier if (lead := _lead_of(one)))
    if block.page and all(one.page != block.page for one in earlier):
        yield Trait("top")
    for following in blocks[position + 1 : position + 2]:
        yield Trait("above", key=_style_of(following))
        if lead := _lead_of(following):
            yield Trait("before", lead)
    if block.parent is not None:
        if tree.children.get(block.parent, [])[:1] == [position]:
            yield Trait("first")
        if title := tree.title(block.parent):
            yield Trait("title", re.sub(r"\d+", "…", title))
            yield from (Trait("title term", word) for word in _telling_words(title[:SHORT_VALUE]))
    for child in (blocks[at] for at in tree.children.get(position, [])[:30]):
        if title := child.body if child.kind == "heading" else child.label:
            yield Trait("holds", title.rstrip(":"))


def _kind_of(block: Block) -> str:
    return _KINDS.get(block.kind, f"{block.kind}s")


def _style_of(block: Block) -> Hashable:
    return _kind_of(block), round(block.size) or (block.level if block.kind == "heading" else 0), block.bold


def _code_of(block: Block) -> str:
    """Return the number or code that a block opens with."""
    first = "".join(block.text.split()[:1]).strip(".,;:()[]")
    return first if any(map(str.isdigit, first)) else ""


def _telling_words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]{3,}|\b(?:19|20)\d\d\b", text[:MAX_READ].casefold())) - STOP_WORDS


def _lead_of(block: Block) -> str:
    return _bare("".join(block.body.split()[:1]))


def _bare(word: str) -> str:
    return re.sub(r"^\W+|\W+$", "", word).casefold()


def _column_name(tree: Tree, row: Block, column: int) -> str:
    headers = table_of(tree.blocks, row).cells if row.kind in ROWS else []
    return f"the column “{headers[column]}”" if any(headers[column : column + 1]) else ""
