"""What was derived from documents, kept between questions."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from doctally.store.records import Document

T = TypeVar("T")
MAX_PAGES = 11_000  # of documents that a tally has been through, each of which takes about 150 kB


class Cache:
    """A document's heavy entries go together, those of the least recently used first. Its light ones stay."""

    def __init__(self) -> None:
        self._light: dict[int, dict[str, Any]] = {}
        self._heavy: OrderedDict[int, dict[str, Any]] = OrderedDict()
        self._pages: dict[int, int] = {}  # of each document in `_heavy`
        self._lock = threading.RLock()

    def get(self, document: Document, name: str, build: Callable[[], T], is_light: bool = False) -> T:
        with self._lock:
            entries = self._light.setdefault(document.id, {}) if is_light else self._heavy_entries(document)
            if name not in entries:
                entries[name] = build()
            return entries[name]

    def keep_only(self, documents: Iterable[Document]) -> None:
        with self._lock:
            for gone in {*self._light, *self._heavy} - {document.id for document in documents}:
                for entries in (self._light, self._heavy, self._pages):
                    entries.pop(gone, None)

    def _heavy_entries(self, document: Document) -> dict[str, Any]:
        if document.id not in self._heavy:
            self._pages[document.id] = document.size
            while self._heavy and sum(self._pages.values()) > MAX_PAGES:
                del self._pages[self._heavy.popitem(last=False)[0]]
            self._heavy[document.id] = {}
        self._heavy.move_to_end(document.id)
        return self._heavy[document.id]
