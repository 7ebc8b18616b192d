"""Saved chats, into SQLite and out of it."""

import secrets
import sqlite3
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pydantic import TypeAdapter

from doctally.answer import Answer


class Chat(NamedTuple):
    id: str
    title: str


@dataclass(frozen=True)
class Turn:
    question: str
    documents: list[str] | None  # as selected
    answer: Answer | None = None
    error: str = ""
    reading: str | None = None
    digests: dict[str, str] = field(default_factory=dict)  # by name, of the documents that the answer is from
    id: int = 0

    def is_rewritten_in(self, answer: Answer) -> bool:
        return answer.question != " ".join(self.question.split())


_TURN = TypeAdapter(Turn)


def chats(db: sqlite3.Connection) -> list[Chat]:
    """The one that was asked in last comes first."""
    query = "SELECT chats.id, title FROM chats JOIN turns ON chat = chats.id GROUP BY chat ORDER BY max(turns.id) DESC"
    return [Chat(*row) for row in db.execute(query)]


def turns(db: sqlite3.Connection, chat: str) -> list[Turn]:
    rows = db.execute("SELECT id, turn FROM turns WHERE chat = ? ORDER BY id", (chat,))
    return [replace(_TURN.validate_json(text), id=number) for number, text in rows]


def append(db: sqlite3.Connection, chat: str | None, turn: Turn) -> tuple[str, Turn]:
    """To a new chat, where none is given."""
    chat = chat or secrets.token_hex(8)
    db.execute("INSERT OR IGNORE INTO chats VALUES (?, ?)", (chat, " ".join(turn.question.split())[:80]))
    number = db.execute("INSERT INTO turns VALUES (NULL, ?, ?)", (chat, _TURN.dump_json(turn).decode())).lastrowid
    return chat, replace(turn, id=number or 0)


def update(db: sqlite3.Connection, turn: Turn) -> None:
    db.execute("UPDATE turns SET turn = ? WHERE id = ?", (_TURN.dump_json(turn).decode(), turn.id))


def rename(db: sqlite3.Connection, chat: str, title: str) -> None:
    db.execute("UPDATE chats SET title = ? WHERE id = ?", (title, chat))


def delete(db: sqlite3.Connection, chat: str) -> None:
    db.execute("DELETE FROM chats WHERE id = ?", (chat,))
