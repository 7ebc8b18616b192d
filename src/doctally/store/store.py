"""One library folder, and every change to it."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import FileLock

from doctally.errors import DoctallyError
from doctally.indexing.index import Index
from doctally.records import Discovery, find_records
from doctally.store import (
    chats,
    collections,
    corrections,
    database,
    grids,
    keywords,
    pointed,
    records,
    schema,
    sets,
    versions,
)
from doctally.store.chroma import Embedded, Remote
from doctally.store.erasing import Eraser
from doctally.store.folder import DATABASE, make_private, scratch_folder, sweep_scratch
from doctally.store.listing import Listing
from doctally.store.originals import Originals
from doctally.store.records import Document
from doctally.store.vectors import Vectors, mark_for_erasing, vectors_in

_opening = threading.Lock()


class Store:
    def __init__(self, folder: Path, embedder: str, chroma_url: str | None = None) -> None:
        self.folder, self.embedder = folder.expanduser().resolve(), embedder
        self.originals, self.listing, self._eraser = Originals(self.folder), Listing(), Eraser(self.folder)
        with _opening:
            self._vectors = vectors_in(
                Remote(chroma_url, self.folder) if chroma_url else Embedded(self.folder / "chroma")
            )
        with database.explained(self.folder):
            make_private(self.folder)
            self._bring_up_to_date()
            self._tidy_up()

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        with database.connect(self.folder) as db:
            yield db
        self._eraser.erase_in_background()  # this connection may have kept another process from it

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, in which nobody else changes what it has read."""
        with self.connect() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    @contextmanager
    def vectors(self) -> Iterator[Vectors]:
        """Chroma, up to date, and to this thread alone."""
        with self.connect() as db, self._lock():
            self._vectors.sync(db, self.embedder)
            yield self._vectors

    def scratch(self) -> AbstractContextManager[Path]:
        return scratch_in(self.folder)

    def documents(self) -> list[Document]:
        with self.connect() as db:
            return self.listing.documents(db)

    def with_digest(self, digest: str) -> Document | None:
        return next((document for document in self.documents() if document.digest == digest), None)

    def add(self, document: Document, index: Index, found: Discovery, content: Path, replace_name: bool) -> Document:
        """Keep the original, then commit every row at once: before that commit, nothing has changed."""
        with self._changing() as db:
            present = self.listing.documents(db)
            twin = next((other for other in present if other.digest == document.digest), None)
            if twin:  # another process was quicker
                return twin
            names = {other.name.casefold(): other for other in present}
            old = names.pop(document.name.casefold(), None) if replace_name else None
            document = replace(document, name=records.free_name(document.name, names))
            if not self.originals.readable(document.original).is_file():
                with db:  # so that the copy goes again if this process is killed before the rows are in
                    records.discard(db, document.original)
            self.originals.keep(document, content, index.reading.unlocked)
            with db:
                if old:
                    versions.drop_outdated_cells(db, old, index.reading.blocks)
                    versions.carry_corrections(db, old, document.digest, index.reading.blocks)
                    collections.move(db, old.digest, document.digest)
                    grids.move(db, old.digest, document.digest, index.reading.blocks)
                    pointed.carry(db, old, document.digest, index.reading.blocks)
                    self._forget(db, old)
                return _insert(db, document, index, found)

    def renew(
        self, old: Document, new: Document, index: Index, found: Discovery, content: Path | None = None
    ) -> Document:
        """With `content`, the library's copies are restored too."""
        with self._changing() as db:
            current = next((other for other in self.listing.documents(db) if other.digest == old.digest), None)
            if not current:  # it was removed meanwhile
                return old
            new = replace(new, name=current.name)
            if content:
                self.originals.keep(new, content, index.reading.unlocked)
            with db:
                records.delete(db, current)
                grids.move(db, new.digest, new.digest, index.reading.blocks)
                return _insert(db, new, index, found)

    def add_vectors(self, document: Document, by_chunk: Mapping[int, np.ndarray]) -> None:
        with self._changing() as db, db:
            records.fill_vectors(db, document.id, by_chunk, self.embedder)

    def without_records(self) -> set[int]:
        """The documents whose records an earlier version found, or none did."""
        with self.connect() as db:
            return sets.outdated(db)

    def renew_records(self, document: Document) -> None:
        """From its stored blocks and entities, so that neither OCR nor embedding is done again."""
        with self.connect() as db:
            if not (blocks := records.blocks(db, document.id)):  # it was removed or read again meanwhile
                return
            found = find_records(blocks, records.mentions(db, document.id), document.digest)
            with self._lock(), db:
                if any(other.id == document.id for other in self.listing.documents(db)):
                    sets.insert(db, document.id, found)
                    pointed.serve(db, document.id, document.digest)

    def rename(self, document: Document, name: str) -> Document:
        with self.connect() as db, self._lock(), db:
            present = self.listing.documents(db)
            if any(other.name.casefold() == name.casefold() and other.digest != document.digest for other in present):
                raise DoctallyError(f'There already is a document named "{name}".')
            if not db.execute("UPDATE documents SET name = ? WHERE digest = ?", (name, document.digest)).rowcount:
                raise DoctallyError(f"{document.name} has been removed from the library.")
            self.originals.note_names([renamed := replace(document, name=name)])
            return renamed

    def remove(self, document: Document) -> None:
        with self._changing() as db, db:
            for current in self.listing.documents(db):  # it may have been read again, under a new id
                if current.digest == document.digest:
                    self._forget(db, current)

    def delete_chat(self, chat: str) -> None:
        with self.connect() as db:
            with db:
                chats.delete(db, chat)
                self._eraser.mark()
            self._eraser.erase_soon()

    def close(self) -> None:
        self._eraser.erase()
        if self.folder.is_dir():
            with self._lock():
                self._vectors.close()

    def _lock(self) -> FileLock:
        return database.lock(self.folder)

    def _bring_up_to_date(self) -> None:
        if database.stored_format(self.folder) == len(schema.MIGRATIONS):
            return
        with self._lock():
            originals = self.originals.present()
            if originals and not database.stored_format(self.folder):
                raise database.lost(self.folder)
            for original in originals:
                self.originals.set_unlocked_apart(original)
            if database.stored_format(self.folder):
                self._eraser.mark()  # earlier versions left text of what they deleted
            database.create_or_migrate(self.folder / DATABASE)

    def _tidy_up(self) -> None:
        """Finish what a killed process, an upgrade or a restored backup has left undone."""
        sweep_scratch(self.folder)
        with self.connect() as db:
            if records.discarded(db) or self.originals.lacks_names():
                with self._lock():
                    self._delete_discarded(db)
                    self.originals.note_names(self.listing.documents(db))
            self._eraser.erase_soon()

    def _forget(self, db: sqlite3.Connection, document: Document) -> None:
        records.delete(db, document)
        sets.forget_borrowed(db)
        self._eraser.mark()
        records.discard(db, document.original)
        corrections.forget(db, document.digest)
        collections.forget(db, document.digest)
        grids.forget(db, document.digest)
        pointed.forget(db, document.digest)
        mark_for_erasing(db)

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        """After a change to the database, the files and Chroma follow it."""
        with self.connect() as db:
            with self._lock():
                try:
                    yield db
                finally:
                    has_discarded = bool(records.discarded(db))
                    self._delete_discarded(db)
                # The change stands even if Chroma cannot follow now: the next question tries again, and reports.
                with suppress(DoctallyError):
                    if has_discarded:  # filling it again can wait, so that many removals in a row cost that once
                        self._vectors.erase(db)
                    else:
                        self._vectors.sync(db, self.embedder)
            self._eraser.erase_soon()

    def _delete_discarded(self, db: sqlite3.Connection) -> None:
        """The one place where an original is deleted. That the database lacks its document is never a reason."""
        for original in records.discarded(db):
            self.originals.delete(original)
            with db:
                db.execute("DELETE FROM discarded WHERE original = ?", (original,))


@contextmanager
def scratch_in(library: Path) -> Iterator[Path]:
    """Room for copies of documents, even where the library has not been made yet."""
    with ExitStack() as stack:
        with database.explained(library):
            make_private(library)
            sweep_scratch(library)
            folder = stack.enter_context(scratch_folder(library))
        yield folder


def _insert(db: sqlite3.Connection, document: Document, index: Index, found: Discovery) -> Document:
    number = records.insert(db, document, index)
    keywords.insert(db, number)
    sets.insert(db, number, found)
    pointed.serve(db, number, document.digest)
    return replace(document, id=number)
