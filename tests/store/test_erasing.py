"""Deleted text leaves SQLite's files, whatever it was and whatever is in the way."""

import random
import subprocess
import sys
import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from doctally.indexing.index import Index
from doctally.reading.blocks import Block, Reading
from doctally.records import find_records
from doctally.store import chats, erasing
from doctally.store.chats import Turn
from doctally.store.folder import UNERASED
from doctally.store.originals import digest_of
from doctally.store.records import Document
from doctally.store.store import Store
from doctally.store.vectors import Vectors


@pytest.fixture
def store(home, monkeypatch):
    """Without Chroma, which holds no text and would take most of the time."""
    monkeypatch.setattr(Vectors, "sync", lambda *_: None)
    store = Store(home, "none")
    with store.connect() as idle:  # the last connection to close would empty the log
        idle.execute("SELECT * FROM chats").fetchall()
        yield store


def on_disk(home):
    """Read by another process, since closing the database's file would drop this one's locks on it."""
    program = "import sys; sys.stdout.buffer.writelines(open(path, 'rb').read() for path in sys.argv[1:])"
    return subprocess.check_output([sys.executable, "-S", "-c", program, *home.glob("library.sqlite3*")])


def wait_until_erased(home):
    for _ in range(1200):
        if not (home / UNERASED).exists():
            return
        time.sleep(0.1)


def add(store, name, texts):
    (path := store.folder.with_name("content.txt")).write_text(" ".join(texts))
    document = Document(name, None, digest=digest_of(path), original=f"{digest_of(path)}.txt", added="2030-01-01")
    reading = Reading([Block("paragraph", text) for text in texts], None)
    found = find_records(reading.blocks, [], document.digest)
    return store.add(document, Index(reading, [], np.zeros((0, 1)), []), found, path, replace_name=True)


def save_chat(store, question):
    with store.connect() as db, db:
        return chats.append(db, None, Turn(question, None))[0]


def test_no_removed_or_replaced_document_leaves_text(store, home):
    chance, present = random.Random(4), []  # with this seed, `secure_delete` alone leaves a block
    for number in range(60):
        word = f"secret{number:02} "
        texts = [word * chance.randint(1, 30) for _ in range(chance.randint(1, 20))]
        present.append((add(store, f"{number}.txt", texts), word.encode()))
    chance.shuffle(present)
    for number, (document, word) in enumerate(present[:40]):
        if number < 30:
            store.remove(document)
        else:
            add(store, document.name, [f"Version {number}"])
        assert word not in on_disk(home)
    left = on_disk(home)
    assert len(store.documents()) == 30 and all(word in left for _, word in present[40:])


def test_a_deleted_chat_leaves_no_copy_of_a_row_that_has_moved(store, home):
    chance, saved, waiting = random.Random(0), {}, []
    with store.connect() as db:
        for _ in range(400):
            word = f"secret{chance.randrange(60):02} "
            saved[word], turn = chats.append(db, saved.get(word), Turn(word * chance.randint(1, 8), None))
            waiting.append((word, turn))
            if chance.random() < 0.9:
                word, turn = waiting.pop(chance.randrange(len(waiting)))
                chats.update(db, replace(turn, error=word * chance.randint(10, 500)))
        db.commit()
        for deleted, (word, chat) in enumerate(saved.items(), 1):
            store.delete_chat(chat)
            assert (word.encode() in on_disk(home), len(chats.chats(db))) == (False, len(saved) - deleted)


def test_the_text_goes_once_a_running_question_has_ended(store, home):
    document, chat = add(store, "a.txt", ["walrus"]), save_chat(store, "narwhal")
    with store.connect() as question:
        question.execute("BEGIN")
        question.execute("SELECT * FROM blocks").fetchall()
        store.remove(document)
        store.delete_chat(chat)
        assert b"walrus" in on_disk(home)
    wait_until_erased(home)
    assert b"walrus" not in on_disk(home) and b"narwhal" not in on_disk(home)


def test_what_a_killed_process_had_to_erase_is_erased_by_the_next(store, home):
    add(store, "a.txt", ["walrus"])
    program = """import os, sys, doctally, doctally.store.erasing as erasing
erasing._rewrite = lambda db: os._exit(9)
doctally.Library(sys.argv[1]).remove("a.txt")"""
    assert subprocess.run([sys.executable, "-c", program, home]).returncode == 9
    assert b"walrus" in on_disk(home)
    assert Store(home, "none").documents() == []
    assert b"walrus" not in on_disk(home)


def test_removals_in_a_row_share_the_rewrite_of_a_large_library(store, home, monkeypatch):
    documents = [add(store, f"{number}.txt", [f"walrus {number}"]) for number in range(20)]
    rewrite, rewrites = erasing._rewrite, []
    monkeypatch.setattr(erasing, "_rewrite", lambda db: rewrites.append(threading.current_thread()) or rewrite(db))
    monkeypatch.setattr(erasing, "SMALL_BYTES", 0)
    monkeypatch.setattr(erasing, "REST", 10**6)
    for document in documents:
        store.remove(document)
    assert threading.current_thread() not in rewrites
    store.close()
    assert len(rewrites) <= 2 and b"walrus" not in on_disk(home)
