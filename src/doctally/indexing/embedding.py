"""Embed chunks in the background."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import numpy as np

from doctally.cores import cores
from doctally.events import Event, OnEvent
from doctally.indexing.chunks import Chunk
from doctally.models.embedding import Embedder

BATCH = 64  # chunks between two reports of progress


class Embedding:
    """Embeds the chunks on all cores but one, which is left to the caller.

    It starts at once, and stops at the end of its `with` block.
    """

    def __init__(self, chunks: Sequence[Chunk], embedder: Embedder) -> None:
        self._texts, self._embedder = [chunk.text for chunk in chunks], embedder
        self._threads = ThreadPoolExecutor(max(cores() - 1, 1))
        self._futures = [self._threads.submit(embedder.embed_passages, [text]) for text in self._texts]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(cancel_futures=True)

    def vectors(self, on_event: OnEvent) -> list[np.ndarray]:
        """Return a vector for each chunk. Chunks that the background has not begun are embedded now, on all cores."""
        left = [number for number, future in enumerate(self._futures) if future.cancel()]
        made: dict[int, np.ndarray] = {}
        for start in range(0, len(left), BATCH):
            on_event(Event("Embedding", 1 - (len(left) - start) / len(self._texts)))
            batch = left[start : start + BATCH]
            made.update(zip(batch, self._embedder.embed_passages([self._texts[number] for number in batch])))
        return [made[number] if number in made else future.result()[0] for number, future in enumerate(self._futures)]
