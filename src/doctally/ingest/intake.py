"""Put a file into the library, and bring a stored document up to date."""

import dataclasses
from datetime import UTC, datetime
from pathlib import Path

from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent
from doctally.indexing.embedding import Embedding
from doctally.indexing.index import INGEST_VERSION, Index
from doctally.ingest.batch import Batch, private_copy
from doctally.ingest.preparing import prepare
from doctally.models.loading import Models
from doctally.reading.blocks import Reading
from doctally.reading.isolated import blamed_on, read_isolated
from doctally.settings import Settings
from doctally.store import records
from doctally.store.originals import digest_of
from doctally.store.records import Document
from doctally.store.store import Store
from doctally.text.kinds import ENTITY_KINDS
from doctally.text.words import printable


class Intake:
    def __init__(self, store: Store, settings: Settings, on_event: OnEvent) -> None:
        self._store, self._settings, self._on_event = store, settings, on_event

    def add(self, path: Path, name: str, password: str | None, replace: bool, batch: Batch) -> Document:
        with self._store.scratch() as scratch:
            copy = private_copy(path, name, scratch, self._settings)
            digest = digest_of(copy)
            if twin := self._store.with_digest(digest):
                return self._restored(twin, copy, password)
            index, found = batch.prepared(copy, name, digest, password, self._on_event)
            added = datetime.now(UTC).isoformat(timespec="seconds")
            document = Document(
                name, None, digest=digest, original=digest + copy.suffix, added=added, source=source_of(path)
            )
            self._on_event(Event("Saving"))
            return self._store.add(self._described(document, index), index, found, copy, replace)

    def add_vectors(self, document: Document) -> None:
        """Of a document that was stored without them."""
        with self._store.connect() as db:
            chunks = list(records.chunks(db, records.chunk_ids(db, document.id)).values())
        with Embedding(chunks, Models(self._settings, self._on_event).embedder) as embedding:
            vectors = embedding.vectors(self._on_event)
        self._store.add_vectors(document, {chunk.id: vector for chunk, vector in zip(chunks, vectors)})

    def reindex(self, document: Document) -> Document:
        return self._renewed(document, self._read_again(document))

    def update(self, document: Document) -> None:
        """After an upgrade, or for another embedder. A copy that cannot be read does not cost what is stored."""
        try:
            reading = self._read_again(document)
        except DoctallyError:
            with self._store.connect() as db:
                reading = records.reading(db, document)
            if not reading.blocks:
                raise
            if not self._store.originals.reading_fault(document):  # the file itself is at fault, as a truncated one is
                reading.unread_parts = ["a damaged part"]
        self._renewed(document, reading)

    def _restored(self, document: Document, content: Path, password: str | None) -> Document:
        originals = self._store.originals
        if originals.reading_fault(document):
            with blamed_on(document.name):
                reading = self._read(content, password)
            return self._renewed(document, reading, content)
        if not originals.is_intact(document.original):  # it is locked, and its unlocked copy is sound
            return self._renewed(document, self._read_again(document), content)
        return document

    def _read_again(self, document: Document) -> Reading:
        originals = self._store.originals
        with blamed_on(f"the library's copy of {document.name}"):
            if fault := originals.reading_fault(document):
                raise DoctallyError(f"it is {fault}; add the file again, or remove the document")
            return self._read(originals.readable(document.original), None)

    def _read(self, path: Path, password: str | None) -> Reading:
        """The file was accepted once, so a limit that has been lowered since does not apply."""
        return read_isolated(path, password, self._settings.model_copy(update={"max_pages": 10**9}), self._on_event)

    def _renewed(self, document: Document, reading: Reading, content: Path | None = None) -> Document:
        index, found = prepare(reading, document.digest, Models(self._settings, self._on_event), self._on_event)
        self._on_event(Event("Saving"))
        return self._store.renew(document, self._described(document, index), index, found, content)

    def _described(self, document: Document, index: Index) -> Document:
        names = {(mention.kind, mention.name.casefold()) for chunk in index.mentions for mention in chunk}
        return dataclasses.replace(
            document,
            pages=index.reading.pages,
            extent=records.extent_of(index.reading),
            ocr_pages=index.reading.ocr_pages,
            unread_pages=index.reading.unread_pages,
            unread_parts=index.reading.unread_parts,
            is_locked=document.is_locked or bool(index.reading.unlocked),
            page_labels={str(page): label for page, label in index.reading.page_labels.items()},
            entities={kind: sum(kind == of for of, _ in names) for kind in ENTITY_KINDS},
            ingest_version=INGEST_VERSION,
            embedder=self._settings.embedder if len(index.vectors) == len(index.chunks) else "",
        )


def source_of(path: Path) -> str:
    return printable(str(path.resolve()))
