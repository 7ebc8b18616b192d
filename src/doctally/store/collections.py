"""Named groups of documents, into SQLite and out of it."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field

from doctally.text.words import plural


@dataclass(frozen=True)
class Collection:
    name: str
    documents: list[str]  # their names
    id: int = field(default=0, repr=False)

    @property
    def summary(self) -> str:
        return f"{self.name} ({plural(len(self.documents), 'document')})"


def every(db: sqlite3.Connection) -> list[Collection]:
    rows = db.execute("SELECT id, name FROM collections ORDER BY name COLLATE NOCASE").fetchall()
    query = "SELECT name FROM collected JOIN documents USING (digest) WHERE collection = ? ORDER BY name COLLATE NOCASE"
    return [Collection(name, [row[0] for row in db.execute(query, (number,))], number) for number, name in rows]


def create(db: sqlite3.Connection, name: str) -> int:
    return db.execute("INSERT INTO collections VALUES (NULL, ?)", (name,)).lastrowid or 0


def rename(db: sqlite3.Connection, collection: int, name: str) -> None:
    db.execute("UPDATE collections SET name = ? WHERE id = ?", (name, collection))


def delete(db: sqlite3.Connection, collection: int) -> None:
    db.execute("DELETE FROM collections WHERE id = ?", (collection,))


def add(db: sqlite3.Connection, collection: int, digests: Iterable[str]) -> None:
    """Those that have not been removed meanwhile."""
    query = "INSERT OR IGNORE INTO collected SELECT ?, digest FROM documents WHERE digest = ?"
    db.executemany(query, ((collection, digest) for digest in digests))


def take_out(db: sqlite3.Connection, collection: int, digest: str) -> bool:
    """Return whether the document was in it."""
    return bool(db.execute("DELETE FROM collected WHERE collection = ? AND digest = ?", (collection, digest)).rowcount)


def empty(db: sqlite3.Connection, collection: int) -> None:
    db.execute("DELETE FROM collected WHERE collection = ?", (collection,))


def move(db: sqlite3.Connection, digest: str, new_digest: str) -> None:
    db.execute("UPDATE OR IGNORE collected SET digest = ? WHERE digest = ?", (new_digest, digest))


def forget(db: sqlite3.Connection, digest: str) -> None:
    db.execute("DELETE FROM collected WHERE digest = ?", (digest,))
