"""Whatever happens to the database or to a copy, no document is lost, and the user is told."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from pdfs import PROSE, flow
from reportlab.platypus import PageBreak
from stores import QUESTION, names, note

from doctally import DoctallyError, Library, PasswordError
from doctally.store import chats
from doctally.store.originals import digest_of
from doctally.workspace.workspace import Workspace


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recovery")
    with Workspace(folder / "library") as workspace:
        workspace.add(note(folder / "first.pdf"))
        workspace.add(note(folder / "locked.pdf", "John Baker", encrypt="open-sesame"), "open-sesame")
        workspace.rename("first.pdf", "Léuchtturm")
        with workspace.transaction() as db:
            chats.append(db, None, chats.Turn(QUESTION, None))
    return folder


@pytest.fixture
def home(built, tmp_path):
    return shutil.copytree(built / "library", tmp_path / "library")


def copies(home):
    return {path.name: path.read_bytes() for path in (home / "originals").iterdir()}


def copy_of(home, path):
    return home / "originals" / f"{digest_of(path)}.pdf"


HARMS = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "overwritten": lambda path: path.write_bytes(b"not a database" * 500),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:20_000]),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_lost_database_is_noticed_and_rebuilt_under_the_documents_names(run, home, tmp_path, harm):
    before = copies(home)
    HARMS[harm](home / "library.sqlite3")
    for command in (["add", note(tmp_path / "new.pdf", "Ann Lee")], ["doctor"]):
        code, out, err = run(*command, "--home", home)
        assert code == 1 and "doctally rebuild" in out + err
    assert copies(home) == before
    code, out, _ = run("rebuild", "--home", home)
    assert code == 0 and "Recovered Léuchtturm.pdf (1 page)" in out and "lost" in out
    with Library(home) as library:
        assert names(library) == ["locked.pdf", "Léuchtturm.pdf"]
        assert "John Baker" in library.ask(QUESTION, ["locked.pdf"]).text
    assert (run("doctor", "--home", home)[0], copies(home)) == (0, before)


def test_a_library_that_is_open_notices_too_and_works_again_after_the_rebuild(run, library, home, tmp_path):
    assert "John Baker" in library.ask(QUESTION, ["locked.pdf"]).text
    (home / "library.sqlite3").unlink()
    with pytest.raises(DoctallyError, match="missing or empty"):
        library.add(note(tmp_path / "new.pdf", "Ann Lee"))
    run("rebuild", "--home", home)
    assert "John Baker" in library.ask(QUESTION, ["locked.pdf"]).text
    assert "Quillfeather" in library.ask(QUESTION, ["Léuchtturm.pdf"]).text


def test_chats_are_saved_from_a_database_that_is_damaged_elsewhere(run, home):
    with closing(sqlite3.connect(home / "library.sqlite3")) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'blocks'").fetchone()
    with (home / "library.sqlite3").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert run("doctor", "--home", home)[0] == 1
    assert "with 1 chat and" in run("rebuild", "--home", home)[1]
    with Workspace(home) as workspace, workspace.transaction() as db:
        assert [chat.title for chat in chats.chats(db)] == [QUESTION]
    assert len(list(home.glob("library.sqlite3.damaged-*"))) == 1


def test_an_older_backup_of_the_database_costs_no_newer_document(run, built, home, tmp_path):
    run("add", note(tmp_path / "newer.pdf", "Ann Lee"), "--home", home)
    shutil.copy(built / "library" / "library.sqlite3", home)
    run("add", note(tmp_path / "newest.pdf", "Bob Ray"), "--home", home)
    run("remove", "newest.pdf", "--home", home)
    code, out, _ = run("doctor", "--home", home)
    assert code == 1 and "lacks 1 document: newer.pdf" in out
    assert run("rebuild", "--home", home)[:2] == (0, "Recovered newer.pdf (1 page)\n")
    assert "Nothing was changed" in run("rebuild", "--home", home)[1]


@pytest.mark.parametrize(("harm", "fault"), [("deleted", "missing"), ("overwritten", "damaged")])
@pytest.mark.parametrize("name", ["first.pdf", "locked.pdf"])
def test_adding_a_file_again_restores_its_copy(run, built, home, harm, fault, name):
    before = copies(home)
    HARMS[harm](copy_of(home, built / name))
    code, out, _ = run("doctor", "--home", home)
    assert code == 1 and f"is {fault}" in out
    assert "its lost copy is restored" in run("add", built / name, "--home", home)[1]
    assert (run("doctor", "--home", home)[0], copies(home)) == (0, before)


def test_a_lost_unlocked_copy_is_restored_with_the_password(library, built, home):
    next(home.glob("originals/*.unlocked")).unlink()
    with pytest.raises(PasswordError):
        library.add(built / "locked.pdf")
    library.add(built / "locked.pdf", "open-sesame")
    assert library.reindex("locked.pdf").pages == 1


def test_an_upgrade_keeps_a_document_whose_copy_is_lost(library, built, home):
    copy_of(home, built / "first.pdf").unlink()
    with closing(sqlite3.connect(home / "library.sqlite3")) as db, db:
        db.execute("UPDATE documents SET ingest_version = 1")
    answer = library.ask(QUESTION, ["Léuchtturm.pdf"])
    assert "Quillfeather" in answer.text and answer.citations[0].boxes


@pytest.mark.parametrize("share", [0.99, 0.95, 0.7, 0.3])
def test_a_pdf_that_is_cut_short_is_refused_as_truncated(library, tmp_path, share):
    whole = flow(tmp_path / "whole.pdf", *[PROSE, PageBreak()] * 60).read_bytes()
    update = b"900 0 obj\n<< /Title (A later change) >>\nendobj\n"
    for content in (
        whole[: int(len(whole) * share)],
        whole[: int(len(whole) * share)].ljust(len(whole), b"\0"),
        whole + update,
    ):
        (tmp_path / "cut.pdf").write_bytes(content)
        with pytest.raises(DoctallyError, match="truncated"):
            library.add(tmp_path / "cut.pdf")


def test_what_a_server_put_behind_a_pdf_does_no_harm(library, tmp_path):
    path = note(tmp_path / "padded.pdf", "Ann Lee")
    path.write_bytes(path.read_bytes() + b"<html>" + b"Thank you for your download. " * 200)
    assert library.add(path).pages == 1
