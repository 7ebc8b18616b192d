"""The process that isolated.py starts: for each request in, events and one result out."""

import gc
import os
import pickle
import signal
import sys

from doctally.errors import DoctallyError
from doctally.events import OnEvent
from doctally.reading.files import read_file
from doctally.reading.pdf.allowance import Allowance, shared
from doctally.reading.requests import ReadFile, RenderPage


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches it too, and is for the parent to act on
    gc.set_threshold(100_000)  # a page is many small objects, all of which stay in use
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not reach the pipe

    def send(message: object) -> None:
        pickle.dump(message, pipe)
        pipe.flush()

    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        request = pickle.load(sys.stdin.buffer)
        try:
            send(_answer(request, send))
        except DoctallyError as error:
            send(error)
        except Exception as error:
            cause = " ".join(str(error).split())[:200]
            send(DoctallyError(f"the parser failed on it ({type(error).__name__}: {cause})"))


def _answer(request: ReadFile | RenderPage, on_event: OnEvent) -> object:
    if isinstance(request, RenderPage):
        from doctally.reading.pdf.rendering import render_page

        return render_page(request.path, request.number)
    with shared(Allowance(request.max_pages, request.max_bytes)):
        return read_file(request.path, request.password, request.max_pages, on_event)


if __name__ == "__main__":
    main()
