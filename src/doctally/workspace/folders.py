"""The documents in a folder, and which of them have stopped changing.

A folder is listed again and again, because network shares do not announce their changes.
"""

import os
from pathlib import Path
from typing import NamedTuple

from doctally.across import collection_for
from doctally.reading.files import SUFFIXES

# The seconds for which a file must stay as it is, before its change counts.
QUIET = 2
QUIET_IF_GONE = 10  # some programs save by deleting a file and writing it anew
QUIET_IF_SHORTER = 60  # it may be a copy that has stalled, and would cost the corrections to its missing part


class Stamp(NamedTuple):
    size: int
    written: int
    touched: int  # this time changes even where a copy keeps the old one


class Listing(NamedTuple):
    files: dict[str, Stamp]  # by path
    unreadable: list[str]  # files and folders about which nothing is known
    device: int | None  # it changes when a share is unmounted from the folder

    def hides(self, path: str) -> bool:
        return any(path == other or is_inside(path, other) for other in self.unreadable)


def collection_of(folder: Path) -> str:
    return collection_for(folder.resolve().name) or "Documents"


def is_inside(path: str, folder: str) -> bool:
    return path.startswith(folder.rstrip(os.sep) + os.sep)


def stamp_of(path: str) -> Stamp:
    facts = os.stat(path)  # noqa: PTH116 - a Path for each file would take most of an idle watcher's time
    return Stamp(facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)


def listing_of(folder: Path, library: Path) -> Listing:
    """List a folder's documents and those of its subfolders, without hidden files, lock files or the library's own."""
    files: dict[str, Stamp] = {}
    unreadable: list[str] = []

    def visit(entry: os.DirEntry[str]) -> None:
        try:
            if entry.is_dir(follow_symlinks=False):
                if entry.name != library.name or Path(entry).resolve() != library:
                    search(entry.path)
            elif entry.name.lower().endswith(SUFFIXES) and entry.is_file():
                files[entry.path] = stamp_of(entry.path)
        except OSError:
            unreadable.append(entry.path)

    def search(inside: str) -> None:
        with os.scandir(inside) as entries:
            for entry in entries:
                if not entry.name.startswith((".", "~$")):
                    visit(entry)

    try:
        search(str(folder))
        return Listing(files, unreadable, folder.stat().st_dev)
    except OSError:
        return Listing({}, [str(folder)], None)


class Settling:
    """Follows a folder's listings, and passes on each change once it has lasted."""

    def __init__(self) -> None:
        self.settled: dict[str, Stamp] = {}
        self.changing: dict[str, tuple[Stamp | None, float]] = {}  # how each file is, if it is there, and since when

    def changes_in(self, listing: Listing, now: float) -> list[str]:
        """Return the paths that have settled as new, changed or gone. `now` is in seconds."""
        changes, changing = [], {}
        for path in listing.files.keys() | self.settled.keys():
            stamp, old = listing.files.get(path), self.settled.get(path)
            if stamp == old or (not stamp and listing.hides(path)):
                continue
            seen, since = self.changing.get(path, (stamp, now))
            since = since if seen == stamp else now
            is_empty = stamp and not stamp.size  # a browser makes such a file when its download starts
            if is_empty or now - since < _quiet_time(stamp, old):
                changing[path] = stamp, since
                continue
            changes.append(path)
            if stamp:
                self.settled[path] = stamp
            else:
                del self.settled[path]
        self.changing = changing
        return sorted(changes)


def _quiet_time(stamp: Stamp | None, old: Stamp | None) -> int:
    if not stamp:
        return QUIET_IF_GONE
    return QUIET_IF_SHORTER if old and stamp.size < old.size else QUIET
