"""Read files, and draw their pages, in another process.

A parser that hangs or crashes then costs one file and not the app, and PDFium, which is not
thread-safe, never meets a second thread.
"""

import atexit
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent, ignore
from doctally.reading.blocks import Reading
from doctally.reading.requests import ReadFile, RenderPage
from doctally.settings import Settings

WORKER = (sys.executable, "-P", "-m", "doctally.reading.worker")  # -P: import nothing from the user's folder
IDLE_SECONDS = 20  # for which a process waits for the next file, as starting one takes longer than reading most


@contextmanager
def blamed_on(name: str) -> Iterator[None]:
    """Reading raises bare causes, such as "it is locked". This puts the file's name before them."""
    try:
        yield
    except DoctallyError as error:
        raise type(error)(f"Cannot read {name}: {error}.") from None
    except OSError as error:
        raise DoctallyError(f"Cannot read {name}: {error.strerror or error}.") from error


def check_size(path: Path, settings: Settings) -> None:
    if path.is_dir():
        raise DoctallyError("it is a folder")
    if not path.is_file():
        raise DoctallyError("there is no such file")
    size = path.stat().st_size
    if not size:
        raise DoctallyError("the file is empty")
    if size > settings.max_file_mb * 2**20:
        limit = f"the limit is {settings.max_file_mb:,} MB (DOCTALLY_MAX_FILE_MB)"
        raise DoctallyError(f"it is {size / 2**20:,.1f} MB, and {limit}")


def read_isolated(path: Path, password: str | None, settings: Settings, on_event: OnEvent) -> Reading:
    request = ReadFile(path.absolute(), password, settings.max_pages, int(settings.max_file_mb * 2**20))
    try:
        return _ask(request, settings.page_timeout, on_event)
    except queue.Empty:
        limit = f"{settings.page_timeout:g} seconds (DOCTALLY_PAGE_TIMEOUT)"
        raise DoctallyError(f"reading it made no progress for {limit}") from None


def render_isolated(path: Path, number: int, seconds: float) -> tuple[bytes, float]:
    """A page as a JPEG, and its width over its height."""
    try:
        return _ask(RenderPage(path.absolute(), number), seconds, ignore)
    except queue.Empty:
        raise DoctallyError(f"drawing it takes more than {seconds:g} seconds") from None


def _ask(request: ReadFile | RenderPage, seconds: float, on_event: OnEvent) -> Any:
    """Send the request to a worker, and return its result. Raises `queue.Empty` after `seconds` of silence."""
    worker = _take_idle() or _Worker()
    try:
        result = worker.ask(request, seconds, on_event)
    except BaseException:
        worker.stop()
        raise
    with _lock:
        _idle[worker] = timer = threading.Timer(IDLE_SECONDS, stop_idle, [worker])
        timer.daemon = True
        timer.start()
    return result


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            WORKER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._messages: queue.SimpleQueue[object] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def ask(self, request: ReadFile | RenderPage, seconds: float, on_event: OnEvent) -> object:
        assert self.process.stdin
        pickle.dump(request, self.process.stdin)  # through the pipe, as other users can see a command line
        self.process.stdin.flush()
        while isinstance(message := self._messages.get(timeout=seconds), Event):
            on_event(message)
        if message is None:
            raise DoctallyError("it crashed the parser")
        if isinstance(message, DoctallyError):
            raise message
        return message

    def stop(self) -> None:
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        with suppress(BrokenPipeError):
            self.process.stdin.close()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._messages.put(pickle.load(pipe))
        self._messages.put(None)


_idle: dict[_Worker, threading.Timer] = {}
_lock = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
    os.register_at_fork(after_in_child=_idle.clear)  # they are the parent's


def _take_idle() -> _Worker | None:
    with _lock:
        while _idle:
            worker, timer = _idle.popitem()
            timer.cancel()
            if worker.process.poll() is None:
                return worker
            worker.stop()
    return None


@atexit.register
def stop_idle(*workers: _Worker) -> None:
    """Stop these workers if they are idle, or all idle workers where none is given."""
    with _lock:
        for worker in workers or list(_idle):
            if timer := _idle.pop(worker, None):
                timer.cancel()
                worker.stop()
