"""Prepare files in other threads or processes of this machine."""

import json
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

from doctally.cores import cores
from doctally.events import Event, OnEvent
from doctally.ingest.preparing import Prepared, Task, prepare_file
from doctally.models.without_torch import hide_torch_from_spacy

MAX_PROCESSES = 4  # each takes up to a gigabyte, and embeds on several cores
IDLE_SECONDS = 60  # after which one ends by itself
TICK = 0.2  # seconds between two reports of progress


class LocalWorkers:
    def __init__(self, executor: Executor, count: int, stop: Callable[[], None]) -> None:
        self._executor, self.count, self.close = executor, count, stop

    def start(self, copy: Path, task: Task) -> "Future[Prepared]":
        try:
            future: Future[Prepared] = self._executor.submit(_prepare_and_report, copy, task)
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        return future

    def result(self, future: "Future[Prepared]", copy: Path, task: Task, on_event: OnEvent) -> Prepared:
        event = Event("Loading models")
        while not wait([future], TICK).done:
            with suppress(OSError, ValueError):  # it is not there yet, or half written
                event = Event(*json.loads(_progress_of(copy).read_bytes()))
            on_event(event)
        try:
            return future.result()
        except BrokenExecutor:  # most likely the system was short of memory, so go on with one file at a time
            return prepare_file(copy, task, on_event)


def threads() -> LocalWorkers:
    """Two are enough to read one file while another is tagged. They share this process's models, so start at once."""
    executor = ThreadPoolExecutor(2)
    return LocalWorkers(executor, 2, partial(executor.shutdown, wait=False, cancel_futures=True))


def processes() -> LocalWorkers:
    """loky's executor, because the standard one would run the user's script again in each process."""
    from loky import ProcessPoolExecutor

    count = min(cores(), MAX_PROCESSES)
    executor = ProcessPoolExecutor(
        count,
        timeout=IDLE_SECONDS,
        initializer=_set_up_worker,
        initargs=(os.getpid(),),
        env={"PYTHONSAFEPATH": "1"},  # import nothing from the user's folder
    )
    return LocalWorkers(executor, count, partial(executor.shutdown, kill_workers=True))


def _set_up_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent sees to interrupts
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    hide_torch_from_spacy()


def _end_with(parent: int) -> None:
    """A worker whose parent was killed would wait for ever to hand over its result."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)


def _prepare_and_report(copy: Path, task: Task) -> Prepared:
    """A file that is no longer wanted loses its folder, so the next report fails and ends the work."""

    def report(event: Event) -> None:
        _progress_of(copy).write_text(json.dumps([event.message, event.fraction]), encoding="utf-8")

    return prepare_file(copy, task, report)


def _progress_of(copy: Path) -> Path:
    return copy.with_name("progress")
