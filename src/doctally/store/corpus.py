"""The documents in one question's scope, as they were when it was asked."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from doctally.answer import Citation
from doctally.errors import DoctallyError
from doctally.indexing.chunks import Chunk
from doctally.indexing.mentions import EntityKind, Mention, tag_of
from doctally.reading.blocks import Block
from doctally.store import corrections, records
from doctally.store.cache import Cache
from doctally.store.corrections import Correction
from doctally.store.records import Document
from doctally.store.store import Store


class Corpus:
    def __init__(self, store: Store, db: sqlite3.Connection, documents: Sequence[Document], cache: Cache) -> None:
        self._store, self._db, self.cache = store, db, cache
        self.documents = {document.id: document for document in documents}

    def narrowed(self, documents: Sequence[Document]) -> "Corpus":
        return Corpus(self._store, self._db, documents, self.cache)

    def blocks(self, document: int) -> list[Block]:
        return self.cache.get(
            self.documents[document], "blocks", lambda: records.blocks(self._db, document), kilobytes=15
        )

    def chunks(self, ids: Iterable[int]) -> dict[int, Chunk]:
        """In the order of the ids."""
        found = records.chunks(self._db, ids := list(ids))
        return {number: found[number] for number in ids if number in found}

    def chunks_of(self, document: int) -> list[Chunk]:
        return list(self.chunks(self.chunk_keywords(document)).values())

    def chunks_on(self, page: int) -> list[Chunk]:
        """That page of every document."""
        chunks = (
            chunk
            for number, own in self.documents.items()
            if page <= (own.pages or 0)
            for chunk in self.chunks_of(number)
        )
        return [c for c in chunks if any(self.blocks(c.document)[s.block].page == page for s in c.sentences)]

    def chunk_count(self) -> int:
        return sum(records.chunk_count(self._db, document) for document in self.documents)

    def chunk_keywords(self, document: int) -> dict[int, list[str]]:
        return records.chunk_keywords(self._db, document)

    def keywords(self, document: int) -> frozenset[str]:
        def build() -> frozenset[str]:
            return frozenset().union(*self.chunk_keywords(document).values())

        return self.cache.lasting(self.documents[document], "keywords", build)

    def nearest(self, vector: np.ndarray, k: int) -> list[int]:
        """It may hold chunks that were added since the question was asked, which `chunks` leaves out."""
        is_everything = len(self.documents) == records.document_count(self._db)
        with self._store.vectors() as vectors:
            return vectors.nearest(vector, k, None if is_everything else list(self.documents))

    def tagged(self, kind: EntityKind) -> list[int]:
        with self._store.vectors() as vectors:
            return vectors.tagged(tag_of(kind), list(self.documents))

    def mentions(self, chunk_ids: Iterable[int], kind: EntityKind) -> list[tuple[int, Mention]]:
        return records.mentions(self._db, chunk_ids, kind)

    def mentions_in(self, document: int, kind: EntityKind) -> list[Mention]:
        return [mention for _, mention in self.mentions(self.chunk_keywords(document), kind)]

    def corrections(self) -> list[Correction]:
        return corrections.of_documents(self._db, {document.digest for document in self.documents.values()})

    def reply(self, document: int, fingerprint: str) -> str | None:
        with self._store.connect() as db:  # the snapshot lacks what this very question has kept
            return records.reply(db, document, fingerprint)

    def keep_reply(self, document: int, fingerprint: str, text: str) -> None:
        with suppress(DoctallyError), self._store.connect() as db, db:  # a full disk must not cost the answer
            records.keep_reply(db, document, fingerprint, text)

    def cite(self, document: int, position: int, start: int = 0, end: int | None = None) -> Citation:
        source, block = self.documents[document], self.blocks(document)[position]
        end = len(block.text) if end is None else end
        spans = records.spans(self._db, document, position)
        boxes = [list(span[2:]) for span in spans if span.start < end and span.end > start]
        quote = " ".join(block.text[start:end].split())
        label = source.page_labels.get(str(block.page))
        return Citation(source.name, block.page, quote, label, boxes, position=position, part=block.part or None)
