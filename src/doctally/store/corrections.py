"""What a user changed in a tally, into SQLite and out of it."""

import json
import sqlite3
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from typing import Literal

from doctally.answer import Citation

Action = Literal["exclude", "merge", "rename", "add"]


@dataclass(frozen=True)
class Anchor:
    """An item in one document, by what stays the same when that is read again."""

    digest: str
    names: list[str]  # as the document has them
    page: int | None
    quote: str
    is_only: bool  # it stands for all that has its name, and not for one row among several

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
    id: int = 0


def of_documents(db: sqlite3.Connection, digests: Collection[str]) -> list[Correction]:
    """In the order in which they were made."""
    every = (_loaded(number, text) for number, text in db.execute("SELECT id, correction FROM corrections ORDER BY id"))
    return [correction for correction in every if any(anchor.digest in digests for anchor in correction.item)]


def insert(db: sqlite3.Connection, correction: Correction) -> None:
    db.execute(
        "INSERT INTO corrections VALUES (NULL, ?, ?)", (correction.item[0].digest, json.dumps(asdict(correction)))
    )


def delete(db: sqlite3.Connection, number: int) -> None:
    db.execute("DELETE FROM corrections WHERE id = ?", (number,))


def delete_orphans(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM corrections WHERE digest NOT IN (SELECT digest FROM documents)")


def _loaded(number: int, text: str) -> Correction:
    kept = json.loads(text)
    anchors = {name: [Anchor(**anchor) for anchor in kept[name]] for name in ("item", "merged")}
    return Correction(**kept | anchors | {"id": number})
