"""Carry a user's corrections and checks from a document to the version that replaces it."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from doctally.reading.blocks import Block
from doctally.reading.quotes import find_quote
from doctally.store import corrections, grids, records
from doctally.store.corrections import Anchor
from doctally.store.records import Document
from doctally.text.words import sentence_around, words


def carry_corrections(db: sqlite3.Connection, old: Document, digest: str, blocks: Sequence[Block]) -> None:
    """Those whose item is gone are dropped."""
    old_texts = {block.text for block in records.blocks(db, old.id)}
    changed = [block for block in blocks if block.text not in old_texts]
    new_words = cache(lambda: {word for block in blocks for word in words(block.text)})

    def moved(anchor: Anchor) -> Anchor | None:
        if anchor.source:  # of a plan's set, whose first names must not outlive the version that had them
            names = [name for name in anchor.names if new_words().issuperset(words(name))]
            return replace(anchor, digest=digest, names=names)
        if not anchor.quote:  # it stands in a picture, so only the user can tell whether it is still there
            return replace(anchor, digest=digest)
        if found := _place_of([anchor.quote], blocks, anchor.page):
            return replace(anchor, digest=digest, page=found[0])
        # Where one row of several with this name was meant, a row that has not changed is one of the others.
        if found := _place_of(anchor.names, blocks if anchor.is_only else changed, anchor.page):
            return replace(anchor, digest=digest, page=found[0], quote=found[1])
        return None

    corrections.move(db, old.digest, moved)


def drop_outdated_cells(db: sqlite3.Connection, old: Document, blocks: Sequence[Block]) -> None:
    """The checks and corrections whose line has changed, if only by going on: "Rent: £90" to "Rent: £90 a week"."""
    old_blocks = records.blocks(db, old.id)

    def has_changed(quote: str, page: int | None) -> bool:
        lines = (_place_of([quote], version, page) for version in (old_blocks, blocks))
        return len({line and line[1] for line in lines}) > 1

    for cell in grids.cells_of(db, old.digest):
        if cell.is_checked and cell.place and has_changed(cell.quote, cell.place.page):
            grids.check(db, old.digest, cell.key, False)
    for correction in corrections.of_cells(db, old.digest):
        if has_changed(correction.item[0].quote, correction.item[0].page):
            corrections.delete(db, correction.id)


def _place_of(phrases: Sequence[str], blocks: Sequence[Block], page: int | None) -> tuple[int | None, str] | None:
    """The page and the sentence or row of the first that is found, on its old page if it is still there."""
    for phrase in phrases:
        if place := find_quote(phrase, blocks, page, whole_words=True) or find_quote(phrase, blocks, whole_words=True):
            block = blocks[place[0]]
            start, end = (0, None) if block.cells else sentence_around(block.text, *place[1:])
            return block.page, " ".join(block.text[start:end].split())
    return None
