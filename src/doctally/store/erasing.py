"""Take deleted text out of SQLite's files.

`secure_delete` misses the copies that a row leaves when it moves between pages, so the database is written anew.
The write-ahead log holds old pages too, and cannot be emptied while a question reads an older snapshot.
"""

import logging
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from doctally.errors import DoctallyError
from doctally.store import database
from doctally.store.folder import DATABASE, UNERASED

SMALL_BYTES = 16 * 2**20  # is written anew in a fraction of a second
REST = 10  # times as long as the work took, so that many removals in a row share one rewrite
REST_AFTER_FAILURE = 60  # seconds

logger = logging.getLogger(__name__)


class Eraser:
    def __init__(self, folder: Path) -> None:
        self._folder, self._mark = folder, folder / UNERASED
        self._working, self._in_background = threading.Lock(), threading.Lock()

    def mark(self) -> None:
        """Between a deletion and its commit, so that a kill cannot part them. Each mark differs from the last."""
        self._mark.write_text(secrets.token_hex(8))

    def erase_soon(self) -> None:
        """At once in a small library."""
        if self._mark.exists() and (self._folder / DATABASE).stat().st_size <= SMALL_BYTES:
            self.erase()
        self.erase_in_background()

    def erase_in_background(self) -> None:
        if self._mark.exists() and self._in_background.acquire(blocking=False):
            threading.Thread(target=self._keep_erasing, name="Erasing", daemon=False).start()

    def erase(self) -> float:
        """Try once. Returns the seconds to rest before the next try."""
        if not self._mark.exists():
            return 0
        try:
            with self._working, database.connect(self._folder) as db:
                started = time.monotonic()
                self._rewrite_if_marked(db)
                return REST * (time.monotonic() - started)
        except DoctallyError as error:  # such as a full disk; the deletion stands
            logger.warning("Deleted text is still in the database's file, and will be erased later. %s", error)
            return REST_AFTER_FAILURE

    def _rewrite_if_marked(self, db: sqlite3.Connection) -> None:
        """The mark stays where something more was deleted meanwhile."""
        with _no_other_writer(db):
            mark = self._read_mark()
        if mark is not None and _rewrite(db):
            with _no_other_writer(db):
                if self._read_mark() == mark:
                    self._mark.unlink()

    def _read_mark(self) -> bytes | None:
        return self._mark.read_bytes() if self._mark.exists() else None

    def _keep_erasing(self) -> None:
        """The end of the program cuts a rest short, for one last try."""
        program = threading.main_thread()
        while self._mark.exists() and program.is_alive():
            program.join(self.erase())
        self.erase()
        self._in_background.release()


@contextmanager
def _no_other_writer(db: sqlite3.Connection) -> Iterator[None]:
    with db:
        db.execute("BEGIN IMMEDIATE")
        yield


def _rewrite(db: sqlite3.Connection) -> bool:
    """False where a question is in the way."""
    if not _empty_log(db):
        return False
    db.execute("VACUUM")
    return _empty_log(db)


def _empty_log(db: sqlite3.Connection) -> bool:
    (usual,) = db.execute("PRAGMA busy_timeout").fetchone()
    db.execute("PRAGMA busy_timeout = 100")  # nobody can write while this waits
    is_blocked, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    db.execute(f"PRAGMA busy_timeout = {usual}")
    return not is_blocked
