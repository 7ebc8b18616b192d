"""One library folder, and every change to it."""

import os
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from filelock import FileLock

from doctally.errors import DoctallyError
from doctally.indexing.index import Index
from doctally.store import corrections, records, schema
from doctally.store.chroma import Embedded, Remote
from doctally.store.records import Document
from doctally.store.vectors import Vectors, vectors_in

_opening = threading.Lock()


class Store:
    def __init__(self, folder: Path, embedder: str, chroma_url: str | None = None) -> None:
        self.folder, self.embedder = folder.expanduser().resolve(), embedder
        self._originals = self.folder / "originals"
        with _opening:
            self._vectors = vectors_in(
                Remote(chroma_url, self.folder) if chroma_url else Embedded(self.folder / "chroma")
            )
        with self._explained():
            self.folder.mkdir(parents=True, exist_ok=True)
        with self.connect() as db:
            if schema.format_of(db) < len(schema.MIGRATIONS):
                with self._lock():
                    db.execute("PRAGMA journal_mode = WAL")  # a question then never waits for a write
                    schema.migrate(db)

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        path = self.folder / "library.sqlite3"
        with self._explained(), closing(sqlite3.connect(path, timeout=60, check_same_thread=False)) as db:
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")
            yield db

    @contextmanager
    def vectors(self) -> Iterator[Vectors]:
        """Chroma, up to date, and to this thread alone."""
        with self.connect() as db, self._lock():
            self._vectors.sync(db, self.embedder)
            yield self._vectors

    def documents(self) -> list[Document]:
        with self.connect() as db:
            return records.documents(db)

    def original(self, document: Document) -> Path:
        return self._originals / document.original

    def add(self, document: Document, index: Index, content: Path, replace_name: bool) -> Document:
        """Keep the original, then commit every row at once: before that commit, nothing has changed."""
        with self.connect() as db, self._lock():
            present = records.documents(db)
            twin = next((other for other in present if other.digest == document.digest), None)
            if twin:  # another process was quicker
                return twin
            names = {other.name.casefold(): other for other in present}
            with self._change(db):
                self._keep(content, self.original(document))
                if replace_name and document.name.casefold() in names:
                    records.delete(db, names.pop(document.name.casefold()))
                document = replace(document, name=_free_name(document.name, set(names)))
                document = replace(document, id=records.insert(db, document, index))
            return document

    def renew(self, old: Document, new: Document, index: Index) -> None:
        with self.connect() as db, self._lock():
            if any(other.id == old.id for other in records.documents(db)):
                with self._change(db):
                    records.delete(db, old)
                    records.insert(db, new, index)

    def remove(self, document: Document) -> None:
        with self.connect() as db:
            with self._lock(), self._change(db):
                records.delete(db, document)
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the log still holds the deleted text

    def close(self) -> None:
        if self.folder.is_dir():
            with self._lock():
                self._vectors.close()

    def _lock(self) -> FileLock:
        return FileLock(self.folder / "lock")

    def _keep(self, content: Path, target: Path) -> None:
        self._originals.mkdir(exist_ok=True)
        with content.open("rb") as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
            copy.flush()
            os.fsync(copy.fileno())

    @contextmanager
    def _change(self, db: sqlite3.Connection) -> Iterator[None]:
        """One transaction. However it ends, no original is left that no document owns."""
        try:
            with db:
                yield
                corrections.delete_orphans(db)
        finally:
            owned = {document.original for document in records.documents(db)}
            for path in self._originals.glob("[0-9a-f]" * 64 + "*"):
                if path.name not in owned:
                    path.unlink()
        # The change stands even if Chroma cannot follow now: the next question tries again, and reports.
        with suppress(DoctallyError):
            self._vectors.sync(db, self.embedder)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError) as error:
            cause = error.strerror if isinstance(error, OSError) and error.strerror else error
            raise DoctallyError(f"Cannot use the library in {self.folder}: {cause}.") from error


def _free_name(name: str, taken: set[str]) -> str:
    path = Path(name)
    names = (name if number == 1 else f"{path.stem} ({number}){path.suffix}" for number in count(1))
    return next(free for free in names if free.casefold() not in taken)
