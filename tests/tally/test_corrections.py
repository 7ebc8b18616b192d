"""What a user excludes, merges, renames or adds holds for later questions."""

import shutil
from pathlib import Path

import pytest
from conftest import codes
from pdfs import flow, heading, item, table
from reportlab.platypus import PageBreak

from doctally import DoctallyError, Library
from doctally.store.chats import Turn
from doctally.workspace import correcting
from doctally.workspace.chats import Chats
from doctally.workspace.workspace import Workspace

FIXTURES = Path(__file__).parents[1] / "fixtures"
ROWS = [["Site", "City", "Budget"], ["Wall", "Leeds", "$100"], ["Mill", "York", "$20"], ["Bridge", "Leeds", "$3"]]
ROWS += [["Bridge", "York", "$4,000"], ["Quay", "Hull", "$50,000"]]
ALL, IN_LEEDS, TOTAL = "List all projects", "Which projects are in Leeds?", "What is the total budget of all projects?"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrections")
    risks = [heading("Risks"), *map(item, ["Flood", "Fire", "Theft"]), "The old tower may be rebuilt."]
    with Library(folder / "library") as library:
        library.add(flow(folder / "works.pdf", heading("Projects"), table(ROWS), PageBreak(), *risks))
    return folder


@pytest.fixture
def workspace(built, home):
    shutil.copytree(built / "library", home)
    with Workspace(home) as workspace:
        yield workspace


def turn_of(workspace, question):
    digests = {document.name: document.digest for document in workspace.documents()}
    turn = Turn(question, None, workspace.ask(question), digests=digests)
    return turn, turn.answer.items


def names(workspace, question):
    return [one.name for one in workspace.ask(question).items]


def test_an_exclusion_holds_for_narrower_questions_and_totals_until_it_is_undone(workspace, run, home):
    turn, items = turn_of(workspace, ALL)
    correcting.exclude(workspace, turn, [items[0]])
    assert names(workspace, IN_LEEDS) == ["Bridge"]
    answer = workspace.ask(TOTAL)
    assert answer.text.startswith("Total budget: $54,023\nOf 4 projects")
    assert "Your correction: Excluded “Wall”" in run("ask", "How many projects are there?", "--home", home)[1]
    correcting.undo(workspace, answer.corrections[0].id)
    assert (len(names(workspace, ALL)), workspace.ask(ALL).corrections) == (5, [])


def test_an_exclusion_under_a_condition_holds_only_there(workspace):
    turn, items = turn_of(workspace, IN_LEEDS)
    correcting.exclude(workspace, turn, [items[0]])
    assert (names(workspace, "How many projects are in Leeds?"), len(names(workspace, ALL))) == (["Bridge"], 5)


def test_of_two_rows_of_one_name_only_the_one_meant_is_excluded(workspace):
    turn, items = turn_of(workspace, ALL)
    correcting.exclude(workspace, turn, [items[3]])
    assert names(workspace, IN_LEEDS) == ["Wall", "Bridge"]
    assert names(workspace, "Which projects are in York?") == ["Mill"]


def test_a_renamed_item_can_be_merged_and_is_marked(workspace):
    turn, items = turn_of(workspace, ALL)
    correcting.rename(workspace, turn, items[0], "  Harbour  Wall ")
    turn, items = turn_of(workspace, ALL)
    correcting.merge(workspace, turn, [items[0], items[4]])
    first = (answer := workspace.ask(ALL)).items[0]
    assert (answer.count, first.name, first.aliases, first.correction) == (
        4,
        "Harbour Wall",
        ["Wall", "Quay"],
        "renamed, merged",
    )
    assert len(first.evidence) == 2
    assert workspace.ask(TOTAL).table.rows[0][:2] == ["Harbour Wall", 100]


def test_an_added_item_has_its_page_and_stays_in_its_own_set(workspace):
    turn, _ = turn_of(workspace, ALL)
    correcting.add(workspace, turn, "Old Tower", "works.pdf", None)
    correcting.add(workspace, turn, "Only in a photograph", "works.pdf", 1)
    added = workspace.ask("How many projects are there?").items[5:]
    assert [(one.correction, one.evidence[0].page, one.evidence[0].quote) for one in added] == [
        ("added", 2, "The old tower may be rebuilt."),
        ("added", 1, ""),
    ]
    assert names(workspace, "List the risks") == ["Flood", "Fire", "Theft"]
    assert "missing_values" in codes(workspace.ask(TOTAL))
    narrower = workspace.ask(IN_LEEDS)
    assert (narrower.count, "“Old Tower”" in narrower.warnings[0].message) == (2, True)


@pytest.mark.parametrize(
    ("name", "page", "cause"),
    [
        ("Moon", None, "is not in the text"),
        ("wall", None, "already among"),
        ("Moon", 3, "no page 3"),
        (" ", 1, "Give a name"),
    ],
)
def test_a_bad_addition_is_refused(workspace, name, page, cause):
    with pytest.raises(DoctallyError, match=cause):
        correcting.add(workspace, turn_of(workspace, ALL)[0], name, "works.pdf", page)


def test_corrections_survive_reindexing_and_leave_with_their_document(workspace, built):
    turn, items = turn_of(workspace, ALL)
    correcting.exclude(workspace, turn, items[:2])
    workspace.reindex("works.pdf")
    assert names(workspace, ALL) == ["Bridge", "Bridge", "Quay"]
    workspace.remove("works.pdf")
    with pytest.raises(DoctallyError, match="has been removed"):
        correcting.exclude(workspace, turn, items[2:])
    workspace.add(built / "works.pdf")
    assert len(names(workspace, ALL)) == 5


