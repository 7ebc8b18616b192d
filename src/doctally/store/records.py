"""Documents, blocks, chunks and mentions, into SQLite and out of it."""

import json
import re
import sqlite3
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import count
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from pydantic_core import from_json

from doctally.answer import Citation
from doctally.indexing.chunks import Chunk, Sentence
from doctally.indexing.index import Index
from doctally.indexing.mentions import Mention
from doctally.reading.blocks import ROWS, Block, Reading, Span
from doctally.text.words import keywords, page_list, plural

Row = tuple[Any, ...]
Among = Collection[int] | None  # the ids of some documents, or None for all of them
_COLUMNS = ("id", "name", "digest", "original", "added", "ingest_version", "embedder", "pages")
_DETAILS = (
    "ocr_pages",
    "unread_pages",
    "unread_parts",
    "entities",
    "page_labels",
    "source",
    "copies",
    "is_locked",
    "extent",
)
_BLOCK_FIELDS = [field.name for field in fields(Block)]


@dataclass(frozen=True)
class Document:
    name: str
    pages: int | None  # None where the format has no pages
    ocr_pages: list[int] = field(default_factory=list)
    unread_pages: list[int] = field(default_factory=list)
    unread_parts: list[str] = field(default_factory=list)
    # The rest is the store's own.
    id: int = field(default=0, repr=False)
    digest: str = field(default="", repr=False)
    original: str = field(default="", repr=False)
    source: str = field(default="", repr=False)  # the path that it was added from
    copies: list[str] = field(default_factory=list, repr=False)  # other files with its content, in watched folders
    is_locked: bool = field(default=False, repr=False)
    added: str = field(default="", repr=False)
    ingest_version: int = field(default=0, repr=False)
    embedder: str = field(default="", repr=False)
    entities: dict[str, int] = field(default_factory=dict, repr=False)  # distinct names of each kind
    page_labels: dict[str, str] = field(default_factory=dict, repr=False)
    extent: str = field(default="", repr=False)  # what it has in place of pages: "2 sheets", "12 slides"

    @property
    def size(self) -> int:
        """In pages; a guess where the format has none."""
        return self.pages or 10

    @property
    def paths(self) -> list[str]:
        """Where its content was last seen."""
        return [*filter(None, [self.source, *self.copies])]

    @property
    def lacks_vectors(self) -> bool:
        """It was stored ahead of them, so that it can be counted meanwhile."""
        return not self.embedder

    @property
    def summary(self) -> str:
        parts = [plural(self.pages, "page") if self.pages else self.extent or "read as text"]
        parts += [f"{len(self.ocr_pages)} read by OCR"] if self.ocr_pages else []
        parts += [f"{self.unread} could not be read"] if self.unread else []
        return ", ".join(parts)

    @property
    def unread(self) -> str:
        """What could not be read, in words."""
        return " and ".join(([page_list(self.unread_pages)] if self.unread_pages else []) + self.unread_parts)


def extent_of(reading: Reading) -> str:
    """How many slides or sheets it has, or rows where it is only a table. Empty for pages and running text."""
    parts, kinds = {block.part for block in reading.blocks} - {""}, [block.kind for block in reading.blocks]
    if reading.pages:
        return ""
    if parts and all(re.fullmatch(r"slide \d+", part) for part in parts):
        return plural(max(int(part.split()[1]) for part in parts), "slide")  # one without text has no blocks
    if parts:
        return plural(len(parts), "sheet")
    return plural(kinds.count("row"), "row") if set(kinds) <= {"table", *ROWS} else ""


def documents(db: sqlite3.Connection) -> list[Document]:
    return [*map(document_from, document_rows(db))]


def document_rows(db: sqlite3.Connection) -> Iterable[Row]:
    return map(tuple, db.execute(f"SELECT details, {', '.join(_COLUMNS)} FROM documents ORDER BY name COLLATE NOCASE"))


def document_from(row: Row) -> Document:
    return Document(**dict(zip(_COLUMNS, row[1:])), **json.loads(row[0]))


def document_count(db: sqlite3.Connection) -> int:
    return db.execute("SELECT count(*) FROM documents").fetchone()[0]


def set_paths(db: sqlite3.Connection, digest: str, paths: list[str]) -> None:
    source, *copies = paths or [""]
    db.execute(
        "UPDATE documents SET details = json_set(details, '$.source', ?, '$.copies', json(?)) WHERE digest = ?",
        (source, json.dumps(copies), digest),
    )


