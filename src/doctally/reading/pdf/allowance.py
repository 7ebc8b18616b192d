"""How much may still be read from the attachments of one file, however they are nested."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

MAX_DEPTH = 3  # attachments within attachments


@dataclass
class Allowance:
    pages: int
    size: int = 200 * 2**20  # bytes, unpacked
    depth: int = MAX_DEPTH


# The way to an inner PDF leads through `read_file`, which knows nothing of attachments.
_current: ContextVar[Allowance] = ContextVar("allowance")


@contextmanager
def shared(allowance: Allowance) -> Iterator[Allowance]:
    """Yield the allowance that is in force already, or else put this one in force."""
    token = _current.set(_current.get(allowance))
    try:
        yield _current.get()
    finally:
        _current.reset(token)
