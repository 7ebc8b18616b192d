"""The queue of uploads: what it asks, what it keeps on disk, and what it reports."""

import asyncio
import shutil
import stat
import tempfile
import threading
import time
from contextlib import contextmanager

import pytest
from pdfs import flow, heading, item
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser

import doctally.ui.uploads  # noqa: F401
from doctally.events import Event
from doctally.store.chats import Turn
from doctally.workspace import correcting, indexing
from doctally.workspace.indexing import Indexer, Locked, NameTaken
from doctally.workspace.workspace import Workspace

OLD, NEW, NEWER = (f"The budget is ${amount}.".encode() for amount in (100, 200, 300))


@pytest.fixture
def workspace(home):
    with Workspace(home) as workspace:
        yield workspace


@pytest.fixture
def indexer(workspace):
    return Indexer(workspace)


@pytest.fixture
def locked(tmp_path):
    return lambda password: flow(tmp_path / "locked.pdf", f"Opened by {password}", encrypt=password).read_bytes()


def settled(indexer):
    indexer.refresh()
    for entry in indexer.entries():
        entry.job.wait()
    return indexer.entries()


def reports(indexer):
    return [entry.outcome.message if entry.outcome else entry.job.message for entry in settled(indexer)]


def contents(workspace):
    return {document.name: workspace.original(document) for document in workspace.documents()}


def on_disk(home):
    return [path.read_bytes() for path in sorted(home.glob("uploads/*/content*"))]


@contextmanager
def held_up(workspace):
    """No file is read until the block ends."""
    add, is_free = workspace.add_in, threading.Event()
    workspace.add_in = lambda *args, **options: is_free.wait() and add(*args, **options)
    try:
        yield
    finally:
        is_free.set()


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (Indexer.replace, {"plan.txt": NEW}),
        (Indexer.keep_both, {"plan.txt": OLD, "plan (2).txt": NEW}),
        (Indexer.skip, {"plan.txt": OLD}),
    ],
)
def test_a_name_taken_by_a_file_in_the_queue_is_asked_about(indexer, workspace, home, answer, expected):
    with held_up(workspace):
        indexer.add("plan.txt", OLD)
        entry = indexer.add("plan.txt", NEW)
    settled(indexer)
    assert isinstance(entry.question, NameTaken)
    assert (contents(workspace), on_disk(home)) == ({"plan.txt": OLD}, [NEW])
    answer(indexer, entry)
    indexer.keep_both(entry)  # from another page, too late
    settled(indexer)
    assert (contents(workspace), list(home.glob("uploads/*"))) == (expected, [])


def test_replace_deletes_only_the_version_that_was_asked_about(indexer, workspace):
    for name, content in [("Café.txt", OLD), ("CAFE\u0301.txt", NEW), ("café.txt", NEWER)]:
        indexer.add(name, content)
    _, first, second = settled(indexer)
    indexer.replace(first)
    indexer.replace(second)
    assert isinstance(settled(indexer)[-1].question, NameTaken)
    assert list(contents(workspace).values()) == [NEW]


def test_replacing_says_how_many_corrections_were_kept_and_dropped(indexer, workspace, tmp_path):
    def risks(*names):
        return flow(tmp_path / "risks.pdf", heading("Risks"), *map(item, names)).read_bytes()

    indexer.add("risks.pdf", risks("Flood", "Fire", "Theft", "Storm")).job.wait()
    answer = workspace.ask("List all risks")
    turn = Turn(answer.question, None, answer, digests={own.name: own.digest for own in workspace.documents()})
    correcting.exclude(workspace, turn, answer.items[:2])
    indexer.add("risks.pdf", risks("Flood", "Theft", "Storm"))
    indexer.replace(settled(indexer)[-1])
    assert "Kept 1 of 2 corrections, and dropped 1" in reports(indexer)[-1]
    assert indexer.entries()[-1].is_problem


def test_a_lost_copy_is_restored_after_one_prompt_for_its_password(indexer, workspace, home, locked):
    content = locked("one")
    indexer.add("locked.pdf", content)
    indexer.unlock(settled(indexer)[-1], "one")
    settled(indexer)
    for path in [path for path in (home / "originals").rglob("*") if path.is_file()]:
        path.unlink()
    (entry := indexer.add("again.pdf", content)).job.wait()
    assert settled(indexer)[-1] is entry
    indexer.unlock(entry, "one")
    assert reports(indexer)[-1] == "Restored the library's copy of locked.pdf from again.pdf"
    assert contents(workspace) == {"locked.pdf": content}


def test_the_same_content_is_skipped_by_name_even_under_a_name_that_is_taken(indexer):
    for name, content in [("a.txt", OLD), ("b.txt", NEW), ("b.txt", OLD)]:
        indexer.add(name, content)
    assert reports(indexer)[-1] == "Skipped b.txt: it is already in the library as a.txt"


def test_reports_and_questions_do_not_outlive_their_document(indexer, workspace):
    indexer.add("plan.txt", OLD)
    indexer.add("plan.txt", NEW).job.wait()
    workspace.remove("plan.txt")
    assert reports(indexer) == ["Added plan.txt (read as text)"]
    assert contents(workspace) == {"plan.txt": NEW}