def free_name(name: str, taken: Container[str]) -> str:
    """The name, or "name (2).pdf". `taken` is case-folded."""
    path = PurePosixPath(name)
    names = (name if number == 1 else f"{path.stem} ({number}){path.suffix}" for number in count(1))
    return next(free for free in names if free.casefold() not in taken)


def insert_document(db: sqlite3.Connection, document: Document) -> int:
    details = json.dumps({name: getattr(document, name) for name in _DETAILS})
    number = db.execute(
        """INSERT INTO documents (name, digest, original, added, ingest_version, embedder, pages, details)
        VALUES (:name, :digest, :original, :added, :ingest_version, :embedder, :pages, :details)""",
        {**vars(document), "details": details},
    ).lastrowid
    assert number
    db.execute("DELETE FROM discarded WHERE original = ?", (document.original,))
    return number


def insert(db: sqlite3.Connection, document: Document, index: Index) -> int:
    number = insert_document(db, document)
    blocks = enumerate(index.reading.blocks)
    db.executemany("INSERT INTO blocks VALUES (?, ?, ?)", ((number, i, _block_json(b)) for i, b in blocks))
    vectors = [np.empty(0)] * len(index.chunks) if document.lacks_vectors else index.vectors
    for chunk, vector, mentions in zip(index.chunks, vectors, index.mentions, strict=True):
        texts = chunk.heading, as_json(chunk.sentences), " ".join(chunk.tags), " ".join(keywords(chunk.text))
        row = db.execute(
            "INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?, ?)", (number, *texts, vector.astype("<f4").tobytes())
        )
        db.executemany("INSERT INTO mentions VALUES (?, ?, ?, ?, ?, ?, ?)", ((row.lastrowid, *m) for m in mentions))
    db.execute("INSERT INTO unsynced VALUES (?)", (number,))
    return number


def fill_vectors(db: sqlite3.Connection, document: int, by_chunk: Mapping[int, np.ndarray], embedder: str) -> None:
    """Unless the document has been removed, read again or given its vectors meanwhile."""
    if db.execute("UPDATE documents SET embedder = ? WHERE id = ? AND embedder = ''", (embedder, document)).rowcount:
        rows = ((vector.astype("<f4").tobytes(), chunk) for chunk, vector in by_chunk.items())
        db.executemany("UPDATE chunks SET vector = ? WHERE id = ?", rows)
        db.execute("INSERT OR IGNORE INTO unsynced VALUES (?)", (document,))


def delete(db: sqlite3.Connection, document: Document) -> None:
    db.execute("DELETE FROM documents WHERE id = ?", (document.id,))
    db.execute("INSERT OR IGNORE INTO unsynced VALUES (?)", (document.id,))


def discard(db: sqlite3.Connection, original: str) -> None:
    db.execute("INSERT OR IGNORE INTO discarded VALUES (?)", (original,))


def discarded(db: sqlite3.Connection) -> list[str]:
    return [row[0] for row in db.execute("SELECT original FROM discarded")]


def reading(db: sqlite3.Connection, document: Document) -> Reading:
    """As it was stored."""
    stored = blocks_at(db, document.id, [position for position, *_ in texts(db, document.id)])
    whole = [replace(block, spans=[Span(*span) for span in block.spans]) for _, block in sorted(stored.items())]
    labels = {int(page): label for page, label in document.page_labels.items()}
    return Reading(whole, document.pages, labels, document.ocr_pages, document.unread_pages, document.unread_parts)


def blocks(db: sqlite3.Connection, document: int) -> list[Block]:
    """Without their spans, which take most of the room and serve only to cite."""
    rows = db.execute(
        "SELECT json_remove(block, '$.spans') FROM blocks WHERE document = ? ORDER BY position", (document,)
    )
    return [Block(**{"text": "", **stored}) for stored in json.loads(f"[{','.join(row[0] for row in rows)}]")]


def blocks_at(db: sqlite3.Connection, document: int, positions: Iterable[int]) -> dict[int, Block]:
    rows = db.execute(
        "SELECT position, block FROM blocks WHERE document = ? AND position IN (SELECT value FROM json_each(?))",
        (document, as_json(list(positions))),
    )
    return {position: Block(**{"text": "", **from_json(block)}) for position, block in rows}


def texts(db: sqlite3.Connection, document: int) -> Iterable[tuple[int, str, str, int | None]]:
    """Each block's position, kind, text and page."""
    return db.execute(
        """SELECT position, json_extract(block, '$.kind'), ifnull(json_extract(block, '$.text'), ''),
        json_extract(block, '$.page') FROM blocks WHERE document = ? ORDER BY position""",
        (document,),
    )


