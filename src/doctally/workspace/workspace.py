"""A library, with the access that the web app needs beyond the public one."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from doctally.answer import Answer
from doctally.errors import DoctallyError
from doctally.events import OnEvent
from doctally.ingest.batch import Batch, Expected
from doctally.library import Library
from doctally.reading.blocks import Block
from doctally.settings import Settings
from doctally.store import records
from doctally.store.corpus import Corpus
from doctally.store.records import Document


class Workspace(Library):
    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def folder(self) -> Path:
        return self._store.folder

    def ask(self, *args: Any, remember: bool = True, **options: Any) -> Answer:
        """Answer as the library does, but remember a picked reading or a changed plan by default."""
        return super().ask(*args, remember=remember, **options)

    def batch(self, vectors_may_follow: bool = False) -> Batch:
        return Batch(self._store, self._settings, vectors_may_follow)

    def add_in(self, batch: Batch, file: Expected, replace: bool, on_event: OnEvent) -> Document:
        """As `add`, for a file that the batch may have prepared already."""
        return self._add(batch, file.path, file.password, replace, file.name, on_event)

    def promise_vectors(self, digest: str) -> None:
        """Until the promise is kept or taken back, questions go on without that document's vectors."""
        self._being_embedded.add(digest)

    def take_back_promise(self, digest: str) -> None:
        self._being_embedded.discard(digest)

    def add_vectors(self, digest: str, on_event: OnEvent) -> None:
        if (document := self.with_digest(digest)) and document.lacks_vectors:
            self._intake(on_event).add_vectors(document)

    def use(self, settings: Settings) -> None:
        """Use other settings from the next question on. The folder and the embedder stay."""
        self._settings = settings

    @contextmanager
    def corpus(self, names: Collection[str] = ()) -> Iterator[Corpus]:
        """Open the named documents that are still there, or all if none is named.

        Missing records are found again, but no file is read again, as that would hold up the page.
        """
        without_records = self._store.without_records()
        for document in self.documents() if without_records else []:
            if document.id in without_records and (not names or document.name in names):
                self._store.renew_records(document)
        with self._snapshot() as everything:
            yield everything.narrowed([one for one in everything.documents.values() if not names or one.name in names])

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._store.connect() as db, db:
            yield db

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._store.writing()

    def delete_chat(self, chat: str) -> None:
        self._store.delete_chat(chat)

    def with_digest(self, digest: str) -> Document | None:
        return self._store.with_digest(digest)

    def blocks(self, document: Document) -> list[Block]:
        with self.corpus() as corpus:
            return next((corpus.blocks(n) for n, one in corpus.documents.items() if one.digest == document.digest), [])

    def blocks_at(self, document: Document, positions: Collection[int]) -> dict[int, Block]:
        """Return some of a document's blocks, with their places on the page."""
        with self.transaction() as db:
            return records.blocks_at(db, document.id, positions)

    def readable_copy(self, document: Document) -> Path:
        """Return the copy from which pages are drawn. It is never handed out, as a locked PDF's copy is unlocked."""
        if not (path := self._store.originals.readable(document.original)).is_file():
            raise DoctallyError(f"The library's copy of {document.name} is missing. Add the file again.")
        return path

    def has_original(self, document: Document) -> bool:
        return self._store.originals.as_added(document.original).is_file()

    def original(self, document: Document) -> bytes:
        """Return the file as it was added, so a locked PDF is still locked."""
        if not self._store.originals.is_intact(document.original):
            raise DoctallyError(f"The library's copy of {document.name} is missing or damaged. Add the file again.")
        return self._store.originals.as_added(document.original).read_bytes()
