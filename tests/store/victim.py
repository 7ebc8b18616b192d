"""Change a library until killed, or until the disk is full. Each line of input forks one such process.

It writes through the store, with indexes that were made beforehand: reading and embedding change nothing in a library,
and loading their models each time would take minutes.
"""

import os
import pickle
import random
import resource
import signal
import sys
import time
from itertools import count
from pathlib import Path

import langchain_chroma  # noqa: F401  (imported once, before any fork)

from doctally import DoctallyError
from doctally.store.store import Store


def log(word, name="-"):
    """In one write, so that a kill leaves no half line. Unbuffered, `print` writes each word on its own."""
    os.write(sys.stdout.fileno(), f"{word} {name}\n".encode())


def change(home, prepared, rng, steps):
    """The log says what is about to be done, and then that it was."""
    store = Store(home, prepared[0][0].embedder)
    for _ in steps:
        document, index, found, path = rng.choice(prepared)
        present = next((own for own in store.documents() if own.name == document.name), None)
        action = rng.choice(["remove", "renew"]) if present else "add"
        log(action, document.name)
        if action == "add":
            store.add(document, index, found, path, False)
        elif action == "remove":
            store.remove(present)
        else:
            store.renew(present, document, index, found)
        log("done", document.name)


def main(home, prepared):
    for line in sys.stdin:
        seed, delay, room = map(float, line.split())
        if not (child := os.fork()):
            try:
                if room:
                    resource.setrlimit(resource.RLIMIT_FSIZE, (int(room), int(room)))
                change(home, prepared, random.Random(seed), range(8) if room else count())
            except DoctallyError:
                log("refused")
            except BaseException as error:
                log("crashed", repr(error).replace(" ", "_")[:200])
            os._exit(0)
        if not room:
            time.sleep(delay)
            os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        log("end")


if __name__ == "__main__":
    main(Path(sys.argv[1]), pickle.loads(Path(sys.argv[2]).read_bytes()))