def test_a_name_in_another_items_row_takes_none_of_its_values(workspace):
    correcting.add(workspace, turn_of(workspace, ALL)[0], "Leeds", "works.pdf", None)
    answer = workspace.ask(TOTAL)
    assert (answer.text.startswith("Total budget: $54,123"), "missing_values" in codes(answer)) == (True, True)


def test_a_merged_item_meets_a_condition_by_the_values_of_the_first(workspace):
    turn, items = turn_of(workspace, ALL)
    correcting.merge(workspace, turn, items[:2])
    answer = workspace.ask("Which projects are in York?")
    assert ([one.name for one in answer.items], len(answer.corrections)) == (["Bridge"], 1)


def test_a_new_name_never_reaches_the_item_that_had_it(workspace):
    turn, items = turn_of(workspace, ALL)
    correcting.rename(workspace, turn, items[1], "Quay")
    assert correcting.is_outdated(workspace, turn)
    turn, items = turn_of(workspace, ALL)
    assert not correcting.is_outdated(workspace, turn)
    correcting.exclude(workspace, turn, [items[1]])
    assert (names(workspace, "Which projects are in Hull?"), len(names(workspace, ALL))) == (["Quay"], 4)


def test_an_item_of_several_rows_and_documents_is_excluded_in_each(library, home, tmp_path):
    for name, rows in {"a.pdf": ROWS[1:], "b.pdf": [ROWS[3], ["Park", "Hull", "$7"], ["Pool", "York", "$9"]]}.items():
        library.add(flow(tmp_path / name, heading("Projects"), table([["Project", "City", "Budget"], *rows])))
    with Workspace(home) as workspace:
        turn, items = turn_of(workspace, ALL)
        correcting.exclude(workspace, turn, [one for one in items if one.name == "Bridge"])
    assert library.ask(TOTAL, ["a.pdf"]).text.startswith("Total budget: $50,120")
    assert [one.name for one in library.ask(ALL, ["b.pdf"]).items] == ["Park", "Pool"]


@pytest.fixture
def staged(home, tmp_path):
    story = [
        heading("Finished projects"),
        item("Wall"),
        item("Mill"),
        heading("Planned projects"),
        item("Quay"),
        item("Dock"),
    ]
    with Workspace(home) as workspace:
        workspace.add(flow(tmp_path / "staged.pdf", *story, "The old tower may be rebuilt."))
        yield workspace


def test_an_exclusion_from_one_section_leaves_the_count_of_all_alone(staged):
    turn, items = turn_of(staged, "List the finished projects")
    correcting.exclude(staged, turn, items[:1])
    assert names(staged, "List the finished projects") == ["Mill"]
    assert names(staged, ALL) == ["Wall", "Mill", "Quay", "Dock"]


def test_an_added_item_appears_only_with_its_list(staged):
    correcting.add(staged, turn_of(staged, "List the planned projects")[0], "old tower", "staged.pdf", None)
    assert names(staged, "List the finished projects") == ["Wall", "Mill"]
    assert names(staged, ALL)[-1] == "old tower"


def test_a_chosen_reading_holds_until_it_is_undone(staged, home, tmp_path):
    first = staged.ask(ALL)
    other = first.alternatives[0]
    with Library(home) as program:
        program.ask(ALL, reading=other.id)
        assert program.ask(ALL).text == first.text
    staged.ask(ALL, reading=other.id)
    again = staged.ask("How many projects are there?")
    assert (again.counted, again.count) == (other.counted, other.count) and again.counted != first.counted
    with (tmp_path / "staged.pdf").open("ab") as file:
        file.write(b"\n% a new version")
    staged.add(tmp_path / "staged.pdf", replace=True)
    assert staged.ask(ALL).counted == other.counted
    correcting.undo(staged, again.corrections[0].id)
    assert staged.ask(ALL).text == first.text


@pytest.mark.parametrize("archive", sorted(FIXTURES.glob("used-format-*.zip")), ids=lambda path: path.stem)
def test_a_library_of_an_earlier_release_keeps_its_chats_and_corrections(home, archive):
    shutil.unpack_archive(archive, home)
    with Workspace(home) as workspace:
        assert names(workspace, ALL) == ["Wall", "Old Mill", "Bridge", "Quay", "old tower"]
        assert workspace.ask(TOTAL).text.startswith("Total budget: $54,120\n")
        assert names(workspace, IN_LEEDS) == []
        (chat,) = Chats(workspace).all()
        turns = Chats(workspace).turns(chat.id)
        assert [turn.answer.summary.partition("\n")[0] for turn in turns[:2]] == [
            "5 projects in works.pdf",
            "Total budget: $54,120",
        ]
        assert not any(correcting.is_outdated(workspace, turn) for turn in turns[:3])


def test_a_library_of_format_4_keeps_its_collections_tables_marks_and_plans(home):
    shutil.unpack_archive(FIXTURES / "used-format-4.zip", home)
    with Library(home) as library:
        assert list(library.collections.get("Plans").documents) == ["works.pdf"]
        assert library.tables.get("Owners").rows["works.pdf"]["Owner"].text == "Harbour Trust"
        assert names(library, "How many hazards are there?") == ["Flood", "Fire"]
        assert names(library, "Which sites are by the sea?") == ["Quay"]
