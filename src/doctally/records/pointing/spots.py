"""What can be pointed at: a whole block, or some words in one."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doctally.reading.blocks import Block
from doctally.records.model import Record
from doctally.records.tree import ASIDES

_WORD = re.compile(r"[$€£#]?\w(?:[\w&'’@/:.,+-]*\w)?%?")


class Spot(NamedTuple):
    block: int
    start: int = 0
    end: int = 0  # 0 for the whole block

    def overlaps(self, other: "Spot") -> bool:
        return self.block == other.block and (self == other or (self.start < other.end and other.start < self.end))

    def text_in(self, blocks: Sequence[Block]) -> str:
        return blocks[self.block].text[self.start : self.end or None]


def block_begun_at(blocks: Sequence[Block], position: int) -> int:
    """Return the block that this one continues from the page before, or else this block itself."""
    if not blocks[position].continues:
        return position
    earlier = range(position - 1, -1, -1)
    return next((at for at in earlier if not blocks[at].continues and blocks[at].kind not in ASIDES), position)


def words_in(text: str) -> list[tuple[int, int]]:
    """Return the spans of a text's words. A code, an amount or an address is one word."""
    return [found.span() for found in _WORD.finditer(text)]


def cells_in(block: Block) -> Iterator[tuple[int, int, int]]:
    """Yield the column, start and end of each cell that is filled."""
    after = 0
    for column, cell in enumerate(block.cells):
        if cell and (start := block.text.find(cell, after)) >= 0:
            after = start + len(cell)
            yield column, start, after


def occurrences(words: str, text: str, start: int = 0) -> Iterator[tuple[int, int]]:
    """Yield the spans at which the text has these as whole words."""
    while words and (start := text.find(words, start)) >= 0:
        end = start + len(words)
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            yield start, end
        start = end


def spots_of_name(record: Record, blocks: Sequence[Block]) -> Iterator[Spot]:
    """Yield where a record's name is printed in each of its places."""
    names = sorted((name.removesuffix("…") for name in (record.name, *record.aliases)), key=len, reverse=True)
    for place in record.places:
        block = blocks[place.block]
        cells = ((start, end) for _, start, end in cells_in(block) if block.text[start:end] == record.name)
        found = (span for name in names for span in occurrences(name, block.text[: place.end], place.start))
        if span := next(cells, None) or next(found, None):
            yield Spot(place.block, *span)
