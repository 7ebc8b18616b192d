"""Work in the background. A click restarts Streamlit's script and a reload ends its session; neither may stop it."""

import logging
import math
import threading
import time
from collections.abc import Callable
from typing import Any, Literal

from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent, with_event

log = logging.getLogger(__name__)


class _Cancelled(BaseException):
    """No Exception, so that no handler on the way takes it for a failure."""


class Job:
    """It starts at once, or when the job `after` has ended."""

    def __init__(self, name: str, work: Callable[[OnEvent], Any], after: "Job | None" = None) -> None:
        self.name, self.message, self.draft, self.fraction = name, "Waiting", "", 0.0
        self.state: Literal["waiting", "working", "done", "failed", "cancelled"] = "waiting"
        self.result: Any = None
        self.is_unwanted = False
        self.ended_at = math.inf
        self._ended = threading.Event()
        threading.Thread(target=self._run, args=(work, after), daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return self.state in ("waiting", "working")

    def cancel(self) -> None:
        """Work that has begun stops at its next report, unless it has made its last."""
        if not self.is_busy:  # the button may outlive the job, whose message then says why it failed
            return
        self.is_unwanted, self.message = True, "Cancelling"
        if self.state == "waiting":
            self.state, self.message = "cancelled", "Cancelled"

    def wait(self, seconds: float | None = None) -> "Job":
        self._ended.wait(seconds)
        return self

    def _report(self, event: Event) -> None:
        if self.is_unwanted:
            raise _Cancelled
        self.draft = with_event(self.draft, event)
        if event.kind == "progress":
            self.message, self.fraction = event.message, event.fraction or 0.0

    def _run(self, work: Callable[[OnEvent], Any], after: "Job | None") -> None:
        try:
            if after:
                after.wait()
            self._report(Event("Starting"))
            self.state = "working"
            self.result = work(self._report)
            self.state = "done"
        except (_Cancelled, Exception) as error:
            if self.is_unwanted:  # cancelling may have taken away what the work needed
                self.message, self.state = "Cancelled", "cancelled"
            else:
                self.message, self.state = explained(error), "failed"
        finally:
            self.ended_at = time.monotonic()
            self._ended.set()


def explained(error: BaseException) -> str:
    if isinstance(error, DoctallyError):
        return str(error)
    log.error("A job failed", exc_info=error)
    return f"Something went wrong ({type(error).__name__}). The terminal that runs Doctally shows the details."
