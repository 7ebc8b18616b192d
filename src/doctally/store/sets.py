"""Record sets and their index, into SQLite and out of it."""

import sqlite3
import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

from pydantic_core import from_json

from doctally.records import (
    MATCHES,
    RECORDS_VERSION,
    Discovery,
    Outline,
    Overview,
    Place,
    Postings,
    Profile,
    Record,
    RecordSet,
    prominence,
)
from doctally.store.records import Among, Document, as_json, rows_among
from doctally.text.terms import are_akin, near
from doctally.text.values import Convention, Style

EXAMPLES = 3
BORROWING = -2  # the position of a later set that has names from other documents
_AS_THEY_ARE = (
    "shape", "title", "origin", "label", "heading", "introduction", "noun", "tag", "conditions", "is_incomplete",
)  # fmt: skip
_PLAIN = vars(Style())
# Where a document may have a term. "Anywhere" includes the words for its sets, which its text need not have.
Whereabouts = Literal["anywhere", "text", "header", "own label"]
_IS_THERE = {"anywhere": "true", "text": "is_in_text", "header": "is_in_header", "own label": "is_own_label"}


@dataclass(frozen=True)
class SetSummary:
    """What `Library.sets` tells of a set."""

    id: str
    document: str
    title: str
    columns: list[str]
    count: int
    examples: list[str]


def insert(db: sqlite3.Connection, document: int, found: Discovery) -> None:
    for table in ("overviews", "record_sets", "terms"):
        db.execute(f"DELETE FROM {table} WHERE document = ?", (document,))
    db.execute("INSERT INTO overviews VALUES (?, ?, ?)", (document, RECORDS_VERSION, as_json(vars(found.overview))))
    db.executemany("INSERT INTO record_sets VALUES (?, ?, ?, ?, ?, ?)", (_row(document, one) for one in found.sets))
    db.executemany(
        "INSERT INTO terms VALUES (?, ?, ?, ?, ?, ?)",
        ((document, term, *_postings_row(postings)) for term, postings in sorted(found.terms.items())),
    )


def add(db: sqlite3.Connection, document: int, extra: RecordSet, has_borrowed: bool) -> None:
    """One that was found later, as by a language model. It has no position, so no word leads to it."""
    if db.execute("SELECT 1 FROM documents WHERE id = ?", (document,)).fetchone():
        row = _row(document, replace(extra, position=BORROWING if has_borrowed else -1))
        db.execute("INSERT OR REPLACE INTO record_sets VALUES (?, ?, ?, ?, ?, ?)", row)


def forget_borrowed(db: sqlite3.Connection) -> None:
    """Any of those sets may hold a name from a document that is being removed."""
    db.execute("DELETE FROM record_sets WHERE position = ?", (BORROWING,))


def outdated(db: sqlite3.Connection) -> set[int]:
    """The documents whose records have to be found again."""
    query = "SELECT id FROM documents EXCEPT SELECT document FROM overviews WHERE version = ?"
    return {row[0] for row in db.execute(query, (RECORDS_VERSION,))}


def overview(db: sqlite3.Connection, document: int) -> Overview:
    stored = from_json(db.execute("SELECT overview FROM overviews WHERE document = ?", (document,)).fetchone()[0])
    stored |= {"convention": Convention(*stored["convention"]), "outline": [*map(Outline._make, stored["outline"])]}
    return Overview(**stored)


def opening(db: sqlite3.Connection, document: int) -> str:
    """The overview's, at a fraction of its cost."""
    query = "SELECT json_extract(overview, '$.opening') FROM overviews WHERE document = ?"
    return str(db.execute(query, (document,)).fetchone()[0])


def at(db: sqlite3.Connection, document: int, positions: Collection[int]) -> list[RecordSet]:
    rows = db.execute(
        """SELECT id, position, content FROM record_sets
        WHERE document = ? AND position IN (SELECT value FROM json_each(?)) ORDER BY position""",
        (document, as_json(list(positions))),
    )
    return [_loaded(*row) for row in rows]


