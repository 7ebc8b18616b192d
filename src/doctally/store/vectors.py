"""Chroma, holding each chunk's vector and tags. The caller holds the library's lock throughout.

It gets no text and no file names: Chroma keeps deleted rows in its log, and a removed document
must be gone.
"""

import shutil
import sqlite3
from collections.abc import Sequence
from functools import cache
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from doctally.errors import DoctallyError
from doctally.indexing.mentions import ENTITY_KINDS, tag_of
from doctally.store import records

if TYPE_CHECKING:
    from langchain_chroma import Chroma

BATCH = 5000  # Chroma takes 5,461 rows at once, and returns 32,766


class _StoredVectors:
    """Stands in for LangChain's embedder, as the vectors were made before the lock was taken."""

    def __init__(self) -> None:
        self.by_id: dict[str, np.ndarray] = {}

    def embed_documents(self, ids: list[str]) -> list[np.ndarray]:
        return [self.by_id[key] for key in ids]


class Vectors:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stored = _StoredVectors()
        self._client: Any = None
        self._chroma: Chroma
        self._generation = -1

    def sync(self, db: sqlite3.Connection, embedder: str) -> None:
        """Make Chroma hold what SQLite holds of this embedder."""
        generation, built_by = db.execute("SELECT generation, embedder FROM vector_state").fetchone()
        unsynced = [row[0] for row in db.execute("SELECT document FROM unsynced")]
        if self._client and generation == self._generation and built_by == embedder and not unsynced:
            return
        if generation != self._generation:
            self.close()  # an open client never sees what another process wrote
        if built_by != embedder or not self._caught_up(db, unsynced, embedder):
            self._announce_write(db, "")  # so that a rebuild which is cut short starts again
            self.close()
            shutil.rmtree(self._folder, ignore_errors=True)
            try:
                self._write(db, [document.id for document in records.documents(db)], embedder)
            except Exception as error:
                raise DoctallyError(f"Cannot build the search index in {self._folder}: {error}") from error
        with db:
            db.execute("UPDATE vector_state SET embedder = ?", (embedder,))
            db.execute("DELETE FROM unsynced")
        self._generation = db.execute("SELECT generation FROM vector_state").fetchone()[0]

    def nearest(self, vector: np.ndarray, k: int, documents: Sequence[int]) -> list[int]:
        where: Any = {"document": {"$in": list(documents)}}
        return [int(hit.page_content) for hit in self._chroma.similarity_search_by_vector(vector.tolist(), k, where)]

    def tagged(self, tag: str, documents: Sequence[int]) -> list[int]:
        where: Any = {"$and": [{"document": {"$in": list(documents)}}, {tag: True}]}
        ids: list[str] = []
        for offset in count(step=BATCH):
            ids += self._chroma.get(where=where, limit=BATCH, offset=offset, include=[])["ids"]
            if len(ids) < offset + BATCH:
                break
        return sorted(map(int, ids))

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None

    def _caught_up(self, db: sqlite3.Connection, unsynced: list[int], embedder: str) -> bool:
        """Apply the changes that are due. False where the folder turns out to be lost or damaged."""
        expected = db.execute(
            "SELECT count(*) FROM chunks JOIN documents ON documents.id = document WHERE embedder = ?", (embedder,)
        ).fetchone()[0]
        if unsynced:
            self._announce_write(db, embedder)
        try:
            self._write(db, unsynced, embedder)
            return bool(self._client.get_collection("chunks").count() == expected)
        except Exception:  # Chroma has no common error for a folder that it cannot read
            return False

    @staticmethod
    def _announce_write(db: sqlite3.Connection, embedder: str) -> None:
        with db:
            db.execute("UPDATE vector_state SET generation = generation + 1, embedder = ?", (embedder,))

    def _write(self, db: sqlite3.Connection, documents: list[int], embedder: str) -> None:
        self._open()
        for document in documents:
            self._chroma.delete(where={"document": document})
            rows = records.chunk_vectors(db, document, embedder)
            while batch := list(islice(rows, BATCH)):
                self._stored.by_id = {str(number): vector for number, _, vector in batch}
                metadata = [
                    {"document": document, **{tag: tag in tags for tag in map(tag_of, ENTITY_KINDS)}}
                    for _, tags, _ in batch
                ]
                self._chroma.add_texts(list(self._stored.by_id), metadata, list(self._stored.by_id))

    def _open(self) -> None:
        if self._client:
            return
        import chromadb
        from chromadb.api.shared_system_client import SharedSystemClient
        from langchain_chroma import Chroma

        try:
            self._client = chromadb.PersistentClient(self._folder, chromadb.Settings(anonymized_telemetry=False))
        except Exception:
            # Chroma would hand the system that failed to start to every later client of this folder.
            SharedSystemClient._identifier_to_system.pop(str(self._folder), None)
            raise
        self._chroma = Chroma(
            "chunks",
            self._stored,  # type: ignore[arg-type]
            client=self._client,
            collection_configuration={"hnsw": {"space": "cosine"}},
        )


@cache
def vectors_in(folder: Path) -> Vectors:
    """One for each folder: Chroma reopens a folder only once all of the process's clients have closed."""
    return Vectors(folder)
