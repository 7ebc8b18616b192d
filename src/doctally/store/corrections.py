"""What a user changed in a tally, into SQLite and out of it."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal

from doctally.answer import Citation

Action = Literal["exclude", "merge", "rename", "add"]


@dataclass(frozen=True)
class Anchor:
    """An item, by what stays the same when its document is read again."""

    digest: str
    names: list[str]
    page: int | None
    quote: str

    def is_at(self, citation: Citation) -> bool:
        return (self.page, self.quote) == (citation.page, citation.quote)


@dataclass(frozen=True)
class Correction:
    action: Action
    item: Anchor
    # The tally that it was made in.
    noun: str
    siblings: list[str]  # some of the set's members
    narrowing: list[str]  # the conditions
    new_name: str = ""
    merged: list[Anchor] = field(default_factory=list)
    id: int = 0

    @property
    def message(self) -> str:
        name, others = self.item.names[0], ", ".join(f"“{other.names[0]}”" for other in self.merged)
        return {
            "exclude": f"Excluded “{name}”",
            "merge": f"Merged {others} into “{name}”",
            "rename": f"Renamed “{name}” to “{self.new_name}”",
            "add": f"Added “{name}”",
        }[self.action]


def of_documents(db: sqlite3.Connection, digests: Sequence[str]) -> list[Correction]:
    """In the order in which they were made."""
    query = "SELECT id, correction FROM corrections WHERE digest IN (SELECT value FROM json_each(?)) ORDER BY id"
    return [_loaded(number, text) for number, text in db.execute(query, (json.dumps(list(digests)),))]


def insert(db: sqlite3.Connection, correction: Correction) -> None:
    db.execute("INSERT INTO corrections VALUES (NULL, ?, ?)", (correction.item.digest, json.dumps(asdict(correction))))


def delete(db: sqlite3.Connection, number: int) -> None:
    db.execute("DELETE FROM corrections WHERE id = ?", (number,))


def delete_orphans(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM corrections WHERE digest NOT IN (SELECT digest FROM documents)")


def _loaded(number: int, text: str) -> Correction:
    kept = json.loads(text)
    anchors = {"item": Anchor(**kept["item"]), "merged": [Anchor(**other) for other in kept["merged"]]}
    return Correction(**kept | anchors | {"id": number})