def home_of(db: sqlite3.Connection, set_id: str) -> tuple[int, int] | None:
    """Its document and position."""
    row = db.execute("SELECT document, position FROM record_sets WHERE id = ?", (set_id,)).fetchone()
    return (row[0], row[1]) if row else None


def with_id(db: sqlite3.Connection, set_id: str) -> RecordSet:
    return _loaded(*db.execute("SELECT id, position, content FROM record_sets WHERE id = ?", (set_id,)).fetchone())


def summaries(db: sqlite3.Connection, document: Document) -> list[SetSummary]:
    """The most prominent first."""
    query = "SELECT id, summary FROM record_sets WHERE document = ? ORDER BY prominence DESC, position"
    found = [SetSummary(row[0], document.name, **from_json(row[1])) for row in db.execute(query, (document.id,))]
    return [replace(one, examples=[name or document.name for name in one.examples]) for one in found]


def count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM record_sets").fetchone()[0])


def postings(db: sqlite3.Connection, document: int, term: str) -> Postings:
    query = "SELECT postings, is_in_header, is_own_label FROM terms WHERE document = ? AND term = ?"
    if not (row := db.execute(query, (document, term)).fetchone()):
        return Postings()
    blocks, positions, matches, *rest = from_json(row[0])
    return Postings(blocks, {at: MATCHES[match] for at, match in zip(positions, matches)}, *rest, *row[1:])


def documents_with(db: sqlite3.Connection, term: str, where: Whereabouts, documents: Among) -> set[int]:
    query = f"SELECT document FROM terms WHERE term = ? AND {_IS_THERE[where]}"
    return {document for (document,) in rows_among(documents, db, query, term)}


def kin_of(db: sqlite3.Connection, term: str, documents: Among) -> list[str]:
    """The term itself, its synonyms, and the documents' terms of the same root."""
    query = "SELECT term FROM terms WHERE term >= ? AND term < ?"
    same_start = set(rows_among(documents, db, query, term[:4], term[:4] + "\U0010ffff")) if len(term) > 3 else ()
    return sorted({*near(term), *(other for (other,) in same_start if are_akin(term, other))})


def _postings_row(found: Postings) -> tuple[str, bool, bool, bool]:
    matches = [MATCHES.index(match) for match in found.matches.values()]
    places = as_json([found.blocks, list(found.matches), matches, found.counted_in, int(found.is_in_heading)])
    return places, bool(found.blocks), found.is_in_header, found.is_own_label


def _row(document: int, found: RecordSet) -> tuple[object, ...]:
    summary = {
        "title": found.title,
        "columns": list(found.columns),
        "count": len(found.records),
        "examples": [record.name for record in found.records[:EXAMPLES]],
    }
    content = {
        **{name: getattr(found, name) for name in _AS_THEY_ARE},
        "profile": vars(found.profile),
        "field_places": found.field_places,
        "columns": {label: _changed_from_plain(style) for label, style in found.columns.items()},
        "records": [
            (r.name, r.places, r.fields, r.sections, r.introduction, r.aliases, r.is_mention, r.shared_cells)
            for r in found.records
        ],
    }
    packed = zlib.compress(as_json(content).encode(), 1)  # labels and titles repeat in every record
    return found.id, document, found.position, prominence(found), as_json(summary), packed


def _changed_from_plain(style: Style) -> list[tuple[str, Any]]:
    return [(name, value) for name, value in vars(style).items() if value != _PLAIN[name]]


@lru_cache(maxsize=1000)
def _style(changes: Iterable[tuple[str, Any]]) -> Style:
    return Style(**dict(changes))


def _loaded(set_id: str, position: int, packed: bytes) -> RecordSet:
    content = from_json(zlib.decompress(packed))
    content["profile"] = Profile(**content["profile"])
    content["columns"] = {label: _style(tuple(map(tuple, changes))) for label, changes in content["columns"].items()}
    content["field_places"] = {label: Place(*place) for label, place in content.get("field_places", {}).items()}
    content["records"] = [
        Record(name, [*map(Place._make, places)], *rest) for name, places, *rest in content["records"]
    ]
    return RecordSet(**content, id=set_id, position=position)
