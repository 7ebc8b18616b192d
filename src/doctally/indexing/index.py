"""Everything that is derived from one reading of a file."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from doctally.events import OnEvent
from doctally.indexing.chunks import Chunk
from doctally.indexing.entities import find_mentions
from doctally.indexing.mentions import Mention
from doctally.models.loading import Models
from doctally.reading.blocks import Block, Reading
from doctally.text.kinds import tag_of

# Raise this whenever reading or indexing would give a better result: stored documents are then read again.
INGEST_VERSION = 3


@dataclass
class Index:
    reading: Reading
    chunks: list[Chunk]
    vectors: list[np.ndarray]  # for each chunk, or none where they follow later
    mentions: list[list[Mention]]  # for each chunk


def tag_chunks(
    chunks: Sequence[Chunk], blocks: Sequence[Block], models: Models, on_event: OnEvent
) -> list[list[Mention]]:
    """Give each chunk its tags, and return the mentions in each chunk."""
    by_chunk = _by_chunk(find_mentions(blocks, models, on_event), chunks)
    for chunk, mentions in zip(chunks, by_chunk):
        chunk.tags = sorted({tag_of(mention.kind) for mention in mentions})
    return by_chunk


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
