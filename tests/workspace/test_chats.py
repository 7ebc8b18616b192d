"""Saved chats: their pages, dates and search, their deletion, and documents that change under them."""

import shutil
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from doctally import Answer
from doctally.answer import Item
from doctally.store import chats as stored
from doctally.store.chats import Turn
from doctally.workspace import correcting
from doctally.workspace.changes import OUTDATED, changes_since, for_newer_versions, later_warnings
from doctally.workspace.chats import Chats
from doctally.workspace.workspace import Workspace

PROJECTS = "How many projects are in Project_Details.pdf?"


@pytest.fixture
def empty(home):
    with Workspace(home) as workspace:
        yield workspace


@pytest.fixture
def workspace(samples_home, home):
    shutil.copytree(samples_home, home)
    with Workspace(home) as workspace:
        yield workspace


def saved(workspace, *turns):
    chat = None
    with workspace.transaction() as db:
        for turn in turns:
            chat, _ = stored.append(db, chat, turn)
    return chat


def last_turn(chats, chat):
    for job in chats.running().values():
        job.wait()
    return chats.turns(chat)[-1]


@pytest.mark.parametrize("length", [2, 200])
def test_a_page_loads_two_turns_and_a_question_three_however_long_the_chat(workspace, monkeypatch, length):
    chat, chats = saved(workspace, *[Turn(PROJECTS, None, workspace.ask(PROJECTS))] * length), Chats(workspace)
    loaded, load = [], stored.turn
    monkeypatch.setattr(stored, "turn", lambda db, number: loaded.append(number) or load(db, number))
    chats.all(), chats.find(chat), chats.page(chat)
    assert len(loaded) == 2
    chats.ask(chat, "List them", None)
    for job in chats.running().values():
        job.wait()
    assert len(loaded) == 2 + min(length, 3)
    assert chats.turns(chat)[-1].answer.count == 4


def test_paging_back_reaches_every_turn_and_opens_any(empty):
    chat, chats = saved(empty, *(Turn(str(number), None) for number in range(21))), Chats(empty)
    pages = [chats.page(chat)]
    while pages[0].earlier:
        pages.insert(0, chats.page(chat, pages[0].earlier[-1]))
    assert [turn.question for page in pages for turn in page.turns.values()] == [str(n) for n in range(21)]
    for page in pages:
        assert all(isinstance(chats.page(chat, max(page.turns), own).turns[own], Turn) for own in page.turns)


def test_a_preview_is_how_its_turn_begins_wherever_it_is_cut(empty):
    @given(st.text('aé€😀"\\\n\x01', min_size=1, max_size=5), st.integers(1, 2000))
    def check(piece, times):
        turn = Turn(piece * times, None, Answer("answered", piece * 2000), asked=datetime.now(UTC))
        preview = stored.preview(db, stored.append(db, None, turn)[1].id)
        assert preview.asked == turn.asked
        assert preview.question.startswith(piece) and turn.question.startswith(preview.question)
        assert turn.answer.text.startswith(preview.answer)

    with empty.transaction() as db:
        check()


def test_a_chat_is_dated_by_its_last_question_and_one_without_a_date_opens(empty):
    with empty.transaction() as db:
        db.execute("INSERT INTO chats VALUES ('old', 'Old')")
        db.execute("""INSERT INTO turns VALUES (NULL, 'old', '{"question": "Old", "documents": null}')""")
    days = [datetime(2026, 5, day, tzinfo=UTC) for day in (1, 2)]
    saved(empty, *(Turn("New", None, asked=day) for day in days))
    assert [(chat.title, chat.asked) for chat in Chats(empty).all()] == [("New", days[1]), ("Old", None)]
    assert Chats(empty).turns("old")[0].question == "Old"


@pytest.mark.parametrize(
    ("words", "found"),
    [("BUDGET", [None]), ("straße WHO", [2]), ("élodie", [2]), ("bridge", [1]), ("100%", []), ("answered", [])],
)
def test_a_search_reads_titles_questions_and_answers(empty, words, found):
    tally = Turn("How many?", None, Answer("answered", "1 project", items=[Item("Bridge")]))
    chat = saved(empty, tally, Turn("Who leads the STRASSE?", None, Answer("answered", "Élodie")))
    (chats := Chats(empty)).rename(chat, "Budget review")
    assert [match.turn for match in chats.search(words)] == found


def test_a_question_does_not_bring_a_deleted_chat_back(empty):
    chat, chats = saved(empty, Turn("First", None)), Chats(empty)
    chats.delete(chat)
    new = chats.ask(chat, "Second", None)
    assert (new != chat, chats.find(chat), last_turn(chats, new).question) == (True, None, "Second")


@pytest.mark.parametrize(
    ("question", "expected"),
    [(PROJECTS, True), ('How many times is "project" mentioned?', False), ("Who leads the traffic project?", False)],
)
def test_only_counted_items_can_be_corrected(workspace, question, expected):
    turn = Turn(question, None, workspace.ask(question, ["Project_Details.pdf"]))
    assert changes_since(turn, workspace, workspace.documents()).can_correct == expected


def test_a_turn_follows_its_renamed_document(workspace):
    chats = Chats(workspace)
    chat = chats.ask(None, PROJECTS, ["Project_Details.pdf"])
    turn = last_turn(chats, chat)
    workspace.rename("Project_Details.pdf", "Plans.pdf")
    changes = changes_since(turn, workspace, workspace.documents())
    assert (changes.removed, changes.renamed) == ([], {"Project_Details.pdf": "Plans.pdf"})
    assert chats.scope(chat) == ["Plans.pdf"]
    assert workspace.with_digest(turn.digests[turn.answer.citations[0].document]).name == "Plans.pdf"

    correcting.exclude(workspace, turn, turn.answer.items[:2])
    correcting.add(workspace, turn, "Tunnel", "Project_Details.pdf", 1)
    assert later_warnings(workspace, turn) == [OUTDATED]
    chats.ask(chat, "List them", None)
    assert last_turn(chats, chat).answer.text.startswith("3 projects in Plans.pdf")
    chats.ask_again(chat, turn)
    last_turn(chats, chat)
    again = chats.turns(chat)[0]
    assert (again.error, again.answer.count, again.documents) == ("", 3, ["Plans.pdf"])
    assert later_warnings(workspace, again) == []
    workspace.remove("Plans.pdf")
    assert later_warnings(workspace, again) == ["Removed from the library since this answer: Plans.pdf."]


def test_an_answer_from_a_replaced_document_says_so_and_can_be_asked_again(empty, tmp_path):
    def add_orders(count):
        rows = "".join(f"Lamp {number},{'North' if number % 2 else 'South'}\n" for number in range(count))
        (tmp_path / "orders.csv").write_text(f"Order,Region\n{rows}")
        empty.add(tmp_path / "orders.csv", replace=True)

    add_orders(6)
    chats = Chats(empty)
    chat = chats.ask(None, "How many orders are there?", None)
    first = last_turn(chats, chat)
    chats.ask(chat, "only those in the North", None)
    narrowed = last_turn(chats, chat)
    assert narrowed.answer.trace["changed_plan"]
    add_orders(10)
    assert later_warnings(empty, first) == ["orders.csv has a newer version than this answer used."]
    for turn in (replace(first, reading=first.answer.plan["sets"][0]), narrowed):
        chats.ask_again(chat, for_newer_versions(turn))
    last_turn(chats, chat)
    assert [(turn.answer.count, later_warnings(empty, turn)) for turn in chats.turns(chat)] == [(10, []), (5, [])]
