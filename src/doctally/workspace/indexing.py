"""Uploads and re-indexing, one file at a time."""

import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from doctally.events import OnEvent
from doctally.store.records import Document
from doctally.workspace.jobs import Job
from doctally.workspace.workspace import Workspace


class Indexer:
    def __init__(self, workspace: Workspace) -> None:
        self.jobs: list[Job] = []
        self._workspace, self._lock = workspace, threading.Lock()
        self._last: Job | None = None
        self._contents: dict[Job, bytes] = {}  # for another try with a password

    def add(self, name: str, content: bytes, password: str | None = None) -> Job:
        job = self._queued(name, partial(self._add, name, content, password))
        with self._lock:
            kept = {own: data for own, data in self._contents.items() if own.is_busy or own.state == "locked"}
            self._contents = kept | {job: content}
        return job

    def unlock(self, job: Job, password: str) -> None:
        if content := self._contents.get(job):
            self.dismiss(job)
            self.add(job.name, content, password)

    def reindex(self, document: Document) -> Job:
        def work(on_event: OnEvent) -> str:
            self._workspace.reindex(document.name, on_event=on_event)
            return f"Read {document.name} again"

        return self._queued(document.name, work)

    def dismiss(self, *jobs: Job) -> None:
        with self._lock:
            self.jobs = [job for job in self.jobs if job not in jobs]
            self._contents = {job: content for job, content in self._contents.items() if job not in jobs}

    def _queued(self, name: str, work: Callable[[OnEvent], str]) -> Job:
        with self._lock:
            self._last = Job(name, work, after=self._last)
            self.jobs = [*(job for job in self.jobs if job.is_busy or job.name != name), self._last]
            return self._last

    def _add(self, name: str, content: bytes, password: str | None, on_event: OnEvent) -> str:
        known = {document.digest for document in self._workspace.documents()}
        with tempfile.TemporaryDirectory(prefix="doctally-") as folder:
            path = Path(folder, _file_name(name))
            path.write_bytes(content)
            document = self._workspace.add(path, password, on_event=on_event)
        if document.digest in known:
            return f"Already in the library as {document.name}"
        return f"Added {document.name} ({document.summary})"


def _file_name(name: str) -> str:
    """The browser's word for it, made safe to create."""
    path = Path(name.replace("\\", "_").replace("/", "_").replace("\0", "").strip(". ") or "upload")
    return path.stem.encode()[:230].decode(errors="ignore") + path.suffix[:12]
