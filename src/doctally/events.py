"""Progress reports from long operations, and the log."""

import logging
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Event:
    """`fraction` runs from 0 to 1 within the step that `message` names, or is None where that is unknown."""

    message: str
    fraction: float | None = None
    kind: str = "progress"


OnEvent = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener for callers that want no progress."""


def log_to_terminal() -> None:
    log = logging.getLogger("doctally")
    if not log.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
        log.addHandler(handler)
        log.setLevel(logging.INFO)
