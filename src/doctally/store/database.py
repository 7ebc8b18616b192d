"""Open the library's SQLite file, and notice when it is lost or damaged."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from doctally.errors import DoctallyError
from doctally.store import schema
from doctally.store.folder import DATABASE

PATIENCE = 600  # seconds that a write waits for another. Erasing holds a library of 100,000 pages for over a minute.


class LostDatabaseError(DoctallyError):
    """Rebuilding the library would help."""


def lock(folder: Path) -> FileLock:
    return FileLock(folder / "lock")


@contextmanager
def connect(folder: Path) -> Iterator[sqlite3.Connection]:
    with explained(folder):
        if not (folder / DATABASE).is_file():
            raise lost(folder)
        with opened(folder / DATABASE) as db:
            if not schema.format_of(db):
                raise lost(folder)
            yield db


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, timeout=PATIENCE, check_same_thread=False)) as db:
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA secure_delete = ON")
        yield db


def stored_format(folder: Path) -> int:
    """0 where there is no database yet, or none any more."""
    if not (folder / DATABASE).is_file():
        return 0
    with opened(folder / DATABASE) as db:
        return schema.format_of(db)


def create_or_migrate(path: Path) -> None:
    path.touch(0o600)
    with opened(path) as db:
        db.execute("PRAGMA journal_mode = WAL")  # a question then never waits for a write
        schema.migrate(db)


def check(folder: Path) -> None:
    """Read all of it. A question notices damage only in the part that it needs."""
    with connect(folder) as db:
        if db.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
            raise lost(folder, "damaged")


def lost(folder: Path, state: str = "missing or empty") -> LostDatabaseError:
    return LostDatabaseError(
        f"The database of the library in {folder} is {state}. Its documents are safe. Restore {DATABASE} from a "
        "backup, or run `doctally rebuild` on that library to read them again."
    )


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise lost(folder, "damaged") from error
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise DoctallyError(f"Cannot use the library in {folder}: {cause}.") from error
