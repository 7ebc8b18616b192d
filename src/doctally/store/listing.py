"""The library's documents. Every question starts from them, so they are read again only when one has changed."""

import sqlite3

from doctally.store import records
from doctally.store.records import Document


class Listing:
    def __init__(self) -> None:
        self._last: tuple[int | None, dict[records.Row, Document]] = None, {}  # as one, since threads share it

    def documents(self, db: sqlite3.Connection) -> list[Document]:
        """In the order of their names."""
        stamp, (last_stamp, known) = _stamp(db), self._last
        if stamp != last_stamp:
            known = {row: known.get(row) or records.document_from(row) for row in records.document_rows(db)}
            if _stamp(db) == stamp:  # or else a change came in between, and these rows may be of either state
                self._last = stamp, known
        return list(known.values())


def _stamp(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT stamp FROM documents_stamp").fetchone()[0])
