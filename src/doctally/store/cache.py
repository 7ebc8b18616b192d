"""What was derived from documents, kept between questions."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeVar

from doctally.store.records import Document

T = TypeVar("T")
MAX_KILOBYTES = 1_150_000  # with which a process stays under 3 GB


@dataclass
class _Entries:
    values: dict[str, Any] = field(default_factory=dict)
    kilobytes: int = 0


class Cache:
    """When it is full, a document loses all of its entries at once, as they hold each other.

    It is picked at random. The least recently used is the very one that a repeated scan needs next.
    """

    def __init__(self) -> None:
        self._entries: dict[int, _Entries] = {}
        self._lasting: dict[int, dict[str, Any]] = {}
        self._kilobytes = 0
        self._random = Random(0)
        self._lock = threading.RLock()

    def get(self, document: Document, name: str, build: Callable[[], T], kilobytes: int = 5) -> T:
        """`kilobytes` is what a dense page takes, as measured."""
        with self._lock:
            entries = self._entries.setdefault(document.id, _Entries())
            if name not in entries.values:
                entries.values[name] = build()
                entries.kilobytes += kilobytes * document.size
                self._kilobytes += kilobytes * document.size
                while self._kilobytes > MAX_KILOBYTES and len(self._entries) > 1:
                    other = self._random.choice([number for number in self._entries if number != document.id])
                    self._kilobytes -= self._entries.pop(other).kilobytes
            return entries.values[name]

    def lasting(self, document: Document, name: str, build: Callable[[], T]) -> T:
        """For what is small, and needed by every question."""
        with self._lock:
            values = self._lasting.setdefault(document.id, {})
            if name not in values:
                values[name] = build()
            return values[name]

    def keep_only(self, documents: Iterable[Document]) -> None:
        with self._lock:
            for gone in {*self._entries, *self._lasting} - {document.id for document in documents}:
                self._lasting.pop(gone, None)
                self._kilobytes -= self._entries.pop(gone, _Entries()).kilobytes
