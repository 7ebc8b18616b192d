"""What was derived from documents, kept between questions."""

import gc
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from doctally.store.records import Document

T = TypeVar("T")
MAX_KILOBYTES = 1_150_000  # with which a process stays under 3 GB
_SELDOM = (100_000, 10, 2)  # as gc.set_threshold takes them


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """A large scan makes millions of objects that stay, and Python would spend a third of its time checking on them."""
    usual = gc.get_threshold()
    gc.set_threshold(*_SELDOM)
    try:
        yield
    finally:
        if usual != _SELDOM:  # or else another thread came first, and puts it back
            gc.set_threshold(*usual)


@dataclass
class _Entries:
    values: dict[str, Any] = field(default_factory=dict)
    kilobytes: int = 0


class Cache:
    """When it is full, the least recently used document loses all of its entries at once, as they hold each other."""

    def __init__(self) -> None:
        self._entries: dict[int, _Entries] = {}
        self._lasting: dict[int, dict[str, Any]] = {}
        self._kilobytes = 0
        self._lock = threading.RLock()

    def get(self, document: Document, name: str, build: Callable[[], T], kilobytes: int = 5) -> T:
        """`kilobytes` is what a dense page takes, as measured."""
        with self._lock:
            entries = self._entries[document.id] = self._entries.pop(document.id, _Entries())
            if name not in entries.values:
                entries.values[name] = build()
                entries.kilobytes += kilobytes * document.size
                self._kilobytes += kilobytes * document.size
                while self._kilobytes > MAX_KILOBYTES and len(self._entries) > 1:
                    self._kilobytes -= self._entries.pop(next(iter(self._entries))).kilobytes
            return entries.values[name]

    def fullest_first(self, documents: Iterable[Document]) -> list[Document]:
        """The order in which a scan uses what is here before it pushes that out."""
        with self._lock:
            return sorted(documents, key=lambda own: -self._entries.get(own.id, _Entries()).kilobytes / own.size)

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