def citation(source: Document, block: Block, position: int, start: int, end: int) -> Citation:
    boxes = [list(span[2:]) for span in block.spans if span[0] < end and span[1] > start]
    quote, label = " ".join(block.text[start:end].split()), source.page_labels.get(str(block.page))
    return Citation(source.name, block.page, quote, label, boxes, position=position, part=block.part or None)


def chunks(db: sqlite3.Connection, ids: Iterable[int]) -> dict[int, Chunk]:
    rows = db.execute(
        "SELECT heading, sentences, tags, id, document FROM chunks WHERE id IN (SELECT value FROM json_each(?))",
        (as_json(list(ids)),),
    )
    return {
        number: Chunk(heading, [Sentence(*s) for s in json.loads(sentences)], tags.split(), number, document)
        for heading, sentences, tags, number, document in rows
    }


def chunk_ids(db: sqlite3.Connection, document: int) -> list[int]:
    return [row[0] for row in db.execute("SELECT id FROM chunks WHERE document = ?", (document,))]


def chunk_keywords(db: sqlite3.Connection, document: int) -> dict[int, list[str]]:
    rows = db.execute("SELECT id, keywords FROM chunks WHERE document = ?", (document,))
    return {number: text.split() for number, text in rows}


def chunk_ids_tagged(db: sqlite3.Connection, document: int, tag: str) -> list[int]:
    return [
        row[0] for row in db.execute("SELECT id FROM chunks WHERE document = ? AND instr(tags, ?)", (document, tag))
    ]


def chunk_vectors(db: sqlite3.Connection, document: int, embedder: str) -> Iterator[tuple[int, list[str], np.ndarray]]:
    """Id, tags and vector; nothing where another embedder made them."""
    rows = db.execute(
        """SELECT chunks.id, tags, vector FROM chunks JOIN documents ON documents.id = document
        WHERE document = ? AND embedder = ?""",
        (document, embedder),
    )
    return ((number, tags.split(), np.frombuffer(vector, "<f4")) for number, tags, vector in rows)


def mentions(db: sqlite3.Connection, document: int) -> list[Mention]:
    rows = db.execute(
        """SELECT kind, name, block, start, end, declared FROM mentions JOIN chunks ON id = chunk
        WHERE document = ? ORDER BY block, start""",
        (document,),
    )
    return [Mention(*row) for row in rows]


def names_in(db: sqlite3.Connection, chunk: int, kind: str) -> list[str]:
    return [row[0] for row in db.execute("SELECT name FROM mentions WHERE chunk = ? AND kind = ?", (chunk, kind))]


def blocks_named_in(db: sqlite3.Connection, chunk_ids: Iterable[int], kind: str) -> dict[int, dict[int, set[int]]]:
    """By document and chunk, the blocks in which the chunks name something of the kind."""
    rows = db.execute(
        """SELECT document, chunk, block FROM mentions JOIN chunks ON id = chunk
        WHERE chunk IN (SELECT value FROM json_each(?)) AND kind = ?""",
        (as_json(list(chunk_ids)), kind),
    )
    found: dict[int, dict[int, set[int]]] = {}
    for document, chunk, block in rows:
        found.setdefault(document, {}).setdefault(chunk, set()).add(block)
    return found


def reply(db: sqlite3.Connection, document: int, fingerprint: str) -> str | None:
    rows = db.execute("SELECT reply FROM replies WHERE document = ? AND fingerprint = ?", (document, fingerprint))
    return next((row[0] for row in rows), None)


def keep_reply(db: sqlite3.Connection, document: int, fingerprint: str, text: str) -> None:
    """Unless the document has been removed meanwhile."""
    db.execute(
        "INSERT OR REPLACE INTO replies SELECT id, ?, ? FROM documents WHERE id = ?", (fingerprint, text, document)
    )


def _block_json(block: Block) -> str:
    values = ((name, getattr(block, name)) for name in _BLOCK_FIELDS)
    return as_json({name: value for name, value in values if value or (name == "parent" and value == 0)})


def rows_among(documents: Among, db: sqlite3.Connection, query: str, *parameters: object) -> Iterable[Row]:
    """The query must end in its conditions. Plain tuples take half the time, where each document may have a row."""
    cursor = db.cursor()
    cursor.row_factory = None
    if documents is None:
        return cursor.execute(query, parameters)
    of_those = f"{query} AND document IN (SELECT value FROM json_each(?))"
    return cursor.execute(of_those, (*parameters, as_json(list(documents))))


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
