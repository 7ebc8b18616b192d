"""`doctally add --watch`."""

import signal
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from doctally.cli import output
from doctally.errors import DoctallyError
from doctally.workspace.folders import QUIET, listing_of
from doctally.workspace.watcher import Watcher
from doctally.workspace.workspace import Workspace

REST = 100  # times as long as listing the folders took, so that a large or distant one is listed less often
LONGEST_REST = 60  # seconds


def watch(library: Workspace, folders: Sequence[Path], password: str | None, on_change: Callable[[], None]) -> None:
    """Keep the folders' collections in step, until Ctrl-C or SIGTERM."""
    watchers = [Watcher(library, folder, password, _report, output.progress) for folder in folders]
    usual_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for watcher in watchers:
            _report(f"Watching {watcher.folder} for the collection {watcher.collection}. Press Ctrl-C to stop.")
        while True:
            listing_time = sum(_look(watcher, library, on_change) for watcher in watchers)
            time.sleep(min(max(REST * listing_time, QUIET), LONGEST_REST))
    except KeyboardInterrupt:
        _report("Stopped watching.")
    finally:
        signal.signal(signal.SIGTERM, usual_handler)


def _look(watcher: Watcher, library: Workspace, on_change: Callable[[], None]) -> float:
    """Take one step, and return the seconds that listing the folder took."""
    started = time.monotonic()
    listing = listing_of(watcher.folder, library.folder)
    now = time.monotonic()
    if watcher.step(listing, now):
        try:
            on_change()
        except DoctallyError as error:  # the documents are in, so this is no reason to stop
            _report(error)
    return now - started


def _report(news: str | DoctallyError) -> None:
    if isinstance(news, DoctallyError):
        output.show_error(news)
    else:
        output.show(news)
        sys.stdout.flush()  # a log file should not lag behind by hours
