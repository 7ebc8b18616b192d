"""Saved chats, into SQLite and out of it."""

import secrets
import sqlite3
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from pydantic_core import from_json

from doctally.answer import Answer

PREVIEW_BYTES = 4096


class Chat(NamedTuple):
    id: str
    title: str
    asked: datetime | None  # when its last question was


@dataclass(frozen=True)
class Turn:
    asked: datetime | None = field(default=None, kw_only=True)  # first, so that a preview has it
    question: str
    documents: list[str] | None  # as selected
    answer: Answer | None = None
    error: str = ""
    reading: str | None = None
    digests: dict[str, str] = field(default_factory=dict)  # by name, of the documents selected or answered from
    latest_correction: int = 0  # the id of the last that there was when it was answered
    id: int = 0
    plan: dict[str, Any] | None = field(default=None, kw_only=True)  # that the user wrote for it

    def is_rewritten_in(self, answer: Answer) -> bool:
        return answer.question != " ".join(self.question.split())


class Preview(NamedTuple):
    """How a turn begins."""

    asked: datetime | None
    question: str
    answer: str


_WITH_LAST_TURN = "SELECT id, title, (SELECT max(id) FROM turns WHERE chat = chats.id) AS last FROM chats"


@cache
def _turns() -> TypeAdapter[Turn]:
    """It is slow to build, and only the web app needs it."""
    return TypeAdapter(Turn)


def chats(db: sqlite3.Connection, limit: int = -1) -> list[Chat]:
    """The one that was asked in last comes first."""
    rows = db.execute(f"{_WITH_LAST_TURN} ORDER BY last DESC LIMIT ?", (limit,)).fetchall()
    return [Chat(chat, title, preview(db, last).asked) for chat, title, last in rows]


def find(db: sqlite3.Connection, chat: str) -> Chat | None:
    row = db.execute(f"{_WITH_LAST_TURN} WHERE id = ?", (chat,)).fetchone()
    return Chat(chat, row["title"], preview(db, row["last"]).asked) if row else None


def turn_ids(db: sqlite3.Connection, chat: str) -> list[int]:
    return [number for (number,) in db.execute("SELECT id FROM turns WHERE chat = ? ORDER BY id", (chat,))]


def turn(db: sqlite3.Connection, number: int) -> Turn:
    (text,) = db.execute("SELECT turn FROM turns WHERE id = ?", (number,)).fetchone()
    return replace(_turns().validate_json(text), id=number)


def preview(db: sqlite3.Connection, number: int) -> Preview:
    """A large tally takes megabytes, all of which any SELECT of the column would read."""
    with db.blobopen("turns", "turn", number, readonly=True) as stored:
        start = from_json(stored.read(PREVIEW_BYTES).decode(errors="ignore"), allow_partial="trailing-strings")
    asked, answer = start.get("asked"), start.get("answer") or {}
    return Preview(datetime.fromisoformat(asked) if asked else None, start.get("question", ""), answer.get("text", ""))


def texts(db: sqlite3.Connection, chat: str) -> list[tuple[int, str]]:
    """For each turn, the latest first: its question, its answer and the names of its items."""
    query = """SELECT id, json_extract(turn, '$.question'), json_extract(turn, '$.answer.text'),
        (SELECT group_concat(json_extract(value, '$.name'), ' ') FROM json_each(turn, '$.answer.items'))
        FROM turns WHERE chat = ? ORDER BY id DESC"""
    return [(number, " ".join(filter(None, parts))) for number, *parts in db.execute(query, (chat,))]


def append(db: sqlite3.Connection, chat: str | None, turn: Turn) -> tuple[str, Turn]:
    """To a new chat, where none is given or it has been deleted."""
    if not chat or not find(db, chat):
        chat = secrets.token_hex(8)
        db.execute("INSERT INTO chats VALUES (?, ?)", (chat, " ".join(turn.question.split())[:80]))
    number = db.execute("INSERT INTO turns VALUES (NULL, ?, ?)", (chat, _turns().dump_json(turn).decode())).lastrowid
    return chat, replace(turn, id=number or 0)


def update(db: sqlite3.Connection, turn: Turn) -> None:
    db.execute("UPDATE turns SET turn = ? WHERE id = ?", (_turns().dump_json(turn).decode(), turn.id))


def rename(db: sqlite3.Connection, chat: str, title: str) -> None:
    db.execute("UPDATE chats SET title = ? WHERE id = ?", (title, chat))


def delete(db: sqlite3.Connection, chat: str) -> None:
    db.execute("DELETE FROM chats WHERE id = ?", (chat,))
