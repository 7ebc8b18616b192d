"""A watched folder's collection follows the folder. Only the last test waits for real time."""

import os
import shutil
import subprocess
import sys
from contextlib import nullcontext

import pytest
from pdfs import flow, para
from pypdf import PdfWriter

from doctally.events import ignore
from doctally.store.chats import Turn
from doctally.workspace import correcting
from doctally.workspace.folders import QUIET, QUIET_IF_GONE, QUIET_IF_SHORTER, Listing, listing_of
from doctally.workspace.watcher import Watcher
from doctally.workspace.workspace import Workspace

ORDERS = "Order,City\nBolts,Leeds\nNuts,York\nWashers,Hull\n"
MORE = ORDERS + "Hinges,Bath\n"
OTHER = "Order,City\nPins,Ely\nClips,Wells\nHooks,Ripon\nNails,Derby\n"


class Inbox:
    """A folder that holds its own library, and a watcher whose clock the test moves."""

    def __init__(self, folder, library):
        self.folder, self.library, self.now = folder, library, 0
        self.restart()

    def restart(self):
        self.news = []
        self.watcher = Watcher(self.library, self.folder, None, self.news.append, lambda _: nullcontext(ignore))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)

    def wait(self, seconds=QUIET_IF_SHORTER, listing=None):
        """Return what was reported meanwhile."""
        for passed in (0, seconds):
            self.now += passed
            self.watcher.step(listing or listing_of(self.folder, self.library.folder), self.now)
        news, self.news[:] = list(map(str, self.news)), []
        return news

    @property
    def collected(self):
        return self.library.collections.get("inbox").documents

    @property
    def stored(self):
        return {one.name: self.library.original(one).decode() for one in self.library.documents()}


@pytest.fixture
def inbox(tmp_path):
    with Workspace(tmp_path / "inbox" / "library") as library:
        yield Inbox(tmp_path / "inbox", library)


def test_only_whole_documents_are_read_and_a_stalled_copy_is_replaced(inbox):
    for name in ("~$a.docx", ".~lock.a.csv", "b.pdf.part", "c.pdf.crdownload", ".hidden/d.csv"):
        inbox.write(name, OTHER)
    inbox.write("b.pdf", "")
    for end in (15, 25, 30):
        inbox.write("sub/a.csv", ORDERS[:end])
        assert inbox.wait(QUIET - 1) == []
    assert inbox.wait(1) == ["Added a.csv (2 rows)"]
    inbox.write("sub/a.csv", ORDERS)
    files = {path: path.stat().st_ctime_ns for path in inbox.folder.rglob("*") if "library" not in path.parts}
    assert inbox.wait(QUIET) == ["Replaced a.csv (3 rows)"]
    assert (inbox.wait(), inbox.collected, inbox.stored) == ([], ["a.csv"], {"a.csv": ORDERS})
    assert files == {path: path.stat().st_ctime_ns for path in inbox.folder.rglob("*") if "library" not in path.parts}


def test_corrections_outlast_a_save_by_rename_and_a_stalled_overwrite(inbox):
    inbox.write("a.csv", ORDERS)
    inbox.wait()
    answer, (document,) = inbox.library.ask("How many orders are there?"), inbox.library.documents()
    correcting.exclude(inbox.library, Turn("", None, answer, digests={"a.csv": document.digest}), answer.items[-1:])
    inbox.write("a.csv", ORDERS[:25])
    assert inbox.wait(QUIET_IF_SHORTER - 1) == []
    (inbox.folder / "a.csv").unlink()
    assert inbox.wait(QUIET_IF_GONE - 1) == []
    inbox.write("a.tmp", MORE)
    (inbox.folder / "a.tmp").rename(inbox.folder / "a.csv")
    assert inbox.wait(QUIET) == ["Replaced a.csv (4 rows), and kept 1 correction"]
    assert [item.name for item in inbox.library.ask("How many orders are there?").items] == ["Bolts", "Nuts", "Hinges"]


