"""The library's documents. Every question starts from them, so they are read again only when one has changed."""

import sqlite3

from doctally.store import records
from doctally.store.records import Document


class Listing:
    def __init__(self) -> None:
        self._last: tuple[int | None, dict[records.Row, Document]] = None, {}  # as one, since threads share it

    def documents(self, db: sqlite3.Connection) -> list[Document]:
        """By name. The stamp is read first: rows that are newer than it are only read once more."""
        (stamp,) = db.execute("SELECT stamp FROM documents_stamp").fetchone()
        last_stamp, known = self._last
        if stamp != last_stamp:
            known = {row: known.get(row) or records.document_from(row) for row in records.document_rows(db)}
            self._last = stamp, known
        return list(known.values())
