"""The library's folder: who may read it, and room for work in progress."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

DATABASE = "library.sqlite3"
UNERASED = "unerased"  # is there while the database's files may hold deleted text
_OWN_ENTRIES = ("originals", "names", "chroma", "chroma-collection.txt", "scratch", "uploads", "lock", UNERASED)


def make_private(folder: Path) -> None:
    """For its owner alone. A folder that also holds other things keeps its mode, and only the library's are closed."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    entries = list(folder.iterdir())
    ours = [entry for entry in entries if entry.name in _OWN_ENTRIES or entry.name.startswith(DATABASE)]
    for path in [*ours, folder] if len(ours) == len(entries) else ours:
        with suppress(OSError):  # it is somebody else's, or SQLite has just deleted its log
            if (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & 0o700)


def write_whole(path: Path, content: bytes) -> None:
    """After a crash, the file is as it was or as it should be."""
    path.parent.mkdir(0o700, exist_ok=True)
    with scratch_folder(path.parents[1]) as scratch:
        with (scratch / "draft").open("wb") as draft:
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
        (scratch / "draft").chmod(0o600)
        (scratch / "draft").replace(path)


@contextmanager
def scratch_folder(library: Path) -> Iterator[Path]:
    """Inside the library, so that it is as private, and so that what a killed process leaves is found again."""
    (library / "scratch").mkdir(0o700, exist_ok=True)
    folder = library / "scratch" / secrets.token_hex(8)
    try:
        with FileLock(folder.with_suffix(".lock"), thread_local=False):  # a batch passes from thread to thread
            folder.mkdir()
            yield folder
    finally:
        _delete(folder)


def sweep_scratch(library: Path) -> None:
    """Delete the scratch folders that no living process holds."""
    for folder in library.glob("scratch/*/"):
        with suppress(Timeout, PermissionError):
            FileLock(folder.with_suffix(".lock")).acquire(blocking=False).lock.release()
            _delete(folder)


def _delete(scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.with_suffix(".lock").unlink(missing_ok=True)