@pytest.mark.parametrize("is_watched", [True, False])
def test_moves_copies_changes_and_deletions_are_followed_also_after_a_restart(inbox, is_watched):
    def news():
        if not is_watched:
            inbox.restart()
        return inbox.wait()

    inbox.write("a.csv", ORDERS)
    inbox.wait()
    (first,) = inbox.library.documents()
    (inbox.folder / "a.csv").rename(inbox.folder / "old.csv")
    inbox.write("a.csv", OTHER)
    assert news() == ["a.csv has moved to old.csv", "Added a.csv (4 rows)"]
    assert inbox.library.with_digest(first.digest).id == first.id
    inbox.write("sub/copy.csv", ORDERS)
    assert news() == [f"sub{os.sep}copy.csv is already in the library as old.csv"]
    (inbox.folder / "old.csv").unlink()
    assert (news(), inbox.collected) == ([], ["a.csv", "copy.csv"])
    inbox.write("sub/copy.csv", MORE)
    (inbox.folder / "a.csv").unlink()
    assert news() == [
        "a.csv is gone or has other content: a.csv has left the collection, and stays in the library",
        "Replaced copy.csv (4 rows)",
    ]
    inbox.write("a.csv", ORDERS)  # a later file of that name is no version of the deleted one
    assert (news(), inbox.collected) == (["Added a.csv as a (2).csv (3 rows)"], ["a (2).csv", "copy.csv"])
    assert inbox.stored == {"a.csv": OTHER, "a (2).csv": ORDERS, "copy.csv": MORE}


def test_a_document_from_another_path_is_never_replaced(inbox, tmp_path):
    (tmp_path / "a.csv").write_text(ORDERS)
    inbox.library.add(tmp_path / "a.csv")
    inbox.write("a.csv", ORDERS)
    assert (inbox.wait(), inbox.collected) == (["a.csv is already in the library as a.csv"], ["a.csv"])
    inbox.write("a.csv", MORE)
    inbox.write("sub/a.csv", OTHER)
    inbox.restart()
    inbox.wait()
    assert inbox.stored == {"a.csv": ORDERS, "a (2).csv": MORE, "a (3).csv": OTHER}
    assert inbox.collected == ["a (2).csv", "a (3).csv"]


def test_a_bad_version_is_reported_once_and_keeps_the_old_one(inbox, tmp_path):
    path = flow(inbox.folder / "a.pdf", para("The first version."))
    inbox.wait()
    first = inbox.library.documents()
    locked = PdfWriter(clone_from=path)
    locked.encrypt("secret", algorithm="AES-128")
    locked.write(path)
    (error,) = inbox.wait()
    assert "--password" in error and "keeps its earlier version" in error
    assert (inbox.wait(), inbox.library.documents(), inbox.collected) == ([], first, ["a.pdf"])
    flow(path, para("The second version."))
    assert inbox.wait() == ["Replaced a.pdf (1 page)"]


def test_a_folder_that_is_out_of_reach_loses_nothing_but_an_emptied_one_does(inbox):
    inbox.write("sub/a.csv", ORDERS)
    inbox.write("sub/b.csv", ORDERS)
    assert inbox.wait() == ["Added a.csv (3 rows)", f"sub{os.sep}b.csv is already in the library as a.csv"]
    here = listing_of(inbox.folder, inbox.library.folder)
    missing, unmounted = listing_of(inbox.folder / "none", inbox.library.folder), Listing({}, [], here.device + 1)
    (notice,) = inbox.wait(listing=missing) + inbox.wait(listing=unmounted)
    assert "out of reach" in notice
    assert inbox.wait(listing=Listing({}, [str(inbox.folder / "sub")], here.device)) == inbox.wait() == []
    assert inbox.collected == ["a.csv"]
    shutil.rmtree(inbox.folder / "sub")
    inbox.wait()
    assert (inbox.collected, inbox.stored) == ([], {"a.csv": ORDERS})


def test_what_cannot_be_watched_is_refused(run, home, tmp_path):
    for arguments, cause in [([tmp_path / "none"], "not a folder"), ([home], "library"), ([".", "--replace"], "name")]:
        code, _, error = run("add", *arguments, "--watch", "--home", home)
        assert code == 1 and cause in error


def test_the_command_fills_tables_beside_other_programs_and_stops_cleanly(library, home, tmp_path):
    (folder := tmp_path / "leases").mkdir()
    (folder / "a.md").write_text("# Lease\n\nRent: £900")
    library.collections.create("leases")
    library.tables.create("Rents", ["Rent"], "leases")
    command = [sys.executable, "-m", "doctally", "add", folder, "--watch", "--home", home]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            assert process.stdout.readline().startswith("Watching")
            assert process.stdout.readline().startswith("Added a.md")
            (folder / "b.md").write_text("# Lease\n\nRent: £500")
            assert process.stdout.readline().startswith("Added b.md")  # so the first step is over
            assert library.tables.get("Rents", fill=False).rows["a.md"]["Rent"].text == "£900"
            library.rename("a.md", "first.md")
        finally:
            process.terminate()
        assert (process.stdout.read(), process.wait()) == ("Stopped watching.\n", 0)
