"""Chroma, holding each chunk's vector and tags. The caller holds the library's lock throughout.

Chroma keeps deleted rows in its files, and a removed document must be gone. So it gets no text and no
file names, and a removal erases it, to be filled again from SQLite.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import count, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from doctally.errors import DoctallyError
from doctally.store import records
from doctally.store.chroma import Embedded, Remote
from doctally.text.kinds import ENTITY_KINDS, tag_of

if TYPE_CHECKING:
    from langchain_chroma import Chroma

BATCH = 5000  # Chroma takes 5,461 rows at once, and returns 32,766
DOCUMENTS_AT_ONCE = 500  # in a filter, which Chroma works out anew for each batch


class _StoredVectors:
    """Stands in for LangChain's embedder, as the vectors were made before the lock was taken."""

    def __init__(self) -> None:
        self.by_id: dict[str, np.ndarray] = {}

    def embed_documents(self, ids: list[str]) -> list[np.ndarray]:
        return [self.by_id[key] for key in ids]


class Vectors:
    def __init__(self, place: Embedded | Remote) -> None:
        self._place = place
        self._stored = _StoredVectors()
        self._client: Any = None
        self._chroma: Chroma
        self._generation = -1

    def sync(self, db: sqlite3.Connection, embedder: str) -> None:
        """Make Chroma hold what SQLite holds of this embedder."""
        generation, built_by = db.execute("SELECT generation, embedder FROM vector_state").fetchone()
        unsynced, stamp = [row[0] for row in db.execute("SELECT document FROM unsynced")], self._place.stamp(embedder)
        self._place.check()
        is_as_left = self._client and generation == self._generation and built_by == stamp and not unsynced
        if is_as_left and (not self._place.is_shared or self._caught_up(db, [], embedder)):
            return
        if generation != self._generation or self._place.is_shared:
            self.close()  # an open client never sees what another process wrote
        if built_by != stamp or not self._caught_up(db, unsynced, embedder):
            self.erase(db)
            with self._explained("build"):
                self._add(db, [document.id for document in records.documents(db)], embedder)
        with db:
            db.execute("UPDATE vector_state SET embedder = ?", (stamp,))
            db.execute("DELETE FROM unsynced")
        self._generation = db.execute("SELECT generation FROM vector_state").fetchone()[0]
        self._place.scrub()

    def erase(self, db: sqlite3.Connection) -> None:
        self._place.check()
        self._announce_write(db, "")  # so that a rebuild which is cut short starts again
        self.close()
        with self._explained("erase"):
            self._place.erase()

    @contextmanager
    def _explained(self, doing: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._generation = -1  # so that the next use looks at it afresh
            raise DoctallyError(f"Cannot {doing} the search index in {self._place}: {error}") from error

    def nearest(self, vector: np.ndarray, k: int, documents: records.Among) -> list[int]:
        """Among all documents for None, which spares a large library most of the time."""
        where: Any = None if documents is None else {"document": {"$in": list(documents)}}
        with self._explained("use"):
            # LangChain's search also fetches each hit's text and tags, which takes ten times as long.
            collection = self._client.get_collection(self._place.collection)
            return list(map(int, collection.query([vector], n_results=k, where=where, include=[])["ids"][0]))

    def tagged(self, tag: str, documents: Sequence[int]) -> list[int]:
        parts = (documents[at : at + DOCUMENTS_AT_ONCE] for at in range(0, len(documents), DOCUMENTS_AT_ONCE))
        return sorted(chunk for part in parts for chunk in self._tagged_in(tag, part))

    def _tagged_in(self, tag: str, documents: Sequence[int]) -> list[int]:
        where: Any = {"$and": [{"document": {"$in": list(documents)}}, {tag: True}]}
        ids: list[str] = []
        for offset in count(step=BATCH):
            with self._explained("use"):
                ids += self._chroma.get(where=where, limit=BATCH, offset=offset, include=[])["ids"]
            if len(ids) < offset + BATCH:
                break
        return list(map(int, ids))

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None

    def _caught_up(self, db: sqlite3.Connection, unsynced: list[int], embedder: str) -> bool:
        """Apply the changes that are due. False where the folder turns out to be lost or damaged."""
        expected = db.execute(
            "SELECT total(chunks) FROM extents JOIN documents ON id = document WHERE embedder = ?", (embedder,)
        ).fetchone()[0]
        if unsynced:
            self._announce_write(db, self._place.stamp(embedder))
        try:
            self._open()
            for document in unsynced:
                self._chroma.delete(where={"document": document})
            self._add(db, unsynced, embedder)
            return bool(self._client.get_collection(self._place.collection).count() == expected)
        except Exception:  # Chroma has no common error for a folder that it cannot read
            return False

    @staticmethod
    def _announce_write(db: sqlite3.Connection, stamp: str) -> None:
        with db:
            db.execute("UPDATE vector_state SET generation = generation + 1, embedder = ?", (stamp,))

    def _add(self, db: sqlite3.Connection, documents: list[int], embedder: str) -> None:
        self._open()
        rows = ((document, *row) for document in documents for row in records.chunk_vectors(db, document, embedder))
        while batch := list(islice(rows, BATCH)):
            self._stored.by_id = {str(number): vector for _, number, _, vector in batch}
            metadata = [
                {"document": document, **{tag: tag in tags for tag in map(tag_of, ENTITY_KINDS)}}
                for document, _, tags, _ in batch
            ]
            self._chroma.add_texts(list(self._stored.by_id), metadata, list(self._stored.by_id))

    def _open(self) -> None:
        if self._client:
            return
        from langchain_chroma import Chroma

        if isinstance(self._place, Embedded):
            self._place.folder.mkdir(0o700, exist_ok=True)
        self._client = self._place.connect()
        self._chroma = Chroma(
            self._place.collection,
            self._stored,  # type: ignore[arg-type]
            client=self._client,
            collection_configuration={"hnsw": {"space": "cosine"}},
        )


def mark_for_erasing(db: sqlite3.Connection) -> None:
    """If this process does not get to erase Chroma, the next that uses it does."""
    db.execute("UPDATE vector_state SET embedder = ''")


@cache
def vectors_in(place: Embedded | Remote) -> Vectors:
    """One for each folder: Chroma reopens a folder only once all of the process's clients have closed."""
    return Vectors(place)
