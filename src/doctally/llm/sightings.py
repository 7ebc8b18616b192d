"""Check each name and value that the language model gives against the block that it cites."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from doctally.llm.replies import Named, Quoted
from doctally.records import Place, Record, Tree
from doctally.text.amounts import find_figures
from doctally.text.values import RATE
from doctally.text.words import UNSPACED, sentence_around

MAX_NAME = 190
WRAPS_OVER = 3  # blocks: a long title may have been read as several
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_LETTER = rf"[^\W\d_{UNSPACED}]"


class Sighting(NamedTuple):
    record: Record  # with only the values that are on the page
    false_values: list[str]


def sighting_of(item: Named, fields: Sequence[str], tree: Tree, extents: Sequence[range] = ()) -> Sighting | None:
    """Make a record of an item that the model named. Return None unless the name is in or next to the cited block.

    An item that is a whole document goes by its file's name. `extents` are the blocks of all the reply's items: a value
    that stands in another item's blocks is not this one's.
    """
    if not 0 <= item.block < len(tree.blocks):
        return None
    sightings = (
        (at, span) for at in (item.block, item.block - 1, item.block + 1) if (span := _name_in(at, item.name, tree))
    )
    position, span = next(sightings, (item.block, None))
    if not span and not item.is_document:
        return None
    name = " ".join(item.name.split())[:MAX_NAME]
    if tree.blocks[position].kind == "row":  # what reading took for several entries of a cell is one name
        name = name.replace("; ", " ")
    record = Record(
        name,
        [_place(position, span or (0, len(tree.blocks[position].text)), tree)],
        sections=tree.titles_over(position),
    )
    if item.is_document:
        record.name, record.aliases = "", [name] if span else []
    by_case, false_values = {field.casefold(): field for field in fields}, []
    for value in item.values:
        if not (field := by_case.get(value.field.strip().casefold())) or not value.text.strip():
            continue
        is_anothers = any(value.block in extent and position not in extent for extent in extents)
        if (found := printed(value, tree)) and (value.block in extent_of(record) or not is_anothers):
            text, place = found
            record.fields[field] = "; ".join(dict.fromkeys(filter(None, [record.fields.get(field), text])))
            record.places += [place] if place.block != position else []
        else:
            false_values.append(f"{name}: {field} “{value.text[:60]}”")
    record.is_mention = not record.places[0].until and not record.fields and not item.is_document
    return Sighting(record, false_values)


def extent_of(record: Record) -> range:
    return range(record.block, record.places[0].until or record.block + 1)


def _name_in(position: int, name: str, tree: Tree) -> tuple[int, int] | None:
    blocks = tree.blocks[position : position + WRAPS_OVER] if position >= 0 else []
    span = _span_of(name, " ".join(block.text for block in blocks))
    return span if span and span[0] < len(blocks[0].text) else None


def printed(quoted: Quoted, tree: Tree) -> tuple[str, Place] | None:
    """Find a quoted value in its block, and return the block's own spelling of it and its place.

    A figure is taken whole, so "1.2" never stands for "-€1.2 million".
    """
    if not 0 <= quoted.block < len(tree.blocks):
        return None
    block = tree.blocks[quoted.block]
    if not (span := _span_of(quoted.text, block.text)):
        return None
    whole_cells = (cell for cell in block.cells if _WORD.findall(cell) == _WORD.findall(quoted.text) != [])
    figures = [figure for figure in find_figures(block.text) if figure.start < span[1] and span[0] < figure.end]
    start, end = min([span[0], *(one.start for one in figures)]), max([span[1], *(one.end for one in figures)])
    if figures and (rate := RATE.match(block.text, end)):
        end = rate.end()
    place = Place(quoted.block, *sentence_around(block.text, start, end), 0, block.page)
    return next(whole_cells, block.text[start:end].strip()), place


def _span_of(quote: str, text: str) -> tuple[int, int] | None:
    """Find the quote's words and numbers in a row, whatever their case and the spaces and signs between them."""
    words = _WORD.findall(quote) or quote.split()
    if not words:
        return None
    before = r"(?<!\d)(?<!\d[.,])" if words[0][0].isdigit() else f"(?<!{_LETTER})"
    after = r"(?![.,]?\d)" if words[-1][-1].isdigit() else f"(?!{_LETTER})"
    pattern = _spelt(words[0])
    for last, word in pairwise(words):
        pattern += (r"[\W_]+" if last[-1].isdigit() and word[0].isdigit() else r"[\W_]*") + _spelt(word)
    exact = re.search(before + re.escape(quote.strip()) + after, text)
    found = exact or re.search(before + pattern + after, text, re.IGNORECASE)
    return found.span() if found else None


def _spelt(word: str) -> str:
    """Make the pattern for a word, allowing for "LLC" to be printed as "L.L.C." or "L L C" too."""
    return r"[. ]?".join(word) if word.isupper() and word.isalpha() else re.escape(word)


def _place(position: int, span: tuple[int, int], tree: Tree) -> Place:
    """Work out the evidence for a name.

    A name that opens its block is described by all that stands under it, and any other only by its sentence.
    """
    block = tree.blocks[position]
    start, end = span[0], min(span[1], len(block.text))
    if block.kind in ("row", "heading") or not re.search(r"\w", block.text[len(block.marker) : start]):
        quoted = (0, len(block.text)) if block.kind == "row" else sentence_around(block.text, start, end)
        return Place(position, *quoted, tree.ends[position], block.page)
    return Place(position, *sentence_around(block.text, start, end), 0, block.page)
