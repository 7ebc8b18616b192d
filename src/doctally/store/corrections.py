"""What a user changed in a tally, into SQLite and out of it."""

import json
import sqlite3
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from doctally.answer import Citation

# "choose" is of a reading, whose id is its `name`. For that and for "plan", the `noun` stands for the question.
Action = Literal["exclude", "merge", "rename", "add", "fill", "choose", "plan"]


@dataclass(frozen=True)
class Anchor:
    """An item in one document, by what stays the same when that is read again."""

    digest: str
    names: list[str]  # as the document has them
    page: int | None
    quote: str
    is_only: bool  # it stands for all that has its name, and not for one row among several
    # Where it stands for one of a plan's sets, whose first names it then has. `is_only` is then of its title.
    source: dict[str, Any] = field(default_factory=dict)
    title: str = ""

    def is_at(self, citation: Citation) -> bool:
        return (self.page, self.quote) == (citation.page, citation.quote)


@dataclass(frozen=True)
class Correction:
    action: Action
    message: str
    item: list[Anchor]
    # The tally that it was made in.
    noun: str
    siblings: list[str]  # some of the set's members
    narrowing: list[str]  # the conditions
    name: str = ""  # that the item then has
    merged: list[Anchor] = field(default_factory=list)
    set_title: str = ""
    set_size: int = 0  # before any condition; 0 where it is not known
    steps: dict[str, Any] = field(default_factory=dict)  # of a plan, without its sets
    unapplied: list[str] = field(default_factory=list)  # warnings about words of its question that a plan ignores
    scope: list[str] = field(default_factory=list)  # the digests of the documents that a plan was written for
    columns: list[str] = field(default_factory=list)  # of a cell, whose value is `name`: its own and the document's
    id: int = 0


def of_documents(db: sqlite3.Connection, digests: Collection[str]) -> list[Correction]:
    """In the order in which they were made."""
    return [correction for correction in _every(db) if any(anchor.digest in digests for anchor in correction.item)]


def of_cells(db: sqlite3.Connection, digest: str) -> list[Correction]:
    rows = db.execute("SELECT id, correction FROM corrections WHERE digest = ? ORDER BY id", (digest,))
    return [correction for row in rows if (correction := _loaded(*row)).action == "fill"]


def latest(db: sqlite3.Connection) -> int:
    return db.execute("SELECT ifnull(max(id), 0) FROM corrections").fetchone()[0]


def insert(db: sqlite3.Connection, correction: Correction) -> None:
    db.execute(
        "INSERT INTO corrections VALUES (NULL, ?, ?)", (correction.item[0].digest, json.dumps(asdict(correction)))
    )


def delete(db: sqlite3.Connection, number: int) -> None:
    db.execute("DELETE FROM corrections WHERE id = ?", (number,))


def move(db: sqlite3.Connection, digest: str, moved: Callable[[Anchor], Anchor | None]) -> None:
    """Give a document's anchors new places. A correction goes when it is left without an item."""

    def all_moved(anchors: list[Anchor]) -> list[Anchor]:
        return [*filter(None, (moved(anchor) if anchor.digest == digest else anchor for anchor in anchors))]

    for old in _every(db):
        scope = [anchor.digest for anchor in all_moved([Anchor(one, [], None, "", True) for one in old.scope])]
        new = replace(old, item=all_moved(old.item), merged=all_moved(old.merged), scope=sorted(scope))
        if not new.item or (old.merged and not new.merged):
            delete(db, old.id)
        elif new != old:
            row = new.item[0].digest, json.dumps(asdict(new)), new.id
            db.execute("UPDATE corrections SET digest = ?, correction = ? WHERE id = ?", row)


def forget(db: sqlite3.Connection, digest: str) -> None:
    """A correction of an item that stands in other documents too stays for those."""
    move(db, digest, lambda anchor: None)


def _every(db: sqlite3.Connection) -> list[Correction]:
    return [_loaded(number, text) for number, text in db.execute("SELECT id, correction FROM corrections ORDER BY id")]


def _loaded(number: int, text: str) -> Correction:
    kept = json.loads(text)
    anchors = {name: [Anchor(**anchor) for anchor in kept[name]] for name in ("item", "merged")}
    return Correction(**kept | anchors | {"id": number})
