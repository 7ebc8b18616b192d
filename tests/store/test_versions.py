"""A new version takes the place of its own document, and the user's work on it stays."""

import pytest
from pdfs import flow, heading, table
from reportlab.platypus import PageBreak
from stores import QUESTION, names, note

from doctally import DoctallyError, Library
from doctally.store.chats import Turn
from doctally.workspace import correcting
from doctally.workspace.workspace import Workspace

HEADER = ["Site", "City", "Budget"]
WALL, MILL, QUAY = ["Wall", "Leeds", "$100"], ["Mill", "York", "$20"], ["Quay", "Hull", "$50,000"]
LEEDS_BRIDGE, YORK_BRIDGE = ["Bridge", "Leeds", "$3"], ["Bridge", "York", "$4,000"]


def keepers(home):
    with Library(home) as library:
        return {name: library.ask("List all people", [name]).items[0].name for name in names(library)}


def test_files_of_one_name_in_one_run_never_replace_each_other(run, home, tmp_path):
    def write(year, keeper):
        note(tmp_path / "reports" / year / "report.pdf", keeper)

    write("2024", "Ann Lee")
    write("2025", "John Baker")
    run("add", tmp_path / "reports", "--replace", "--home", home)
    assert keepers(home) == {"report.pdf": "Ann Lee", "report (2).pdf": "John Baker"}
    write("2023", "Peter Abara")
    write("2025", "Mary Smith")
    out = run("add", tmp_path / "reports", "--replace", "--home", home)[1]
    assert keepers(home) == {"report.pdf": "Ann Lee", "report (2).pdf": "Mary Smith", "report (3).pdf": "Peter Abara"}
    assert out.splitlines()[:-1] == [
        "Added report.pdf as report (3).pdf (1 page)",
        "report.pdf is already in the library",
        "Replaced report (2).pdf (1 page)",
    ]


def listing(workspace):
    digests = {document.name: document.digest for document in workspace.documents()}
    return Turn("List all projects", None, workspace.ask("List all projects"), digests=digests)


def test_corrections_follow_the_items_that_are_still_there(run, home, tmp_path):
    path, tower = tmp_path / "works.pdf", "The old tower may be rebuilt."
    with Workspace(home) as workspace:
        workspace.add(
            flow(path, heading("Projects"), table([HEADER, WALL, MILL, LEEDS_BRIDGE, YORK_BRIDGE, QUAY]), tower)
        )
        turn = listing(workspace)
        wall, mill, leeds_bridge, _, _ = turn.answer.items
        correcting.exclude(workspace, turn, [wall, leeds_bridge])
        correcting.rename(workspace, turn, mill, "Old Mill")
        correcting.add(workspace, turn, "old tower", "works.pdf", None)

        rows = [HEADER, ["Wall", "Leeds", "$150"], MILL, YORK_BRIDGE, LEEDS_BRIDGE, QUAY]
        flow(path, "Second edition.", PageBreak(), heading("Projects"), table(rows), tower)
        assert "kept 4 corrections" in run("add", path, "--replace", "--home", home)[1]
        items = listing(workspace).answer.items
        assert [item.name for item in items] == ["Old Mill", "Bridge", "Quay", "old tower"]
        assert (items[1].fields["City"], items[3].evidence[0].page) == ("York", 2)

        flow(path, heading("Projects"), table([HEADER, WALL, MILL, YORK_BRIDGE, QUAY]))
        assert "kept 2 corrections; dropped 2" in run("add", path, "--replace", "--home", home)[1]
        assert [item.name for item in listing(workspace).answer.items] == ["Old Mill", "Bridge", "Quay"]


def test_a_correction_in_two_documents_outlives_one_of_them(home, tmp_path):
    with Workspace(home) as workspace:
        for name, city in (("a.pdf", "Plymouth"), ("b.pdf", "Bristol")):
            workspace.add(flow(tmp_path / name, f"John Baker and Mary Smith met in {city}."))
        digests = {document.name: document.digest for document in workspace.documents()}
        turn = Turn("List all people", None, workspace.ask("List all people"), digests=digests)
        correcting.exclude(workspace, turn, turn.answer.items[:1])
        workspace.remove("a.pdf")
        assert [item.name for item in workspace.ask("List all people").items] == ["Mary Smith"]
    assert b"Plymouth" not in (home / "library.sqlite3").read_bytes()


def test_a_document_can_be_renamed(run, library, home, tmp_path):
    library.add(note(tmp_path / "a.pdf"))
    library.add(note(tmp_path / "b.pdf", "John Baker"))
    assert library.ask(QUESTION, ["a.pdf"]).citations[0].document == "a.pdf"
    assert run("rename", "A.pdf", "Q1 / keepers", "--home", home)[1] == "Renamed A.pdf to Q1 _ keepers.pdf\n"
    assert library.ask(QUESTION, ["Q1 _ keepers.pdf"]).citations[0].document == "Q1 _ keepers.pdf"
    for name, cause in (("q1 _ KEEPERS", "already"), (" ", "Give a name")):
        with pytest.raises(DoctallyError, match=cause):
            library.rename("b.pdf", name)
