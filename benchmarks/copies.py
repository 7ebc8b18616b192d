"""Make a large library from copies of a small one's rows, as reading 100,000 pages would take hours."""

import sqlite3
from contextlib import closing
from itertools import count

import numpy as np

from doctally import Library
from doctally.store.folder import DATABASE
from doctally.store.keywords import POSTING

JITTER = 0.02  # on each component, which leaves a copy's vector at a cosine of about 0.93 from its original
ALIKE = 25  # copies share their passages' text. With more, dropping copies would leave the reranker little to do.
# What a copy has in place of a stored value. `own` is the stored row, and `copy` a row of `copies`.
CHANGED = {
    "document": "copy.id",
    "documents.id": "copy.id",
    "documents.name": "iif(copy.number, printf('%d-%s', copy.number, own.name), own.name)",
    "documents.digest": "printf('%s%06x', substr(own.digest, 7), copy.number)",
    "chunks.id": "own.id + copy.shift",
    "chunks.heading": f"iif(copy.number < {ALIKE}, own.heading, printf('%s (%d)', own.heading, copy.number / {ALIKE}))",
    "chunks.vector": "jittered(own.vector)",
    "mentions.chunk": "own.chunk + copy.shift",
    "record_sets.id": "printf('%s-%d', own.id, copy.number)",
    "keywords.postings": "shifted(own.postings, copy.shift)",
}
SOURCES = {
    "documents": "copies AS copy CROSS JOIN small.documents AS own ON own.id = copy.original",
    "mentions": """copies AS copy CROSS JOIN small.chunks AS chunk ON chunk.document = copy.original
        CROSS JOIN small.mentions AS own ON own.chunk = chunk.id""",
}


def fill(home, small, pages=None, files=None):
    """With the documents of the library `small`, again and again. Chroma is left to the first question."""
    Library(home).close()
    with closing(sqlite3.connect(home / DATABASE)) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000")
        db.create_function("jittered", 1, jittered)
        db.create_function("shifted", 2, shifted)
        db.execute("ATTACH ? AS small", (str(small / DATABASE),))
        db.execute("CREATE TEMPORARY TABLE copies (id, original, number, shift)")
        with db:
            db.executemany("INSERT INTO copies VALUES (?, ?, ?, ?)", list(copies(db, pages, files)))
            for (table,) in db.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'").fetchall():
                copy_rows(db, table)
        db.execute("PRAGMA main.journal_mode = WAL")


def copies(db, pages, files):
    originals = db.execute("SELECT id, ifnull(pages, 1) FROM small.documents ORDER BY id").fetchall()
    (last_chunk,) = db.execute("SELECT max(id) FROM small.chunks").fetchone()
    pages_so_far = 0
    for made in count():
        if made == files or (pages and pages_so_far >= pages):
            return
        number, at = divmod(made, len(originals))
        yield made + 1, originals[at][0], number, number * last_chunk
        pages_so_far += originals[at][1]


def copy_rows(db, table):
    columns = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]
    if table in SOURCES or "document" in columns:
        values = (CHANGED.get(f"{table}.{name}") or CHANGED.get(name) or f'own."{name}"' for name in columns)
        source = SOURCES.get(table, f"copies AS copy CROSS JOIN small.{table} AS own ON own.document = copy.original")
        db.execute(f"INSERT INTO main.{table} SELECT {', '.join(values)} FROM {source}")


_chance = np.random.default_rng(0)


def jittered(stored):
    vector = np.frombuffer(stored, "<f4")
    vector = vector + _chance.normal(0, JITTER, len(vector))
    return (vector / np.linalg.norm(vector)).astype("<f4").tobytes()


def shifted(stored, shift):
    postings = np.frombuffer(bytearray(stored), POSTING)
    postings["chunk"] += shift
    return postings.tobytes()
