"""Kills and a full disk: the library opens, and holds each document whole or not at all."""

import pickle
import random
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from conftest import UNLIKE_SAMPLES
from pdfs import read
from stores import document_of

from doctally.events import ignore
from doctally.ingest.preparing import prepare
from doctally.settings import EMBEDDER
from doctally.store import records
from doctally.store.originals import digest_of
from doctally.store.store import Store

forks = pytest.mark.skipif(sys.platform != "linux", reason="It forks")


@pytest.fixture(scope="module")
def prepared(models):
    return [
        (document_of(path.name, digest_of(path)), *prepare(read(path), digest_of(path), models, ignore), path)
        for path in UNLIKE_SAMPLES
    ]


@pytest.fixture
def suffer(home, prepared, tmp_path):
    """Run one victim, check the library against what it reported, and return its last word."""
    (tmp_path / "prepared").write_bytes(pickle.dumps(prepared))
    command, held = [sys.executable, Path(__file__).with_name("victim.py"), home, tmp_path / "prepared"], set()

    def suffer(seed, delay=0, room=0):
        print(seed, delay, room, file=victims.stdin, flush=True)
        possible, action = [set(held)], ""
        while (line := victims.stdout.readline().split())[0] != "end":
            action, name = line
            if action == "done":
                possible = possible[-1:]
            elif action in ("add", "remove"):
                possible.append(possible[-1] ^ {name})
        held.clear()
        held.update(whole_documents(home, prepared))
        assert held in possible
        return action

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as victims:
        yield suffer


def whole_documents(home, prepared):
    sources = {document.name: (index, path) for document, index, _, path in prepared}
    with closing(Store(home, EMBEDDER)) as store, store.connect() as db:
        assert db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        for document in (documents := store.documents()):
            (index, path), chunks = sources[document.name], set(records.chunk_keywords(db, document.id))
            assert (len(records.blocks(db, document.id)), len(chunks)) == (len(index.reading.blocks), len(index.chunks))
            assert store.originals.as_added(document.original).read_bytes() == path.read_bytes()
            with store.vectors() as vectors:
                assert set(vectors.nearest(index.vectors[0], 100, [document.id])) == chunks
        assert store.originals.present() == sorted(document.original for document in documents)
    return {document.name for document in documents}


@forks
def test_kills_lose_nothing(suffer):
    rng = random.Random(8)
    last_words = [suffer(seed, delay=rng.uniform(0.02, 0.5)) for seed in range(20)]
    assert "crashed" not in last_words
    assert {"add", "remove", "renew"} & set(last_words)  # some kills fell inside a change


@forks
def test_a_full_disk_loses_nothing(suffer):
    last_words = [
        suffer(seed, room=kilobytes * 1024) for seed, kilobytes in enumerate([4, 40, 70, 120, 200, 10**6, 60, 150, 4])
    ]
    assert {"refused", "done"} == set(last_words)
