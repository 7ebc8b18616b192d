"""A document as the language model reads it: numbered blocks under their headings, in pieces that fit a prompt."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doctally.llm.budget import most_tokens, shortened
from doctally.llm.prompts import inert
from doctally.reading.blocks import Block, enclosing
from doctally.store.corpus import Corpus
from doctally.text.words import sentence_ranges

CONTEXT_TOKENS = 60  # of a heading or a table's header, where a piece starts under it
CONTEXT_SHARE = 6  # one part in so many of the room is kept for those
_NOTES = {"table": "(table) ", "total": "(total) ", "margin": "(running header) ", "contents": "(contents) "}


class Piece(NamedTuple):
    document: int
    positions: range  # of its blocks
    text: str
    is_part: bool  # the document has other pieces


class _Line(NamedTuple):
    position: int
    text: str
    tokens: int


def pieces_of(document: int, corpus: Corpus, room: int) -> Iterator[Piece]:
    blocks = corpus.blocks(document)
    runs = list(_runs(list(_lines(blocks, room // 2)), blocks, room - room // CONTEXT_SHARE, room))
    for lines in runs:
        first = lines[0].position
        over = sorted(enclosing(blocks, blocks[first]))
        context = "\n".join(shortened(_numbered(at, blocks[at], blocks[at].text), CONTEXT_TOKENS) for at in over)
        text = "\n".join([shortened(context, room // CONTEXT_SHARE), *(line.text for line in lines)]).strip()
        yield Piece(document, range(first, lines[-1].position + 1), text, len(runs) > 1)


def outline_of(blocks: Sequence[Block], room: int) -> str:
    """List the headings, down to the deepest level at which they still fit the room."""
    headings = [block for block in blocks if block.kind == "heading"]
    outline = ""
    for level in sorted({heading.level for heading in headings}):
        deeper = "\n".join(f"{'#' * one.level} {one.text[:90]}" for one in headings if one.level <= level)
        if most_tokens(deeper) > room:
            return outline or shortened(deeper, room)
        outline = deeper
    return outline


def _lines(blocks: Sequence[Block], longest: int) -> Iterator[_Line]:
    margins, page = set[str](), None
    for position, block in enumerate(blocks):
        if block.kind == "margin":  # once, as it may be a title that was taken for one
            if (pattern := re.sub(r"\d+", "", block.text)) in margins:
                continue
            margins.add(pattern)
        place = block.part or (f"page {block.page}" if block.page else None)
        lead, page = f"--- {inert(place)}\n" if place and place != page else "", place
        for part in _parts(block.text, longest):
            text, lead = lead + _numbered(position, block, part), ""
            yield _Line(position, text, most_tokens(text) + 1)


def _parts(text: str, longest: int) -> Iterator[str]:
    """Cut a block that is too long for a prompt between its sentences, or else between its words."""
    while most_tokens(text) > longest:
        fitting = shortened(text, longest)
        end = sentence_ranges(fitting)[-1][0] or fitting.rfind(" ") + 1 or len(fitting)
        yield text[:end]
        text = text[end:]
    yield text


def _numbered(position: int, block: Block, text: str) -> str:
    mark = f"{'#' * block.level} " if block.kind == "heading" else _NOTES.get(block.kind, "")
    indent = "  " * (block.level - 1) if block.kind == "item" else ""
    return f"[{position}] {mark}{indent}{inert(' '.join(text.split()))}"


def _runs(lines: list[_Line], blocks: Sequence[Block], room: int, first_room: int) -> Iterator[list[_Line]]:
    """Split the lines into pieces. Each ends before the highest heading of its last third, so few things are cut."""
    start, limit = 0, first_room
    while start < len(lines):
        end, used = start + 1, lines[start].tokens
        while end < len(lines) and (used := used + lines[end].tokens) <= limit:
            end += 1
        if end < len(lines):
            late = range(end, end - (end - start) // 3 - 1, -1)
            headings = [at for at in late if blocks[lines[at].position].kind == "heading"]
            end = min(headings, key=lambda at: blocks[lines[at].position].level, default=end)
        yield lines[start:end]
        start, limit = end, room
