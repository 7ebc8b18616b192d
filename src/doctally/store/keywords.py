"""What BM25 and the speller need to know of a document's words, so that no question has to count them."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from pydantic_core import from_json
from rank_bm25 import BM25Okapi

from doctally.store import records
from doctally.store.records import Among, as_json, rows_among
from doctally.text.words import fold, written_words

# One for each chunk that has a keyword: how often it has it, and how many keywords it has in all.
POSTING = np.dtype([("chunk", "<u4"), ("frequency", "<u4"), ("length", "<u4")])


class Extent(NamedTuple):
    chunks: int
    keywords: int


class _Counts(BM25Okapi):
    def _calc_idf(self, nd: dict[str, int]) -> None:
        """Left to the search, as it depends on which documents are in scope."""


def insert(db: sqlite3.Connection, document: int) -> None:
    """From its stored chunks and blocks. These rows go with the document."""
    chunks = records.chunk_keywords(db, document)
    counts = _Counts(list(chunks.values()) or [[]])
    found = defaultdict(list)
    for chunk, frequencies, length in zip(chunks, counts.doc_freqs, counts.doc_len):
        for keyword, frequency in frequencies.items():
            found[keyword].append((chunk, frequency, length))
    rows = ((keyword, document, np.array(found[keyword], POSTING).tobytes()) for keyword in sorted(found))
    db.executemany("INSERT INTO keywords VALUES (?, ?, ?)", rows)
    db.execute("INSERT INTO extents VALUES (?, ?, ?)", (document, len(chunks), sum(counts.doc_len)))
    written = {word for _, _, text, _ in records.texts(db, document) for word in written_words(text)}
    db.execute("INSERT INTO vocabularies VALUES (?, ?)", (document, as_json(sorted(written))))


def postings(db: sqlite3.Connection, keyword: str, documents: Among, order: Iterable[int]) -> np.ndarray:
    """Document by document, in that order."""
    query = "SELECT document, postings FROM keywords WHERE keyword = ?"
    found: dict[int, bytes] = dict(rows_among(documents, db, query, keyword))
    return np.frombuffer(b"".join(filter(None, map(found.get, order))), POSTING)


def extent(db: sqlite3.Connection, documents: Among) -> Extent:
    query = "SELECT ifnull(sum(chunks), 0), ifnull(sum(keywords), 0) FROM extents WHERE true"
    (sums,) = rows_among(documents, db, query)
    return Extent(*sums)


def spellings(db: sqlite3.Connection, documents: Among) -> dict[str, str]:
    if documents is None:
        written = [word for (word,) in db.execute("SELECT word FROM library_words ORDER BY word")]
    else:
        rows = rows_among(documents, db, "SELECT words FROM vocabularies WHERE true")
        written = sorted({word for (words,) in rows for word in from_json(words)})
    return {fold(word): word for word in written}  # lower case sorts last, and wins
