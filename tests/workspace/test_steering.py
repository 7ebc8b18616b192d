"""A plan that the user changes on the page answers its question from then on."""

import pytest
from conftest import codes

from doctally import DoctallyError, Library
from doctally.answering.steering import remembered
from doctally.tally import plan_from, sheets_for
from doctally.workspace import correcting, editing
from doctally.workspace.chats import Chats
from doctally.workspace.column_offers import Relation, columns_of, condition_on, values_of
from doctally.workspace.set_offers import described, matching, set_offers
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


def test_an_ignored_word_is_warned_of_until_the_user_gives_a_condition(workspace):
    def changed(**keys):
        turn = last_turn(chats, chat)
        chats.steer(chat, turn, plan_from(turn.answer.plan | keys))
        return last_turn(chats, chat).answer

    chats, question = Chats(workspace), "How many urgent orders are there?"
    chat = chats.ask(None, question, None)
    (warning,) = (one for one in last_turn(chats, chat).answer.warnings if one.code == "condition_not_applied")
    assert changed(order_by="Value").warnings == changed(group_by="City", order_by=None).warnings == [warning]
    remembered = workspace.ask(question)
    assert "your_plan" in remembered.trace and remembered.warnings == [warning]
    assert codes(changed(where=[IN_LEEDS])) == codes(workspace.ask(question)) == []


def test_a_plan_follows_a_new_version_and_goes_with_its_document(workspace, add):
    workspace.ask(ORDERS, plan=workspace.ask(ORDERS).plan | {"where": [IN_LEEDS]})
    add(["Screws,Leeds,Open,$5,1 May 2025", *ROWS])
    assert workspace.ask(ORDERS).count == 4
    workspace.remove("orders.csv")
    add()
    assert workspace.ask(ORDERS).count == 5


def test_a_plan_keeps_no_name_that_only_the_replaced_version_had(workspace, add):
    workspace.ask(ORDERS, plan=workspace.ask(ORDERS).plan | {"where": [IN_LEEDS]})
    add(ROWS[1:])
    (kept,) = correcting.made_in(workspace, workspace.documents()[0])
    assert (kept.item[0].names, workspace.ask(ORDERS).count) == (["Nuts", "Washers"], 2)


def test_a_plan_hides_no_document_that_it_was_not_written_for(workspace, add):
    workspace.ask(ORDERS, plan=workspace.ask(ORDERS).plan | {"where": [IN_LEEDS]})
    add(["Screws,Leeds,Open,$5,1 May 2025", "Pins,York,Open,$6,2 May 2025"], "more-orders.csv")
    assert workspace.ask(ORDERS).count == 7
    assert workspace.ask(ORDERS, ["orders.csv"]).count == 3


def test_a_plan_answers_no_question_that_only_has_its_keywords(workspace):
    plan = workspace.ask(ORDERS).plan | {"where": [IN_LEEDS]}
    pairs = {
        ORDERS: ["Who ordered?", "Why was it ordered?", "How many different orders are there?"],
        "How many orders are paid and in Leeds?": ["How many orders are paid or in Leeds?"],
        "How many orders came from Leeds?": ["How many orders came to Leeds?"],
        "How many rules say must?": ["How many rules say may?"],
        "How many dates are in the contract?": ["How many dates are in the invoice?"],
        "When is the order?": ["Where is the order?"],
    }
    for question, others in pairs.items():
        workspace.ask(question, plan=plan)
        with workspace.corpus() as corpus:
            assert [one for one in (question, *others) if remembered(one, corpus)] == [question]
    with workspace.corpus() as corpus:
        alike = ["Please list all the orders", "What is the number of orders?", "How many orders do we have in total?"]
        assert [one for one in alike if not remembered(one, corpus)] == []


def test_a_further_document_does_not_join_without_the_conditions_of_the_plan(workspace, add):
    (own,) = workspace.ask(ORDERS).plan["sets"]
    workspace.ask(ORDERS, plan={"sets": [{"id": own, "where": [IN_LEEDS]}], "noun": "orders", "join": False})
    add(["Screws,Leeds,Open,$5,1 May 2025", "Pins,York,Open,$6,2 May 2025"], "more-orders.csv")
    assert workspace.ask(ORDERS).count == 7  # and not those in Leeds of one with all of the other


