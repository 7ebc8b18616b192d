"""Read each file in a process of its own.

A parser that hangs or crashes then costs one file and not the app, and PDFium, which is not
thread-safe, never meets a second thread.
"""

import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent
from doctally.reading.blocks import Reading
from doctally.settings import Settings

WORKER = (sys.executable, "-P", "-m", "doctally.reading.worker")  # -P: import nothing from the user's folder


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
    messages: queue.SimpleQueue[object] = queue.SimpleQueue()
    pipe = subprocess.PIPE
    with subprocess.Popen(WORKER, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as worker:
        assert worker.stdin and worker.stdout
        listener = threading.Thread(target=_listen, args=(worker.stdout, messages), daemon=True)
        listener.start()
        try:
            # Through the pipe, as other users can see a command line.
            pickle.dump((path, password, settings.max_pages), worker.stdin)
            worker.stdin.close()
            while isinstance(message := messages.get(timeout=settings.page_timeout), Event):
                on_event(message)
        except queue.Empty:
            limit = f"{settings.page_timeout:g} seconds (DOCTALLY_PAGE_TIMEOUT)"
            raise DoctallyError(f"reading it made no progress for {limit}") from None
        finally:
            worker.kill()
            listener.join()
    if isinstance(message, Reading):
        return message
    raise message if isinstance(message, DoctallyError) else DoctallyError("it crashed the parser")


def _listen(pipe: IO[bytes], messages: queue.SimpleQueue[object]) -> None:
    try:
        while True:
            messages.put(pickle.load(pipe))
    except (EOFError, pickle.UnpicklingError):
        messages.put(None)
