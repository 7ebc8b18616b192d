"""A document as its reader sees it: the image of a page, or the sections of a format that has no pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from doctally.answer import Citation, Item
from doctally.errors import DoctallyError
from doctally.reading.blocks import Block
from doctally.reading.cues import BULLETS
from doctally.reading.isolated import render_isolated
from doctally.reading.quotes import find_quote
from doctally.records.pointing import Spot
from doctally.store.records import Document

DRAWING_SECONDS = 30.0  # for one page, while someone waits
MAX_SECTION = 60  # blocks
GAP = 0.025  # of the page: boxes on one line that are closer are drawn as one
_WIDTHS = dict.fromkeys(" iljI.,:;'’|!", 0.26) | dict.fromkeys("tfr()-/", 0.33) | dict.fromkeys("mwMW@—%", 0.83)
_WIDTHS |= dict.fromkeys(BULLETS, 1.1)  # with the room that usually follows

Box = tuple[float, float, float, float]  # left, top, right and bottom, in fractions of the page


class Leaf(NamedTuple):
    """As much of a document as is shown at once: a page, or a section of a format that has no pages."""

    name: str
    page: int | None
    positions: list[int]  # of its blocks


@lru_cache(maxsize=16)
def page_image(path: Path, number: int) -> tuple[bytes, float]:
    """Draw a page. Return the JPEG, and its width divided by its height."""
    try:
        return render_isolated(path, number, DRAWING_SECONDS)
    except DoctallyError as error:
        raise DoctallyError(f"Page {number} cannot be shown: {error}.") from None


def place_within(citation: Citation) -> str:
    """Name a citation's sheet, slide or page, without the document's name."""
    return ", ".join(filter(None, [citation.part, citation.page_name]))


def sections(blocks: Sequence[Block]) -> list[range]:
    """Split a document at its headings. A heading without text of its own stays with the next one."""
    starts = [0]
    for position, block in enumerate(blocks[1:], 1):
        is_new = block.kind == "heading" and blocks[position - 1].kind != "heading"
        if is_new or position - starts[-1] == MAX_SECTION:
            starts.append(position)
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(blocks)])]


def leaves_of(document: Document, blocks: Sequence[Block]) -> list[Leaf]:
    """List a document's pages, and then the sections of whatever has no page."""
    by_page: dict[int | None, list[int]] = defaultdict(list)
    for position, block in enumerate(blocks):
        by_page[block.page if document.pages else None].append(position)
    pages = [Leaf(f"Page {number:,}", number, by_page[number]) for number in range(1, (document.pages or 0) + 1)]
    rest = by_page[None]
    parts = sections([blocks[position] for position in rest]) if rest else []
    return pages + [
        Leaf(f"Part {number:,}", None, rest[part.start : part.stop])
        for number, part in enumerate(parts, len(pages) + 1)
    ]


def matches_in(text: str, searched: str) -> list[tuple[int, int]]:
    """Find the searched words in a text, ignoring case and spacing."""
    pattern = r"\s+".join(map(re.escape, searched.split()))
    return [found.span() for found in re.finditer(pattern, text, re.IGNORECASE)] if pattern else []


def boxes_of(block: Block, start: int, end: int) -> list[Box]:
    """Return the boxes around some words. Only lines are stored, so these are estimated from usual letter widths."""
    boxes: list[Box] = []
    for first, last, left, top, right, bottom in block.spans:
        if first < end and start < last:
            whole, before, inside = (_width(block.text[first:to]) for to in (last, max(start, first), min(end, last)))
            left, right = left + (right - left) * before / whole, left + (right - left) * inside / whole
            if boxes and boxes[-1][1] == top and 0 <= left - boxes[-1][2] < GAP:
                left = boxes.pop()[0]
            boxes.append((left, top, right, bottom))
    return boxes


def outlines_of(block: Block) -> list[Box]:
    """Return one box around a block, or one for each column of the page that it runs through."""
    boxes: list[Box] = []
    for _, _, left, top, right, bottom in block.spans:
        if boxes and (block.cells or bottom > boxes[-1][1]):
            last = boxes.pop()
            left, top, right, bottom = min(left, last[0]), min(top, last[1]), max(right, last[2]), max(bottom, last[3])
        boxes.append((left, top, right, bottom))
    return boxes


def places_of(cited: Sequence[tuple[Item, Citation]], blocks: Mapping[int, Block]) -> list[Spot | None]:
    """Find where each item stands: its quote, or only its name where others share the quote.

    A place is None if the document has been read differently since.
    """
    shared = Counter((citation.position, citation.quote) for _, citation in cited)
    places: list[Spot | None] = []
    for item, citation in cited:
        block = blocks.get(-1 if citation.position is None else citation.position)
        if not block or not (found := find_quote(citation.quote, [block])):
            places.append(None)
            continue
        _, start, end = found
        names = [item.name, *item.aliases] if shared[citation.position, citation.quote] > 1 else []
        quoted = [Block("paragraph", block.text[start:end])]
        _, first, last = next(filter(None, (find_quote(name, quoted) for name in names)), (0, 0, end - start))
        places.append(Spot(citation.position or 0, start + first, start + last))
    return places


def _width(text: str) -> float:
    return sum(_WIDTHS.get(letter, 0.68 if letter.isupper() else 0.53) for letter in text)
