"""The sets that a user pointed at. They are kept by their text, and put among a document's sets whenever it is read."""

import secrets
import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from doctally.errors import DoctallyError
from doctally.reading.blocks import Block
from doctally.records import Tree
from doctally.records.pointing import Anchor, Pointed, carried, pointed_set
from doctally.store import corrections, records, sets
from doctally.store.records import Document

_POINTED = TypeAdapter(Pointed)


def of_document(db: sqlite3.Connection, digest: str) -> list[Pointed]:
    rows = db.execute("SELECT content FROM pointed_sets WHERE digest = ? ORDER BY rowid", (digest,))
    return [_POINTED.validate_json(content) for (content,) in rows]


def keep(db: sqlite3.Connection, document: Document, question: str, noun: str, anchors: list[Anchor]) -> str:
    """Its id. It takes the place of the set that was made for the same question."""
    if not (home := db.execute("SELECT id FROM documents WHERE digest = ?", (document.digest,)).fetchone()):
        raise DoctallyError(f"{document.name} has been removed from the library, or replaced.")
    earlier = db.execute("SELECT id FROM pointed_sets WHERE digest = ? AND question = ?", (document.digest, question))
    pointed = Pointed(next((row[0] for row in earlier), secrets.token_hex(6)), noun, anchors)
    row = pointed.id, document.digest, question, _POINTED.dump_json(pointed).decode()
    db.execute("INSERT OR REPLACE INTO pointed_sets VALUES (?, ?, ?, ?)", row)
    serve(db, home[0], document.digest)
    return pointed.id


def serve(db: sqlite3.Connection, document: int, digest: str) -> None:
    """Make the document's sets of these, from its blocks as they are now."""
    if made := of_document(db, digest):
        tree = Tree(records.blocks(db, document))
        for pointed in made:
            if names := pointed.found_in(tree.blocks):
                found = pointed_set(tree, names, pointed.title, pointed.id)
                sets.add(db, document, replace(found, is_incomplete=len(names) < len(pointed.anchors)), False)


def carry(db: sqlite3.Connection, old: Document, digest: str, blocks: Sequence[Block]) -> None:
    """To the version that replaces the document. A set of which nothing is left stays behind."""
    for pointed in of_document(db, old.digest):
        if (moved := carried(pointed, records.blocks(db, old.id), blocks)).anchors:
            content = _POINTED.dump_json(moved).decode()
            db.execute("UPDATE pointed_sets SET digest = ?, content = ? WHERE id = ?", (digest, content, pointed.id))


def delete(db: sqlite3.Connection, set_id: str) -> None:
    """A remembered plan loses it too, and goes where it has no other set."""
    for (digest,) in db.execute("SELECT digest FROM pointed_sets WHERE id = ?", (set_id,)).fetchall():
        corrections.move(db, digest, lambda anchor: None if anchor.source.get("id") == set_id else anchor)
    db.execute("DELETE FROM pointed_sets WHERE id = ?", (set_id,))
    db.execute("DELETE FROM record_sets WHERE id = ?", (set_id,))


def forget(db: sqlite3.Connection, digest: str) -> None:
    db.execute("DELETE FROM pointed_sets WHERE digest = ?", (digest,))
