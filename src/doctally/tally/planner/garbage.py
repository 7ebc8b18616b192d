"""Spare a large scan the garbage collector, which would take a third of its time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_SELDOM = (100_000, 10, 2)  # as gc.set_threshold takes them


@contextmanager
def collecting_seldom() -> Iterator[None]:
    usual = gc.get_threshold()
    gc.set_threshold(*_SELDOM)
    try:
        yield
    finally:
        if usual != _SELDOM:  # or else another thread came first, and puts it back
            gc.set_threshold(*usual)
