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
        self.job: Job | None = None
        self.outcomes: dict[str, Grid] = {}  # by table, without rows: the warnings and offers of its last filling

    def start(self, scan: str | None = None) -> None:
        """`scan` names the table for which the user has agreed to a long reading by the language model."""
        with self._lock:
            is_covered = self.job and self.job.state == "waiting" and not scan
            if not is_covered and self._tables.names():
                self.job = Job("Filling the tables", partial(self._fill, scan), after=self.job)

    def _fill(self, scan: str | None, on_event: OnEvent) -> None:
        for name in self._tables.names():
            try:
                self.outcomes[name] = replace(self._tables.get(name, scan=name == scan, on_event=on_event), rows={})
            except DoctallyError:
                if name in self._tables.names():  # or else it was deleted or renamed meanwhile
                    raise
