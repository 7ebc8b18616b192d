"""In the page, a large document is stored before its vectors."""

import threading

import pytest
from conftest import SAMPLES, codes
from stores import stored_rows

from doctally import Library
from doctally.ingest import preparing
from doctally.workspace.indexing import Indexer
from doctally.workspace.workspace import Workspace

PROJECTS = SAMPLES / "Project_Details.pdf"
FACT = "Who leads the traffic project?"


@pytest.fixture
def waiting(home, monkeypatch):
    """A workspace with the document, its queue, and what lets the vectors go ahead."""
    monkeypatch.setattr(preparing, "LARGE", 1)
    with Workspace(home) as workspace:
        add_vectors, may_start = workspace.add_vectors, threading.Event()
        workspace.add_vectors = lambda *arguments: may_start.wait() and add_vectors(*arguments)
        indexer = Indexer(workspace)
        indexer.add(PROJECTS.name, PROJECTS.read_bytes()).job.wait()
        yield workspace, indexer, may_start
        may_start.set()
        indexer.entries()[-1].job.wait()


def test_it_is_counted_at_once_and_a_look_up_says_what_is_missing(waiting, samples, home, tmp_path):
    workspace, indexer, may_start = waiting
    for question in ("How many projects are there?", "List all the people", "List all locations"):
        early, late = workspace.ask(question), samples.ask(question, [PROJECTS.name])
        assert early.count
        assert (early.text, early.warnings) == (late.text, late.warnings)
    assert "still_indexing" in codes(workspace.ask(FACT))
    may_start.set()
    assert indexer.entries()[-1].job.wait().state == "done"
    assert "still_indexing" not in codes(workspace.ask(FACT))
    with Library(tmp_path / "at once") as other:
        other.add(PROJECTS)
    assert stored_rows(home) == stored_rows(tmp_path / "at once")


def test_another_process_makes_the_vectors_that_it_needs(waiting, home):
    with Library(home) as library:
        assert "still_indexing" not in codes(library.ask(FACT))
        assert not library.documents()[0].lacks_vectors


def test_a_restarted_server_goes_on_with_them(waiting, home):
    with Workspace(home) as workspace:
        [entry] = Indexer(workspace).entries()
        entry.job.wait()
        assert not workspace.documents()[0].lacks_vectors


def test_a_document_may_be_removed_before_they_come(waiting):
    workspace, indexer, may_start = waiting
    workspace.remove(PROJECTS.name)
    may_start.set()
    assert indexer.entries()[-1].job.wait().state == "done"
    assert workspace.documents() == []
