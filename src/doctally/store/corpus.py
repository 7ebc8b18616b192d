"""The documents in one question's scope, as they were when it was asked."""

import sqlite3
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from doctally.answer import Citation
from doctally.errors import DoctallyError
from doctally.indexing.chunks import Chunk
from doctally.reading.blocks import Block
from doctally.records import RecordSet
from doctally.store import corrections, grids, keywords, records, sets
from doctally.store.cache import Cache
from doctally.store.catalogue import Catalogue
from doctally.store.corrections import Correction
from doctally.store.records import Among, Document
from doctally.store.store import Store

FEW_CHUNKS, MANY_CHUNKS = 2000, 20_000  # in a scope, and in the library


class Corpus:
    def __init__(self, store: Store, db: sqlite3.Connection, documents: Sequence[Document], cache: Cache) -> None:
        self._store, self._db, self.cache = store, db, cache
        self.documents = {document.id: document for document in documents}
        self._catalogues: dict[int, Catalogue] = {}
        self._postings: dict[str, np.ndarray] = {}
        self._holders: dict[tuple[str, str], set[int]] = {}

    def narrowed(self, documents: Sequence[Document]) -> "Corpus":
        if documents == list(self.documents.values()):
            return self
        part = Corpus(self._store, self._db, documents, self.cache)
        part._catalogues = self._catalogues
        return part

    @cached_property
    def _among(self) -> Among:
        """None for the whole library, which spares SQLite and Chroma a filter."""
        return None if len(self.documents) == records.document_count(self._db) else list(self.documents)

    def blocks(self, document: int) -> list[Block]:
        return self.cache.blocks(self.documents[document], lambda: records.blocks(self._db, document))

    def catalogue(self, document: int) -> Catalogue:
        if document not in self._catalogues:
            self._catalogues[document] = Catalogue(self._db, self.documents[document], self.cache)
        return self._catalogues[document]

    def catalogues(self, documents: Container[int]) -> list[Catalogue]:
        """Those of them that are in scope, in its order."""
        return [self.catalogue(number) for number in self.documents if number in documents]

    def documents_with(self, term: str, where: sets.Whereabouts = "text") -> set[int]:
        if (term, where) not in self._holders:
            self._holders[term, where] = sets.documents_with(self._db, term, where, self._among)
        return self._holders[term, where]

    def documents_with_cells(self) -> set[int]:
        """Those that may have a cell in a saved table."""
        return grids.documents_with_cells(self._db)

    def kin_of(self, term: str) -> list[str]:
        return sets.kin_of(self._db, term, self._among)

    def set_with_id(self, set_id: str) -> tuple[Catalogue, RecordSet] | None:
        """None where no document in scope has it."""
        fresh = ((number, -1) for number, one in self._catalogues.items() if set_id in one.extra_sets)
        document, position = sets.home_of(self._db, set_id) or next(fresh, (0, 0))
        if document not in self.documents:
            return None
        catalogue = self.catalogue(document)
        if position < 0:
            return catalogue, catalogue.extra_set(set_id)
        return catalogue, catalogue.sets([position])[0] if position else catalogue.itself

    def summaries(self) -> list[sets.SetSummary]:
        return [summary for document in self.documents.values() for summary in sets.summaries(self._db, document)]

    def set_count(self) -> int:
        """In the whole library. It rises when a user or a language model makes a set."""
        return sets.count(self._db)

    def keep_set(self, document: int, extra: RecordSet, has_borrowed: bool = False) -> None:
        self.catalogue(document).extra_sets[extra.id] = extra  # the snapshot will lack it
        with suppress(DoctallyError), self._store.connect() as db, db:  # a full disk must not cost the answer
            sets.add(db, document, extra, has_borrowed)

    def chunks(self, ids: Iterable[int]) -> dict[int, Chunk]:
        """In the order of the ids."""
        found = records.chunks(self._db, ids := list(ids))
        return {number: found[number] for number in ids if number in found}

    def chunks_of(self, document: int) -> list[Chunk]:
        return list(self.chunks(records.chunk_ids(self._db, document)).values())

    def chunks_on(self, page: int) -> list[Chunk]:
        """That page of every document."""
        chunks = (
            chunk
            for number, document in self.documents.items()
            if page <= (document.pages or 0)
            for chunk in self.chunks_of(number)
        )
        return [c for c in chunks if any(self.blocks(c.document)[s.block].page == page for s in c.sentences)]

    @cached_property
    def extent(self) -> keywords.Extent:
        return keywords.extent(self._db, self._among)

    def postings(self, keyword: str) -> np.ndarray:
        """A `keywords.POSTING` for each chunk that has it."""
        if keyword not in self._postings:
            self._postings[keyword] = keywords.postings(self._db, keyword, self._among, self.documents)
        return self._postings[keyword]

    def spellings(self) -> dict[str, str]:
        """Each folded word, as it is written."""
        return self.cache.of_scope(self.documents, "spellings", lambda: keywords.spellings(self._db, self._among))

    def nearest(self, vector: np.ndarray, k: int) -> list[int]:
        """It may hold chunks that were added since the question was asked, which `chunks` leaves out."""
        if self.extent.chunks <= FEW_CHUNKS and keywords.extent(self._db, None).chunks > MANY_CHUNKS:
            return self._nearest_of_few(vector)[:k]
        with self._store.vectors() as vectors:
            return vectors.nearest(vector, k, self._among)

    def _nearest_of_few(self, vector: np.ndarray) -> list[int]:
        """Chroma would walk most of a large library's index to find the few chunks that pass its filter."""
        rows = (
            row for number in self.documents for row in records.chunk_vectors(self._db, number, self._store.embedder)
        )
        closeness = {chunk: stored @ vector / np.linalg.norm(stored) for chunk, _, stored in rows}
        return sorted(closeness, key=lambda chunk: -closeness[chunk])

    def tagged(self, tag: str, documents: Sequence[int]) -> dict[int, dict[int, set[int]]]:
        """By document and chunk, the blocks that name something, in the chunks that Chroma's filter selects."""
        with self._store.vectors() as vectors:
            chunk_ids = vectors.tagged(tag, documents)
        for number in documents:
            if self.documents[number].lacks_vectors:  # so Chroma does not have its chunks yet
                chunk_ids += records.chunk_ids_tagged(self._db, number, tag)
        return records.blocks_named_in(self._db, chunk_ids, tag.removeprefix("contains_"))

    def names_in(self, chunk: int, kind: str) -> list[str]:
        return records.names_in(self._db, chunk, kind)

    def corrections(self) -> list[Correction]:
        return corrections.of_documents(self._db, {document.digest for document in self.documents.values()})

    def reply(self, document: int, fingerprint: str) -> str | None:
        with self._store.connect() as db:  # the snapshot lacks what this very question has kept
            return records.reply(db, document, fingerprint)

    def keep_reply(self, document: int, fingerprint: str, text: str) -> None:
        with suppress(DoctallyError), self._store.connect() as db, db:  # a full disk must not cost the answer
            records.keep_reply(db, document, fingerprint, text)

    def cite(self, document: int, position: int, start: int = 0, end: int | None = None) -> Citation:
        block = self.catalogue(document).block(position)
        return records.citation(
            self.documents[document], block, position, start, len(block.text) if end is None else end
        )
