"""What was derived from documents, kept between questions."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

from doctally.reading.blocks import Block
from doctally.store.records import Document

T = TypeVar("T")
MAX_BLOCKS = 200_000


class Cache:
    def __init__(self) -> None:
        self._blocks: OrderedDict[int, list[Block]] = OrderedDict()  # the least recently used first
        self._block_count = 0
        self._lasting: dict[int, dict[str, Any]] = {}
        self._of_scope: dict[str, tuple[list[int], Any]] = {}
        self._lock = threading.RLock()

    def blocks(self, document: Document, load: Callable[[], list[Block]]) -> list[Block]:
        with self._lock:
            if document.id not in self._blocks:
                self._blocks[document.id] = load()
                self._block_count += len(self._blocks[document.id])
            self._blocks.move_to_end(document.id)
            while self._block_count > MAX_BLOCKS and len(self._blocks) > 1:
                self._block_count -= len(self._blocks.popitem(last=False)[1])
            return self._blocks[document.id]

    def lasting(self, document: Document, name: str, build: Callable[[], T]) -> T:
        """For what is small, and needed again and again."""
        with self._lock:
            values = self._lasting.setdefault(document.id, {})
            if name not in values:
                values[name] = build()
            return values[name]

    def of_scope(self, documents: Collection[int], name: str, build: Callable[[], T]) -> T:
        """For what holds of several documents together. Only that of the last scope is kept."""
        with self._lock:
            if name not in self._of_scope or self._of_scope[name][0] != list(documents):
                self._of_scope[name] = list(documents), build()
            return self._of_scope[name][1]

    def keep_only(self, documents: Iterable[Document]) -> None:
        with self._lock:
            for gone in {*self._blocks, *self._lasting} - {document.id for document in documents}:
                self._lasting.pop(gone, None)
                self._block_count -= len(self._blocks.pop(gone, []))
