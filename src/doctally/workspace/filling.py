"""Fill the saved tables' waiting cells in the background."""

import threading
from dataclasses import replace
from functools import partial

from doctally.answer import Grid
from doctally.errors import DoctallyError
from doctally.events import OnEvent
from doctally.workspace.jobs import Job
from doctally.workspace.workspace import Workspace


class Filler:
    def __init__(self, workspace: Workspace) -> None:
        self._tables, self._lock = workspace.tables, threading.Lock()
        self._jobs: list[Job] = []  # each waits for the one before it
        self.outcomes: dict[str, Grid] = {}  # by table, without rows: the warnings and offers of its last filling

    @property
    def job(self) -> Job | None:
        """The job that is at work, or else the last one."""
        jobs = self._jobs
        return next((job for job in jobs if job.is_busy), jobs[-1] if jobs else None)

    def start(self, scan: str | None = None) -> None:
        """Fill all tables.

        `scan` names the one for which the user has agreed to a long reading by the language model.
        """
        with self._lock:
            busy = [job for job in self._jobs if job.is_busy]
            is_covered = busy and busy[-1].state == "waiting" and not scan
            if not is_covered and self._tables.names():
                self._jobs = [*busy, Job("Filling the tables", partial(self._fill, scan), busy[-1] if busy else None)]

    def stop(self) -> None:
        with self._lock:
            for job in reversed(self._jobs):
                job.cancel()

    def restart(self) -> None:
        """Start again after a change of settings, so that a language model that was turned off gets no further text."""
        if self.job and self.job.is_busy:
            self.stop()
            self.start()

    def _fill(self, scan: str | None, on_event: OnEvent) -> None:
        for name in self._tables.names():
            try:
                self.outcomes[name] = replace(self._tables.get(name, scan=name == scan, on_event=on_event), rows={})
            except DoctallyError:
                if name in self._tables.names():  # or else it was deleted or renamed meanwhile
                    raise
