"""Tables across documents and their cells, into SQLite and out of it.

A cell belongs to a document and a column's name, and to no one table. It is one more field of the document.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from doctally.reading.blocks import Block
from doctally.reading.quotes import find_quote
from doctally.records import Place
from doctally.store.corrections import Correction
from doctally.store.records import as_json


@dataclass(frozen=True)
class SavedGrid:
    name: str
    columns: list[str]
    collection: int | None = None  # whose documents are its rows; None for the whole library
    kind: str = ""  # "lease": only such documents get a row
    id: int = 0


@dataclass(frozen=True)
class Cell:
    column: str
    text: str = ""  # "" where nothing was found
    place: Place | None = None
    quote: str = ""
    label: str = ""  # of the document's own field that it is
    found_by: Literal["label", "reader", "model"] = "reader"
    # These are not stored with the rest.
    is_checked: bool = False
    correction: Correction | None = None

    @property
    def key(self) -> str:
        return key_of(self.column)


def key_of(column: str) -> str:
    return column.casefold().rstrip("? ")


def every(db: sqlite3.Connection) -> list[SavedGrid]:
    rows = db.execute("SELECT name, columns, collection, kind, id FROM grids ORDER BY name COLLATE NOCASE")
    return [SavedGrid(name, json.loads(columns), *rest) for name, columns, *rest in rows]


def save(db: sqlite3.Connection, grid: SavedGrid) -> None:
    """In place of the one with its id."""
    row = grid.id or None, grid.name, as_json(grid.columns), grid.collection, grid.kind
    db.execute("INSERT OR REPLACE INTO grids VALUES (?, ?, ?, ?, ?)", row)
    _forget_unused_cells(db)


def delete(db: sqlite3.Connection, grid: int) -> None:
    db.execute("DELETE FROM grids WHERE id = ?", (grid,))
    _forget_unused_cells(db)


def documents_with_cells(db: sqlite3.Connection) -> set[int]:
    """With those that have any correction, which may be all that is left of a cell."""
    query = "SELECT id FROM documents WHERE digest IN (SELECT digest FROM cells UNION SELECT digest FROM corrections)"
    return {row[0] for row in db.execute(query)}


def cells_of(db: sqlite3.Connection, digest: str) -> list[Cell]:
    rows = db.execute("SELECT is_checked, cell FROM cells WHERE digest = ? ORDER BY rowid", (digest,))
    return [_loaded(bool(is_checked), json.loads(text)) for is_checked, text in rows]


def keep(db: sqlite3.Connection, document: int, cells: Iterable[Cell]) -> None:
    """Not over a checked one, nor for a document or a column that has gone while they were looked for."""
    used = _used_keys(db)
    db.executemany(
        """INSERT INTO cells SELECT digest, ?, 0, ? FROM documents WHERE id = ?
        ON CONFLICT DO UPDATE SET cell = excluded.cell WHERE NOT is_checked""",
        ((cell.key, _json(cell), document) for cell in cells if cell.key in used),
    )


def check(db: sqlite3.Connection, digest: str, key: str, is_checked: bool) -> None:
    db.execute("UPDATE cells SET is_checked = ? WHERE digest = ? AND key = ?", (is_checked, digest, key))


def move(db: sqlite3.Connection, digest: str, new_digest: str, blocks: Sequence[Block]) -> None:
    """To a new reading or a new version. The cells that do not go along are looked for again.

    A checked one stays while its quote does. That nothing was found holds only for the version that was checked.
    """
    is_same_file, cells = digest == new_digest, cells_of(db, digest)
    forget(db, digest)
    for cell in cells:
        is_worth_keeping = cell.is_checked or (is_same_file and cell.found_by == "model")
        place = cell.place and place_of(cell.quote, blocks, cell.place.block)
        if is_worth_keeping and (place or (is_same_file and not cell.text)):
            row = new_digest, cell.key, cell.is_checked, _json(replace(cell, place=place))
            db.execute("INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?)", row)


def forget(db: sqlite3.Connection, digest: str) -> None:
    db.execute("DELETE FROM cells WHERE digest = ?", (digest,))


def place_of(quote: str, blocks: Sequence[Block], near: int = 0, page: int | None = None) -> Place | None:
    """A part of a figure is not the figure: "Rent £24" no longer stands where "Rent £24,000" does."""
    if not (found := find_quote(quote, blocks, page, near, whole_words=True)):
        return None
    position, _, end = found
    rest = blocks[position].text[end : end + 2]
    goes_on = quote[-1].isdigit() and rest[:1] in (",", ".") and rest[1:].isdigit()
    return None if goes_on else Place(*found, 0, blocks[position].page)


def _used_keys(db: sqlite3.Connection) -> set[str]:
    return {key_of(column) for grid in every(db) for column in grid.columns}


def _forget_unused_cells(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM cells WHERE key NOT IN (SELECT value FROM json_each(?))", (as_json([*_used_keys(db)]),))


def _json(cell: Cell) -> str:
    return as_json({name: value for name, value in vars(cell).items() if name not in ("is_checked", "correction")})


def _loaded(is_checked: bool, stored: dict[str, Any]) -> Cell:
    place = stored.pop("place")
    return Cell(**stored, place=place and Place(*place), is_checked=is_checked)
