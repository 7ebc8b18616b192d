"""Read, tag and embed one file. This touches no library, so it gives the same result in any process."""

from pathlib import Path
from typing import NamedTuple

from doctally.events import OnEvent
from doctally.indexing.chunks import chunk_blocks
from doctally.indexing.embedding import Embedding
from doctally.indexing.index import Index, tag_chunks
from doctally.models.loading import Models
from doctally.reading.blocks import Reading
from doctally.reading.isolated import blamed_on, read_isolated
from doctally.records import Discovery, find_records
from doctally.settings import Settings

LARGE = 200  # chunks, which fill about 70 pages and take some seconds to embed


class Task(NamedTuple):
    name: str  # for messages
    digest: str
    password: str | None
    settings: Settings
    vectors_may_follow: bool = False  # a large document then comes without them


class Prepared(NamedTuple):
    indexed: Index
    records: Discovery


def prepare_file(path: Path, task: Task, on_event: OnEvent) -> Prepared:
    with blamed_on(task.name):
        reading = read_isolated(path, task.password, task.settings, on_event)
    return prepare(reading, task.digest, Models(task.settings, on_event), on_event, task.vectors_may_follow)


def prepare(
    reading: Reading, digest: str, models: Models, on_event: OnEvent, vectors_may_follow: bool = False
) -> Prepared:
    models.fetch()  # all of them, so that the first question needs no network
    embedder = models.embedder
    chunks = chunk_blocks(reading.blocks, embedder.count_tokens, embedder.token_limit)
    embedded_now = [] if vectors_may_follow and len(chunks) > LARGE else chunks
    with Embedding(embedded_now, embedder) as embedding:  # the other steps fill only one core
        by_chunk = tag_chunks(chunks, reading.blocks, models, on_event)
        mentions = sorted((one for own in by_chunk for one in own), key=lambda one: (one.block, one.start))
        records = find_records(reading.blocks, mentions, digest)
        return Prepared(Index(reading, chunks, embedding.vectors(on_event), by_chunk), records)
