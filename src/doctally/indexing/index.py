"""Everything that is derived from one reading of a file."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from doctally.events import Event, OnEvent
from doctally.indexing.chunks import Chunk, chunk_blocks
from doctally.indexing.entities import find_mentions
from doctally.indexing.mentions import Mention
from doctally.models.loading import Models
from doctally.reading.blocks import Reading
from doctally.text.kinds import tag_of

# Raise this whenever reading or indexing would give a better result: stored documents are then read again.
INGEST_VERSION = 3
BATCH = 64  # chunks between two reports of progress


@dataclass
class Index:
    reading: Reading
    chunks: list[Chunk]
    vectors: list[np.ndarray]
    mentions: list[list[Mention]]  # for each chunk


def build_index(reading: Reading, models: Models, on_event: OnEvent) -> Index:
    models.fetch()  # all of them, so that the first question needs no network
    embedder = models.embedder
    chunks = chunk_blocks(reading.blocks, embedder.count_tokens, embedder.token_limit)
    texts = [chunk.text for chunk in chunks]
    background = ThreadPoolExecutor(1)  # tagging fills only one core, so embedding runs beside it
    try:
        batches = [
            background.submit(embedder.embed_passages, texts[at : at + BATCH]) for at in range(0, len(texts), BATCH)
        ]
        mentions = find_mentions(reading.blocks, models, on_event)
        vectors: list[np.ndarray] = []
        for batch in batches:
            on_event(Event("Embedding", len(vectors) / len(texts)))
            vectors += batch.result()
    finally:
        background.shutdown(cancel_futures=True)
    by_chunk = _by_chunk(mentions, chunks)
    for chunk, own in zip(chunks, by_chunk):
        chunk.tags = sorted({tag_of(mention.kind) for mention in own})
    return Index(reading, chunks, vectors, by_chunk)


def _by_chunk(mentions: Sequence[Mention], chunks: Sequence[Chunk]) -> list[list[Mention]]:
    starts: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for position, chunk in enumerate(chunks):
        for sentence in chunk.sentences:
            starts[sentence.block].append((sentence.start, position))
    by_chunk: list[list[Mention]] = [[] for _ in chunks]
    for mention in mentions:
        sentences = starts[mention.block]
        _, position = sentences[max(bisect(sentences, mention.start, key=itemgetter(0)) - 1, 0)]
        by_chunk[position].append(mention)
    return by_chunk