def test_a_plan_does_not_pass_to_another_set_of_its_title(workspace, tmp_path):
    def add(*lists):
        (tmp_path / "a.md").write_text("# Canal\n\n" + "\n\n".join(f"## Risks\n\n{one}" for one in lists))
        workspace.add(tmp_path / "a.md", replace=True)

    outside, inside = "- Flood\n- Gale", "- Fire\n- Theft\n- Rot"
    add(outside, inside)
    own = next(one for one in workspace.sets(["a.md"]) if one.examples == ["Flood", "Gale"])
    workspace.ask("How many are outdoors?", ["a.md"], plan={"sets": own.id})
    add(inside, outside + "\n- Frost")
    assert [item.name for item in workspace.ask("How many are outdoors?", ["a.md"]).items][-1] == "Frost"
    add(inside)
    assert "your_plan" not in workspace.ask("How many are outdoors?", ["a.md"]).trace


def opened(workspace, question):
    answer = workspace.ask(question)
    return answer, plan_from(answer.plan)


def test_each_part_is_in_words_and_can_be_dropped(workspace):
    answer, plan = opened(workspace, "What is the total value of the orders in Leeds by status?")
    parts = editing.parts_of(plan, answer.trace["titles"], "orders")
    assert [part.words for part in parts] == [
        "Rows of the table",
        "“Leeds” in City",
        "Grouped by Status",
        "Total value",
    ]
    assert [workspace.run(part.without.to_dict()).headline.line for part in parts[1:]] == [
        "Total value by status: Open: $10,900; Paid: $1,325",
        "Total value: $10,980",
        "By status: Open: 2; Paid: 1",
    ]


def test_a_condition_offers_the_values_that_the_others_leave(workspace):
    _, plan = opened(workspace, "How many orders are paid?")
    with workspace.corpus() as corpus:
        columns = {column.key: column for column in columns_of(plan, sheets_for(plan, corpus))}
        assert values_of(columns["City"], plan, corpus) == {"York": 1, "Leeds": 1, "Hull": 1}
        assert list(values_of(columns["Value"], plan, corpus)) == ["$45", "$80", "$1200"]
        assert list(values_of(columns["Due"], plan, corpus)) == ["14 Jan 2025", "2 Feb 2025", "9 Apr 2025"]
        late = editing.with_test(plan, None, condition_on(columns["Due"], Relation("after"), ["January 2025"]))
        with pytest.raises(DoctallyError, match="needs a date"):
            editing.check(editing.with_test(plan, None, condition_on(columns["Due"], Relation("after"), ["x"])), corpus)
    assert [item.name for item in workspace.run(late.to_dict()).items] == ["Washers", "Rivets"]


def test_the_different_values_of_a_column_are_called_by_it(workspace):
    _, plan = opened(workspace, ORDERS)
    cities = editing.named(plan, "City", True, "orders")
    assert workspace.run(cities.to_dict()).headline.line == "3 cities in orders.csv"
    assert editing.named(cities, None, False, "orders") == plan


def test_sets_are_offered_searched_swapped_and_joined(workspace, add):
    _, plan = opened(workspace, "What is the total value of the orders in Leeds?")
    add([f"Part {n},York,Open,$1,1 May 2025" for n in range(4)] + ["Zinc pins,Leeds,Open,$6,2 May 2025"] * 2, "b.csv")
    with workspace.corpus() as corpus:
        offers = set_offers(ORDERS, [plan.sets[0].id], corpus)
        assert [described(offer, corpus).counted for offer in offers[:2]] == [
            "Rows of the table, in 2 documents",
            "Rows of the table, in orders.csv",
        ]
        other = next(offer for offer in matching(offers, "zinc pin", corpus) if len(offer.sets) == 1)
        assert (other.sets[0].document, matching(offers, "copper", corpus)) == ("b.csv", [])
        instead, both = (editing.with_sets(plan, other.ids, corpus, "orders", as_well) for as_well in (False, True))
    assert [workspace.run(one.to_dict()).headline.figure for one in (instead, both)] == ["$12", "$10,992"]


def test_sets_that_overlap_count_nothing_twice(workspace, tmp_path):
    (tmp_path / "a.md").write_text("# Risks\n\n## Out\n\n- Flood\n- Gale\n\n## In\n\n- Fire\n- Theft\n- Rot\n")
    workspace.add(tmp_path / "a.md")
    ids = {one.count: one.id for one in workspace.sets(["a.md"]) if one.title.startswith("list items")}
    with workspace.corpus() as corpus:
        plan = editing.with_sets(plan_from({"sets": ids[2]}), [ids[5]], corpus, "risks", as_well=True)
    assert workspace.run(plan.to_dict()).count == 5


def test_the_top_are_the_largest_without_asking(workspace):
    answer = workspace.ask("Top 2 cities by value")
    assert answer.text.startswith("Cities with the largest total value: Leeds ($10,980); York ($1,200)\n")
    assert not any("smallest" in other.result for other in answer.alternatives)
