"""One document's record sets, read from SQLite as far as one question needs them."""

import sqlite3
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from doctally.answer import Citation
from doctally.reading.blocks import FURNITURE, Block
from doctally.records import Overview, Place, Postings, Record, RecordSet
from doctally.store import corrections, grids, records, sets
from doctally.store.cache import Cache
from doctally.store.cells import with_cells
from doctally.store.corrections import Correction
from doctally.store.grids import Cell
from doctally.store.records import Document
from doctally.text.terms import line_of
from doctally.text.words import sentence_around, very_words


class Catalogue:
    def __init__(self, db: sqlite3.Connection, document: Document, cache: Cache) -> None:
        self._db, self.document, self._cache = db, document, cache
        self._sets: dict[int, RecordSet] = {}
        self.extra_sets: dict[str, RecordSet] = {}  # found during this question
        self._postings: dict[str, Postings] = {}
        self._kin: dict[str, list[str]] = {}
        self._blocks: dict[int, Block] = {}
        self._quoted: dict[str, list[Place]] = {}
        self._phrases: dict[str, list[int]] = {}

    @cached_property
    def overview(self) -> Overview:
        return sets.overview(self._db, self.document.id)

    def sets(self, positions: Collection[int]) -> list[RecordSet]:
        if missing := [position for position in positions if position not in self._sets]:
            self._sets |= {found.position: found for found in sets.at(self._db, self.document.id, missing)}
        return [self._sets[position] for position in sorted(positions)]

    def forget_sets(self, but: Iterable[RecordSet]) -> None:
        self._sets = {found.position: found for found in but}

    def forget_words(self) -> None:
        """They are read again where they are needed."""
        self._postings, self._kin, self._blocks, self._phrases = {}, {}, {}, {}

    def extra_set(self, set_id: str) -> RecordSet:
        """One that a language model found. A record without a name is the document itself."""
        found = self.extra_sets.get(set_id) or sets.with_id(self._db, set_id)
        return replace(
            found, records=[one if one.name else replace(one, name=self.document.name) for one in found.records]
        )

    @cached_property
    def as_read(self) -> RecordSet:
        """The set whose one record is the document, with the fields that it prints."""
        (found,) = self.sets([0])
        found.records[0].name = self.document.name
        return found

    @cached_property
    def itself(self) -> RecordSet:
        """The same, with its cells in saved tables as further fields."""
        return with_cells(self.as_read, self.cells.values(), self.overview.convention) if self.cells else self.as_read

    @cached_property
    def cells(self) -> dict[str, Cell]:
        """By key. A correction outlives its table, and so may be all there is of a cell."""
        stored = {cell.key: cell for cell in grids.cells_of(self._db, self.document.digest)}
        bare = (Cell(one.columns[0], label="".join(one.columns[1:])) for one in self._cell_corrections)
        return {key: self.corrected(cell) for key, cell in ({cell.key: cell for cell in bare} | stored).items()}

    def corrected(self, cell: Cell) -> Cell:
        """A correction holds for every column that is read from the same field."""
        keys = {cell.key, grids.key_of(cell.label)}
        made = [one for one in self._cell_corrections if not keys.isdisjoint(map(grids.key_of, one.columns))]
        if not made:
            return cell
        (anchor,), near = made[-1].item, cell.place.block if cell.place else 0
        place = grids.place_of(anchor.quote, records.blocks(self._db, self.document.id), near, anchor.page)
        return replace(cell, text=made[-1].name, place=place, quote=anchor.quote, correction=made[-1])

    @cached_property
    def _cell_corrections(self) -> list[Correction]:
        return corrections.of_cells(self._db, self.document.digest)

    @cached_property
    def identity(self) -> str:
        """The terms that say which document this is: those of its name and its first lines."""
        name, number = self.document.name, self.document.id
        return self._cache.lasting(  # a question may ask it of every document
            self.document,
            f"identity as {name}",
            lambda: f"{line_of(name.rpartition('.')[0] or name)}|{sets.opening(self._db, number)}",
        )

    def postings(self, term: str) -> Postings:
        if term not in self._postings:
            self._postings[term] = sets.postings(self._db, self.document.id, term)
        return self._postings[term]

    def has(self, term: str) -> bool:
        return bool(self.postings(term).blocks)

    def kin_of(self, term: str) -> list[str]:
        """The term itself, its synonyms, and the document's terms of the same root."""
        if term not in self._kin:
            self._kin[term] = sets.kin_of(self._db, term, [self.document.id])
        return self._kin[term]

    def blocks(self, positions: Sequence[int]) -> list[Block]:
        if missing := [position for position in positions if position not in self._blocks]:
            self._blocks |= records.blocks_at(self._db, self.document.id, missing)
        return [self._blocks[position] for position in positions]

    def block(self, position: int) -> Block:
        return self.blocks([position])[0]

    def text_of(self, record: Record, most_blocks: int = 40) -> str:
        place = record.places[0]
        if not place.until:
            block = self.block(place.block)
            return block.text if block.kind == "row" else block.text[place.start : place.end]
        blocks = self.blocks(range(place.block, min(place.until, place.block + most_blocks)))
        return "\n".join(block.text for block in blocks if block.kind not in FURNITURE)

    def blocks_with(self, phrase: str) -> list[int]:
        """The positions of those that have these terms in a row."""
        if phrase not in self._phrases:
            first, *others = (self.postings(term).blocks for term in phrase.split())
            found = sorted(set(first).intersection(*others))
            if others:
                found = [at for at, block in zip(found, self.blocks(found)) if f" {phrase} " in line_of(block.text)]
            self._phrases[phrase] = found
        return self._phrases[phrase]

    def mentions(self, record: Record, phrase: str) -> bool:
        """Whether the record's text has these terms in a row."""
        found = self.blocks_with(phrase)
        for place in record.places if found else []:
            if bisect_left(found, place.block) < bisect_left(found, place.until or place.block + 1) and (
                place.until or f" {phrase} " in line_of(self.block(place.block).text[place.start : place.end])
            ):
                return True
        return False

    def quoting(self, phrase: str) -> list[Place]:
        """The sentence around each place that has the very words, outside running headers and contents pages."""
        if phrase not in self._quoted:
            self._quoted[phrase] = [
                Place(position, *sentence_around(text, *span), 0, page)
                for position, kind, text, page in records.texts(self._db, self.document.id)
                for span in very_words(phrase, text)
                if kind not in FURNITURE
            ]
        return self._quoted[phrase]

    def cite(self, place: Place) -> Citation:
        return records.citation(self.document, self.block(place.block), place.block, place.start, place.end)
