"""Files that are added one after the other, while those that come next are prepared elsewhere."""

import re
import shutil
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple, Self

from doctally.cores import cores
from doctally.errors import DoctallyError
from doctally.events import OnEvent
from doctally.ingest.cluster import Cluster
from doctally.ingest.local import LocalWorkers, processes, threads
from doctally.ingest.preparing import Prepared, Task, prepare_file
from doctally.models.loading import Models
from doctally.reading.isolated import blamed_on, check_size
from doctally.settings import Settings
from doctally.store.originals import digest_of
from doctally.store.store import Store

AHEAD = 2  # files for each worker, so that none idles while a long file holds up the queue
# A new process takes seconds to load the models, which only this much work wins back.
WORTH_BYTES, WORTH_FILES = 10_000_000, 40


class Expected(NamedTuple):
    path: Path
    name: str
    password: str | None = None


class _Started(NamedTuple):
    copy: Path
    task: Task
    future: "Future[Prepared]"
    scratch: ExitStack


class Batch:
    """For one thread at a time. Without a cluster, a single file is prepared by the caller itself."""

    def __init__(self, store: Store, settings: Settings, vectors_may_follow: bool = False) -> None:
        self._store, self._settings, self._vectors_may_follow = store, settings, vectors_may_follow
        self._workers: LocalWorkers | Cluster | None = None
        self._unreachable: DoctallyError | None = None
        self._expected: Sequence[Expected] = []
        self._started: dict[Expected, _Started | None] = {}  # None where there is nothing to prepare

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def expect(self, files: Sequence[Expected]) -> None:
        """These are added next, in this order. Work on any others is given up."""
        self._expected = files
        for file in self._started.keys() - files:
            if started := self._started.pop(file):
                if isinstance(self._workers, Cluster):  # loky cannot shut down with a cancelled future in its queue
                    started.future.cancel()
                started.scratch.close()

    def prepared(self, copy: Path, name: str, digest: str, password: str | None, on_event: OnEvent) -> Prepared:
        task = Task(name, digest, password, self._settings, self._vectors_may_follow)
        if not (workers := self._workers or self._new_workers(on_event)):
            return prepare_file(copy, task, on_event)
        self._start_ahead(workers)
        for started in filter(None, self._started.values()):
            if (started.task, started.copy.name) == (task, copy.name):  # so the file has not changed since
                return workers.result(started.future, started.copy, task, on_event)
        return workers.result(workers.start(copy, task), copy, task, on_event)

    def close(self) -> None:
        if self._workers:
            self._workers.close()
        self._workers = None
        self.expect([])

    def _new_workers(self, on_event: OnEvent) -> LocalWorkers | Cluster | None:
        if self._unreachable:  # so that a folder does not wait for the cluster once for each file
            raise self._unreachable
        if self._settings.dask_url:
            try:
                self._workers = Cluster(self._settings.dask_url)
            except DoctallyError as error:
                self._unreachable = error
                raise
        elif cores() > 1 and len(self._expected) > 1:
            Models(self._settings, on_event).fetch()  # here, where the user sees it
            self._workers = processes() if _is_worth_processes(self._expected) else threads()
        return self._workers

    def _start_ahead(self, workers: LocalWorkers | Cluster) -> None:
        under_way = sum(map(bool, self._started.values()))
        for file in self._expected:
            if under_way > AHEAD * workers.count:
                break
            if file not in self._started:
                self._started[file] = self._start(file, workers)
                under_way += bool(self._started[file])

    def _start(self, file: Expected, workers: LocalWorkers | Cluster) -> _Started | None:
        with suppress(DoctallyError), ExitStack() as stack:  # a bad file is reported when its turn comes
            copy = private_copy(file.path, file.name, stack.enter_context(self._store.scratch()), self._settings)
            task = Task(file.name, digest_of(copy), file.password, self._settings, self._vectors_may_follow)
            is_started = any(other.task.digest == task.digest for other in self._started.values() if other)
            if not is_started and not self._store.with_digest(task.digest):
                return _Started(copy, task, workers.start(copy, task), stack.pop_all())
        return None


def name_of_copy(file_name: str) -> str:
    """It keeps only the ending, which tells the format, and only in characters that are safe everywhere."""
    return "content" + re.sub(r"[^.a-z0-9]", "", Path(file_name).suffix.lower())[:9]


def private_copy(path: Path, name: str, scratch: Path, settings: Settings) -> Path:
    """With it, what is hashed, read and kept is the same even if the file changes."""
    copy = scratch / name_of_copy(path.name)
    with blamed_on(name):
        check_size(path, settings)
        shutil.copyfile(path, copy)
    return copy


def _is_worth_processes(files: Sequence[Expected]) -> bool:
    size = 0
    for file in files[:WORTH_FILES]:
        with suppress(OSError):
            size += file.path.stat().st_size
    return len(files) >= WORTH_FILES or size >= WORTH_BYTES
