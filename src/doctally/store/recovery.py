"""Give every original a row in a sound database again. Reading them is the library's job."""

import sqlite3
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from doctally.store import database, records
from doctally.store.folder import DATABASE, make_private, scratch_folder
from doctally.store.originals import DIGEST_LENGTH, Originals
from doctally.store.records import Document

_MADE_BY_USERS = ("chats", "turns", "corrections", "collections", "collected", "grids", "cells", "pointed_sets")


@dataclass(frozen=True)
class NewDatabase:
    chats: int  # that were saved from the old one
    corrections: int
    old: Path | None  # where that is now


def recover(folder: Path) -> NewDatabase | None:
    """None where the database was sound, and at most lacked some documents, as an older backup does."""
    with database.explained(folder):
        make_private(folder)
        with database.lock(folder):
            try:
                database.check(folder)
            except database.LostDatabaseError:
                return _start_afresh(folder)
            with database.connect(folder) as db, db:
                _adopt_originals(db, Originals(folder), {})
            return None


def unowned(db: sqlite3.Connection, originals: Originals) -> list[str]:
    known = {document.digest for document in records.documents(db)}
    return [original for original in originals.present() if original[:DIGEST_LENGTH] not in known]


def _start_afresh(folder: Path) -> NewDatabase:
    path = folder / DATABASE
    rows = {table: _readable_rows(path, table) for table in ("documents", *_MADE_BY_USERS)}
    with scratch_folder(folder) as scratch:
        database.create_or_migrate(scratch / DATABASE)
        with database.opened(scratch / DATABASE) as db, db:
            # A running app has cached things under the old ids and generation, so neither may come again.
            now = int(time.time())
            db.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", [("documents", now), ("corrections", now)])
            db.execute("UPDATE vector_state SET generation = ?", (now,))
            _adopt_originals(db, Originals(folder), {row["digest"]: row["name"] for row in rows["documents"]})
            saved = {table: _insert(db, table, rows[table]) for table in _MADE_BY_USERS}
        old = _set_aside(path)
        (scratch / DATABASE).replace(path)
    return NewDatabase(saved["chats"], saved["corrections"], old)


def _adopt_originals(db: sqlite3.Connection, originals: Originals, old_names: dict[str, str]) -> None:
    """Each row has no stamp, so the document is read before it is used."""
    taken = {document.name.casefold() for document in records.documents(db)}
    for original in unowned(db, originals):
        digest = original[:DIGEST_LENGTH]
        originals.set_unlocked_apart(original)
        name = originals.name_of(original) or old_names.get(digest) or f"Recovered {digest[:8]}{Path(original).suffix}"
        added = datetime.fromtimestamp(originals.readable(original).stat().st_mtime, UTC).isoformat(timespec="seconds")
        document = Document(records.free_name(name, taken), None, digest=digest, original=original, added=added)
        records.insert_document(db, document)
        originals.note_names([document])
        taken.add(document.name.casefold())


def _readable_rows(path: Path, table: str) -> list[sqlite3.Row]:
    """As many as come before the damage."""
    rows: list[sqlite3.Row] = []
    if path.is_file():
        with suppress(sqlite3.DatabaseError), database.opened(path) as db:
            db.execute("PRAGMA writable_schema = ON")  # SQLite then reads a file that is shorter than its header says
            for row in db.execute(f"SELECT * FROM {table}"):
                rows.append(row)
    return rows


def _insert(db: sqlite3.Connection, table: str, rows: list[sqlite3.Row]) -> int:
    for row in rows:
        with suppress(sqlite3.IntegrityError):  # such as a turn whose chat is lost
            db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", tuple(row))
    return int(db.execute(f"SELECT count(*) FROM {table}").fetchone()[0])


def _set_aside(path: Path) -> Path | None:
    """A damaged database is kept, as other tools may get more out of it."""
    aside = path.with_name(f"{DATABASE}.damaged-{datetime.now():%Y%m%d-%H%M%S}")
    for ending in ("", "-wal", "-shm"):
        if (part := Path(f"{path}{ending}")).is_file() and part.stat().st_size:
            part.replace(f"{aside}{ending}")
    return aside if aside.is_file() else None
