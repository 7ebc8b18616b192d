"""Progress reports from long operations, and the log."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Event:
    """`fraction` runs from 0 to 1 within the step that `message` names, or is None where that is unknown.

    Of kind "text", `message` is the next piece of a draft of the answer; "discard" takes back the draft so far.
    """

    message: str
    fraction: float | None = None
    kind: Literal["progress", "text", "discard"] = "progress"


OnEvent = Callable[[Event], None]


def with_event(draft: str, event: Event) -> str:
    """The draft of an answer, after one more event."""
    return {"text": draft + event.message, "discard": ""}.get(event.kind, draft)


def ignore(event: Event) -> None:
    """The listener for callers that want no progress."""


def log_to_terminal() -> None:
    log = logging.getLogger("doctally")
    if not log.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
        log.addHandler(handler)
        log.setLevel(logging.INFO)
