"""What a library keeps, with its vectors in its folder and on a Chroma server alike."""

import pickle
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from conftest import SAMPLES
from pdfs import read
from stores import QUESTION, ChromaServer, document_of, names, note

from doctally import DoctallyError, Library, Settings
from doctally.events import ignore
from doctally.indexing.chunks import Chunk, Sentence
from doctally.indexing.index import Index
from doctally.ingest.preparing import prepare
from doctally.reading.blocks import Block, Reading
from doctally.records import find_records
from doctally.settings import EMBEDDER
from doctally.store import records
from doctally.store.originals import digest_of
from doctally.store.store import Store


@pytest.fixture(scope="module", params=["folder", "server"], autouse=True)
def place(request, tmp_path_factory):
    if request.param == "folder":
        yield
        return
    server = ChromaServer(tmp_path_factory.mktemp("server"))
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCTALLY_CHROMA_URL", server.settings.chroma_url)
        yield
    server.stop()


def test_the_same_content_twice_is_one_document(library, tmp_path):
    first = library.add(note(tmp_path / "a.pdf"))
    assert library.add(shutil.copy(tmp_path / "a.pdf", tmp_path / "b.pdf")) == first
    assert [(d.name, d.pages) for d in library.documents()] == [("a.pdf", 1)]


def test_two_files_with_one_name_are_both_kept(library, tmp_path):
    library.add(note(tmp_path / "plan.pdf"))
    assert library.add(note(tmp_path / "other" / "plan.pdf", "John Baker")).name == "plan (2).pdf"
    assert "John Baker" in library.ask(QUESTION, ["plan (2).pdf"]).text
    assert "John Baker" in library.ask("Who keeps the lighthouse in plan (2).pdf?").text
    assert "Quillfeather" in library.ask("Who keeps the lighthouse in plan.pdf?").text


def test_replace_takes_the_old_document_away(library, home, tmp_path):
    library.add(note(tmp_path / "plan.pdf"))
    library.add(note(tmp_path / "plan.pdf", "John Baker"), replace=True)
    assert names(library) == ["plan.pdf"]
    assert [item.name for item in library.ask("List all people").items] == ["John Baker"]
    assert len(list((home / "originals").iterdir())) == 1


def test_nothing_of_a_removed_document_is_left(library, home, tmp_path):
    library.add(SAMPLES / "Travel_Policy.pdf")
    library.add(note(tmp_path / "secret-keeper.pdf", pageCompression=0))
    assert "Quillfeather" in library.ask(QUESTION).text
    library.remove("secret-keeper.pdf")
    assert library.ask(QUESTION).status == "not_found"
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()
    assert b"quillfeather" not in stored and b"secret-keeper" not in stored
    library.close()
    with Library(home) as reopened:
        assert reopened.ask(QUESTION).status == "not_found"
        assert "Plymouth" not in [item.name for item in reopened.ask("List all locations").items]


def test_an_add_that_fails_half_way_leaves_the_library_as_it_was(library, home, tmp_path, monkeypatch):
    library.add(note(tmp_path / "plan.pdf"))
    insert = records.insert

    def insert_and_fail(*args):
        insert(*args)
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(records, "insert", insert_and_fail)
    with pytest.raises(DoctallyError, match="disk is full"):
        library.add(note(tmp_path / "plan.pdf", "John Baker"), replace=True)
    assert names(library) == ["plan.pdf"]
    assert "Quillfeather" in library.ask(QUESTION).text
    assert len(list((home / "originals").iterdir())) == 1


def test_an_open_library_sees_what_another_process_adds_and_removes(library, home, tmp_path, models):
    def elsewhere(method, *args):
        """It is given a finished index, as loading the models would take most of the time."""
        program = """import pickle, sys
from doctally.store.store import Store
opening, method, args = pickle.load(sys.stdin.buffer)
getattr(Store(*opening), method)(*args)"""
        call = (home, EMBEDDER, Settings().chroma_url), method, args
        subprocess.run([sys.executable, "-c", program], input=pickle.dumps(call), check=True)

    path = note(tmp_path / "a.pdf")
    document = replace(document_of(path.name, digest_of(path)), entities={"locations": 1})
    index, found = prepare(read(path), document.digest, models, ignore)
    library.add(SAMPLES / "Travel_Policy.pdf")
    assert library.ask(QUESTION).status == "not_found"
    elsewhere("add", document, index, found, path, False)
    assert "Quillfeather" in library.ask(QUESTION, ["a.pdf"]).text
    assert "Plymouth" in [item.name for item in library.ask("List all locations").items]
    elsewhere("remove", document)
    assert library.ask(QUESTION).status == "not_found"


def test_a_document_with_an_older_stamp_is_read_again_from_its_original(library, home, tmp_path):
    library.add(note(tmp_path / "a.pdf"))
    (tmp_path / "a.pdf").unlink()
    with closing(sqlite3.connect(home / "library.sqlite3")) as db, db:
        db.execute("UPDATE documents SET ingest_version = 0")
        db.execute("DELETE FROM blocks")
    events = []
    assert "Quillfeather" in library.ask(QUESTION, on_event=events.append).text
    assert "Updating a.pdf: reading" in [event.message for event in events]


def test_another_embedder_never_meets_the_old_vectors(library, home, tmp_path, models):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense

    from doctally.models.download import hub_model

    narrow = SentenceTransformer(str(hub_model(Settings().embedder, print)))
    narrow.append(Dense(384, 64))
    narrow.save(str(tmp_path / "narrow"), create_model_card=False)
    library.add(note(tmp_path / "a.pdf"))
    with Library(home, Settings(embedder=str(tmp_path / "narrow"))) as other:
        other.add(SAMPLES / "Travel_Policy.pdf")
        assert "Quillfeather" in other.ask(QUESTION).text
    with closing(sqlite3.connect(home / "library.sqlite3")) as db:
        assert db.execute("SELECT DISTINCT length(vector) FROM chunks").fetchall() == [(64 * 4,)]
    assert "Quillfeather" in library.ask(QUESTION).text


def test_a_scan_is_complete_past_chromas_limits_and_a_filtered_search_keeps_its_recall(home):
    """Chroma takes 5,461 rows at once, and returns 32,766. A server is paged by the same code, so one limit will do."""
    many = 5_500 if Settings().chroma_url else 33_000
    rng, sizes = np.random.default_rng(0), {"a": many, "b": 300}
    with closing(Store(home, EMBEDDER, Settings().chroma_url)) as store:
        for name, size in sizes.items():
            chunks = [Chunk("", [Sentence(0, 0, 1, "x")], ["contains_people"]) for _ in range(size)]
            vectors = rng.normal(size=(size, 8))
            index = Index(Reading([Block("paragraph", "x")]), chunks, vectors, [[] for _ in chunks])
            found = find_records(index.reading.blocks, [], name * 64)
            store.add(document_of(name, name * 64), index, found, SAMPLES / "Travel_Policy.pdf", False)
        query = rng.normal(size=8)
        exact = many + 1 + np.argsort(-(vectors @ query) / np.linalg.norm(vectors, axis=1))[:50]
        with store.vectors() as stored:
            assert stored.tagged("contains_people", [1, 2]) == list(range(1, many + 301))
            assert len(set(stored.nearest(query, 50, [2])) & set(exact.tolist())) >= 49
