"""A plan that the user changes on the page answers its question from then on."""

import pytest

from doctally import Library
from doctally.tally import plan_from
from doctally.workspace.chats import Chats
from doctally.workspace.workspace import Workspace

ORDERS = "How many orders are there?"
ROWS = [
    "Bolts,Leeds,Open,$900,3 Mar 2025",
    "Nuts,York,Paid,$1200,14 Jan 2025",
    "Washers,Leeds,Paid,$80,2 Feb 2025",
    "Hinges,Leeds,Open,$10000,20 Dec 2024",
    "Rivets,Hull,Paid,$45,9 Apr 2025",
]
IN_LEEDS = {"column": "City", "value": "Leeds"}


@pytest.fixture
def add(home, tmp_path):
    def add(rows=ROWS, name="orders.csv"):
        (tmp_path / name).write_text("\n".join(["Order,City,Status,Value,Due", *rows]))
        with Library(home) as library:
            library.add(tmp_path / name, replace=True)

    return add


@pytest.fixture
def workspace(home, add):
    add()
    with Workspace(home) as workspace:
        yield workspace


def last_turn(chats, chat):
    for job in chats.running().values():
        job.wait()
    return chats.turns(chat)[-1]


def test_a_changed_plan_is_saved_continued_remembered_and_taken_back(workspace, home):
    chats = Chats(workspace)
    chat = chats.ask(None, ORDERS, None)
    own = last_turn(chats, chat)
    chats.steer(chat, own, plan_from(own.answer.plan | {"where": [IN_LEEDS]}))
    steered = last_turn(chats, chat)
    assert (own.answer.count, steered.answer.count, steered.id) == (5, 3, own.id)
    with Library(home) as program:
        assert program.ask("List the orders in orders.csv").count == 3
        assert program.ask("How many orders are paid?").count == 3  # another question: Nuts, Washers and Rivets
    chats.ask(chat, "Which of those are paid?", None)
    assert [item.name for item in last_turn(chats, chat).answer.items] == ["Washers"]

    chats.undo(chat, steered, steered.answer.trace["your_plan"])
    last_turn(chats, chat)
    assert chats.turns(chat)[0].answer.count == workspace.ask(ORDERS).count == 5


def test_a_plan_follows_a_new_version_and_goes_with_its_document(workspace, add):
    workspace.ask(ORDERS, plan=workspace.ask(ORDERS).plan | {"where": [IN_LEEDS]})
    add(["Screws,Leeds,Open,$5,1 May 2025", *ROWS])
    assert workspace.ask(ORDERS).count == 4
    workspace.remove("orders.csv")
    add()
    assert workspace.ask(ORDERS).count == 5


def test_a_plan_hides_no_document_that_it_was_not_written_for(workspace, add):
    workspace.ask(ORDERS, plan=workspace.ask(ORDERS).plan | {"where": [IN_LEEDS]})
    add(["Screws,Leeds,Open,$5,1 May 2025", "Pins,York,Open,$6,2 May 2025"], "more-orders.csv")
    assert workspace.ask(ORDERS).count == 7
    assert workspace.ask(ORDERS, ["orders.csv"]).count == 3
