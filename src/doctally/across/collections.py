"""`library.collections`: named groups of documents."""

from collections.abc import Callable, Sequence

from doctally.across import names
from doctally.errors import DoctallyError
from doctally.store import collections, grids
from doctally.store.collections import Collection
from doctally.store.records import Document
from doctally.store.store import Store

NOUN = "collection"


class Collections:
    def __init__(self, store: Store, documents_named: Callable[[Sequence[str]], list[Document]]) -> None:
        self._store, self._documents_named = store, documents_named

    def all(self) -> list[Collection]:
        with self._store.connect() as db:
            return collections.every(db)

    def get(self, name: str) -> Collection:
        return names.named(name, self.all(), NOUN)

    def scope(self, documents: Sequence[str] | None, collections: Sequence[str]) -> list[str] | None:
        """Return these documents together with those of the collections. Without a collection, `None` means all."""
        if not collections:
            return None if documents is None else list(documents)
        collected = (document for name in collections for document in self.get(name).documents)
        return list(dict.fromkeys([*(documents or []), *collected]))

    def create(self, name: str) -> Collection:
        """Make an empty collection. Its name must not be taken."""
        with self._store.writing() as db:
            collections.create(db, names.free(name, collections.every(db), NOUN))
        return self.get(name)

    def add(self, name: str, documents: Sequence[str] = ()) -> Collection:
        """Put documents into a collection, which is made if need be."""
        return self._put(name, documents, keeps_others=True)

    def set(self, name: str, documents: Sequence[str]) -> Collection:
        """Make these documents the only ones in a collection, which is made if need be."""
        return self._put(name, documents, keeps_others=False)

    def rename(self, name: str, new_name: str) -> Collection:
        with self._store.writing() as db:
            collection = names.named(name, every := collections.every(db), NOUN)
            collections.rename(
                db, collection.id, names.free(new_name, (one for one in every if one != collection), NOUN)
            )
        return self.get(new_name)

    def remove(self, name: str) -> None:
        """Delete a collection. Its documents stay in the library."""
        with self._store.writing() as db:
            collection = names.named(name, collections.every(db), NOUN)
            if table := next((one for one in grids.every(db) if one.collection == collection.id), None):
                raise DoctallyError(
                    f'The table "{table.name}" has its rows from it. Change or delete that table first.'
                )
            collections.delete(db, collection.id)

    def _put(self, name: str, documents: Sequence[str], keeps_others: bool) -> Collection:
        name, chosen = names.tidy(name, NOUN), self._documents_named(documents) if documents else []
        with self._store.writing() as db:
            existing = names.find(name, collections.every(db))
            number = existing.id if existing else collections.create(db, name)
            if not keeps_others:
                collections.empty(db, number)
            collections.add(db, number, [document.digest for document in chosen])
        return self.get(name)
