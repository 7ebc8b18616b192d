"""No copy of a document is open to others, or outlives its purpose."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from conftest import SAMPLES
from stores import QUESTION, note

from doctally import DoctallyError, Library
from doctally.workspace.pages import page_image
from doctally.workspace.workspace import Workspace

posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX modes and signals")


def is_private(path):
    return not path.stat().st_mode & 0o077


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@posix
def test_a_library_is_closed_to_other_users(library, home):
    assert is_private(home) and is_private(home / "library.sqlite3")
    home.chmod(0o755)
    Library(home).close()
    assert is_private(home)


@posix
def test_a_folder_that_holds_other_things_keeps_its_mode(tmp_path):
    path = note(tmp_path / "mine.pdf")
    tmp_path.chmod(0o755)
    with Library(tmp_path) as library:
        library.add(path)
    assert [entry.name for entry in tmp_path.iterdir() if entry.is_dir() and not is_private(entry)] == []
    assert not is_private(tmp_path) and is_private(tmp_path / "library.sqlite3")


@posix
def test_a_killed_add_leaves_no_copy_behind(home, tmp_path, monkeypatch):
    path = note(tmp_path / "a.pdf", pageCompression=0)
    (temp := tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temp))
    program = "import os, sys, doctally; doctally.Library(sys.argv[1]).add(sys.argv[2], on_event=lambda _: os._exit(9))"
    assert subprocess.run([sys.executable, "-c", program, home, path]).returncode == 9
    assert b"Quillfeather" in everything_in(home) and not everything_in(temp)
    Library(home).close()
    assert b"Quillfeather" not in everything_in(home)


def test_opening_a_library_does_not_disturb_an_add_that_is_under_way(library, home, tmp_path):
    assert library.add(note(tmp_path / "a.pdf"), on_event=lambda _: Library(home)).pages == 1


def test_a_locked_pdf_is_handed_out_locked(home, tmp_path):
    path = note(tmp_path / "locked.pdf", encrypt="open-sesame")
    with Workspace(home) as workspace:
        document = workspace.add(path, "open-sesame")
        assert workspace.original(document) == path.read_bytes()
        assert page_image(workspace.readable_copy(document), 1)
        workspace.remove(document.name)
    assert not [*home.glob("originals/*"), *home.glob("names/*")]


def test_the_unlocked_copy_in_an_older_library_is_never_handed_out(run, home):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures" / "used-format-2.zip", home)
    with Workspace(home) as workspace:
        locked, plain = workspace.documents()
        assert (workspace.has_original(locked), workspace.has_original(plain)) == (False, True)
        with pytest.raises(DoctallyError):
            workspace.original(locked)
        workspace.reindex(locked.name)
        assert "Quillfeather" in workspace.ask(QUESTION).text
    assert run("doctor", "--home", home)[0] == 0


@pytest.mark.parametrize("way", ["remove", "replace"])
def test_no_vector_of_a_removed_document_is_left(library, home, tmp_path, way):
    library.add(SAMPLES / "Travel_Policy.pdf")
    document = library.add(note(tmp_path / "a.pdf"))
    with closing(sqlite3.connect(home / "library.sqlite3")) as db:
        (vector,) = db.execute("SELECT vector FROM chunks WHERE document = ?", (document.id,)).fetchone()
    assert vector[:64] in everything_in(home / "chroma")
    if way == "remove":
        library.remove("a.pdf")
    else:
        library.add(note(tmp_path / "a.pdf", "John Baker"), replace=True)
    assert vector[:64] not in everything_in(home)
    assert library.ask("How much can be spent on a hotel?").citations[0].document == "Travel_Policy.pdf"
    assert vector[:64] not in everything_in(home)
    (unsaved_index,) = home.glob("chroma/*/data_level0.bin")  # which Chroma starts with stale memory
    assert not any(unsaved_index.read_bytes())