def test_good_news_goes_stale_but_an_error_stays_until_the_next_try(indexer, home, monkeypatch):
    indexer.add("plan.txt", b"")
    indexer.add("other.txt", OLD).job.wait()
    monkeypatch.setattr(indexing, "NEWS_FOR", -1)
    assert reports(indexer) == ["Cannot read plan.txt: the file is empty."]
    assert on_disk(home) == []
    entry = indexer.add("plan.txt", NEW)
    entry.job.wait()
    assert indexer.entries() == [entry]


def test_each_locked_file_has_its_own_question_which_clearing_leaves(indexer, workspace, locked):
    for password in ("one", "two", "one"):
        indexer.add("locked.pdf", locked(password)).job.wait()
    indexer.dismiss(*indexer.entries())
    first, second, _ = indexer.entries()
    indexer.unlock(first, "one")
    indexer.unlock(second, "one")
    indexer.entries()[1].job.wait()
    _, second, copy = settled(indexer)
    assert copy.outcome.message.startswith("Skipped")
    indexer.keep_both(second)
    _, second, _ = settled(indexer)
    assert isinstance(second.question, Locked)
    indexer.unlock(second, "two")
    assert reports(indexer)[1] == "Added locked (2).pdf (1 page)"


def test_a_cancelled_file_is_deleted_at_once_and_never_added(indexer, workspace, home):
    with held_up(workspace):
        first, second = indexer.add("a.txt", OLD), indexer.add("b.txt", NEW)
        indexer.add("c.txt", NEWER)
        indexer.cancel(first, second)
        assert on_disk(home) == [NEWER]
    assert reports(indexer) == ["Cancelled", "Cancelled", "Added c.txt (read as text)"]
    assert list(contents(workspace)) == ["c.txt"]


def test_a_restart_resumes_the_queue_with_its_answers_but_without_passwords(indexer, workspace, home, tmp_path, locked):
    for name, content in [("plan.txt", OLD), ("plan.txt", NEW), ("locked.pdf", locked("sesame"))]:
        indexer.add(name, content)
    _, changed, closed = settled(indexer)
    after = tmp_path / "after"
    with held_up(workspace):
        indexer.replace(changed)
        indexer.unlock(closed, "sesame")
        indexer.add("next.txt", NEWER)
        assert stat.S_IMODE((home / "uploads").stat().st_mode) == 0o700
        shutil.copytree(home, after, ignore=shutil.ignore_patterns("*-wal", "*-shm"))
    settled(indexer)
    assert not any(b"sesame" in path.read_bytes() for path in after.glob("uploads/*/*"))
    (after / "uploads/0-half").mkdir()
    (after / "uploads/0-half/content.txt").write_text("Cut off by the cr")
    with Workspace(after) as restarted:
        assert isinstance(settled(Indexer(restarted))[1].question, Locked)
        assert contents(restarted) == {"plan.txt": NEW, "next.txt": NEWER}
    assert len(on_disk(after)) == 1


def test_a_server_that_stops_leaves_its_queue_for_the_next(indexer, workspace, home):
    has_begun = threading.Event()

    def endless(batch, file, replace, on_event):
        has_begun.set()
        while True:
            on_event(Event("Reading"))
            time.sleep(0.01)

    workspace.add_in = endless
    entries = [indexer.add("first.txt", OLD), indexer.add("second.txt", NEW)]
    has_begun.wait()
    indexer.stop()
    assert [entry.job.wait().state for entry in entries] == ["cancelled", "cancelled"]
    assert on_disk(home) == [OLD, NEW]


def test_cancelling_the_last_file_ends_the_work_that_was_begun_for_it(indexer, workspace):
    is_free = threading.Event()
    with held_up(workspace):
        first = indexer.add("first.txt", OLD)
        indexer._queued("other work", lambda _: is_free.wait())
        last = indexer.add("last.txt", NEW)
    first.job.wait()
    assert indexer._batch
    indexer.cancel(last)
    is_free.set()
    indexer._last.wait()
    assert indexer._batch is None


@pytest.mark.parametrize("name", ["../../up.txt", "x" * 300 + ".txt"])
def test_a_name_is_never_a_path(indexer, workspace, name):
    indexer.add(name, OLD).job.wait()
    assert contents(workspace) == {name.replace("/", "_"): OLD}


def test_a_file_that_cannot_be_stored_is_reported(indexer, home):
    (home / "uploads").touch()
    indexer.add("plan.txt", OLD)
    assert reports(indexer) == ["Cannot store plan.txt in the library's folder: File exists."]


def test_a_document_is_read_again(indexer, workspace):
    indexer.add("plan.txt", OLD).job.wait()
    indexer.reindex(*workspace.documents())
    assert reports(indexer)[-1] == "Read plan.txt again"


def test_a_large_file_arrives_without_the_temp_folder(monkeypatch, tmp_path):
    async def body():
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        yield b"x" * 2**21 + b"\r\n--b--\r\n"

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    form = asyncio.run(MultiPartParser(Headers({"content-type": "multipart/form-data; boundary=b"}), body()).parse())
    assert form["file"].size == 2**21
