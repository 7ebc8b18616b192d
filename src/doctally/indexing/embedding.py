"""Embed chunks in the background."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import numpy as np

from doctally.events import Event, OnEvent
from doctally.indexing.chunks import Chunk
from doctally.models.embedding import Embedder

BATCH = 64  # chunks between two reports of progress


class Embedding:
    """It starts at once, and stops when its `with` block is left."""

    def __init__(self, chunks: Sequence[Chunk], embedder: Embedder) -> None:
        texts = [chunk.text for chunk in chunks]
        self._thread = ThreadPoolExecutor(1)
        self._batches = [
            self._thread.submit(embedder.embed_passages, texts[at : at + BATCH]) for at in range(0, len(texts), BATCH)
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown(cancel_futures=True)

    def vectors(self, on_event: OnEvent) -> list[np.ndarray]:
        """Waits until all are there."""
        vectors: list[np.ndarray] = []
        for done, batch in enumerate(self._batches):
            on_event(Event("Embedding", done / len(self._batches)))
            vectors += batch.result()
        return vectors
