"""What changed between two versions, and which documents have an item."""

import pytest
from conftest import SAMPLES, codes, names
from pdfs import flow, heading, item
from versions import minutes, portfolios

from doctally import DoctallyError, Library
from doctally.answer import Difference
from doctally.question import parse_difference
from doctally.text.differences import in_brief, say_the_same
from doctally.workspace import correcting, pointed
from doctally.workspace.chats import Chats
from doctally.workspace.workspace import Workspace

Q1, Q2 = QUARTERS = ["portfolio_Q1.pdf", "portfolio_Q2.pdf"]
MEETINGS = [f"minutes_{month}.pdf" for month in ("January", "February", "March")]
EDITED = ["Harbour Wall", "Tram Link", "Library Roof", "Active Travel Routes"]


@pytest.fixture(scope="module")
def shelf_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("versions")
    with Library(folder / "library") as library:
        for path in (*portfolios(folder), *minutes(folder), *sorted(SAMPLES.glob("Travel_Policy*.pdf"))):
            library.add(path)
    return folder / "library"


@pytest.fixture(scope="module")
def shelf(shelf_home):
    with Library(shelf_home) as library:
        yield library


def sheets(library, folder, **versions):
    for name, rows in versions.items():
        (folder / f"{name}.csv").write_text("\n".join(rows))
        library.add(folder / f"{name}.csv")


def test_each_change_has_its_old_and_new_values_and_both_pages(shelf):
    answer = shelf.ask("What changed in the projects?", QUARTERS)
    assert answer.summary == (
        f"6 projects differ\nOlder: {Q1}. Newer: {Q2}. In all: 1 added, 1 dropped, 4 changed, 1 unchanged."
    )
    assert [row[:2] for row in answer.table.rows[:2]] == [["South Depot", "Added"], ["North Depot", "Dropped"]]
    assert (names(answer)[2:], answer.warnings) == (EDITED, [])  # "$0.7M" is "$700,000", and "Cost" is "Budget"
    wall = answer.items[2]
    assert wall.differences == [Difference("Cost", "$1,200,000", "$1,500,000"), Difference("Status", "Green", "Red")]
    assert [(one.document, one.page) for one in wall.evidence] == [(Q2, 2), (Q1, 1)]
    assert shelf.run(answer.plan).items == answer.items


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("which projects were dropped", ["North Depot"]),
        ("any new projects this quarter?", ["South Depot"]),
        ("Which projects were added from Q2 to Q1?", ["North Depot"]),
        ("Which projects changed?", EDITED),
        ("Which projects stayed the same?", ["Flood Gates"]),
        ("were any projects renamed?", ["Active Travel Routes"]),
        ("whose budget went up", ["Harbour Wall", "Library Roof"]),
        ("whose budget dropped", ["Tram Link"]),
        ("which budgets rose by more than 10%?", ["Harbour Wall"]),
        ("which project had the biggest budget increase?", ["Harbour Wall"]),
        ("which changed status", ["Harbour Wall"]),
        ("which projects went from green to red", ["Harbour Wall"]),
        ("which deadlines slipped", ["Tram Link"]),
        ("which projects in York changed", ["Library Roof"]),
        ("which projects appear only in Q1?", ["North Depot"]),
        (f"projects in {Q2} but not in {Q1}", ["South Depot"]),
        ("Which projects had no changes?", ["Flood Gates"]),
        ("Which projects were not updated?", ["Flood Gates"]),
        ("Which budgets did not go up?", ["Tram Link", "Active Travel Routes", "Flood Gates"]),
        ("Which budgets stayed the same?", ["Active Travel Routes", "Flood Gates"]),
        ("Which projects didn't turn red?", [*EDITED[1:], "Flood Gates"]),
        ("Which projects weren't dropped?", [*EDITED, "Flood Gates"]),
        ("Which projects are not in both?", ["North Depot", "South Depot"]),
        ("Which projects don't appear in every report?", ["North Depot", "South Depot"]),
        ("What changes were made to the projects?", ["South Depot", "North Depot", *EDITED]),
        ("which projects are red in both reports", ["Flood Gates", "Library Roof"]),
    ],
)
def test_wordings(shelf, question, expected):
    answer = shelf.ask(question, QUARTERS)
    assert (names(answer), answer.warnings) == (expected, [])


@pytest.mark.parametrize(
    "question",
    [
        "How many projects are there in all documents?",
        "Which projects are not in Leeds?",
        "List the projects in New York",
    ],
)
def test_other_questions_are_no_comparisons(shelf, question):
    assert "compared" not in shelf.ask(question, QUARTERS).trace


@pytest.mark.parametrize(
    ("question", "is_taken"),
    [
        ("What changes does ‹0› recommend?", False),
        ("What changes were approved by the board?", False),
        ("List the proposed changes", False),
        ("Which projects were added or went up?", False),
        ("What changes were made to the recommended dose?", True),
        ("Which approved projects changed?", True),
    ],
)
def test_a_change_that_is_told_of_is_no_difference(question, is_taken):
    assert bool(parse_difference(question)) == is_taken


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("How much did the total budget change?", "Total cost difference: $10,000"),  # 3,760,000 less 3,750,000
        ("What is the total budget of the new projects?", "Total cost: $150,000"),
        ("By how much did the Tram Link budget go down?", "Cost difference of Tram Link: -$50,000"),
    ],
)
def test_figures_of_a_change(shelf, question, line):
    assert shelf.ask(question, QUARTERS).headline.line == line


def test_a_change_can_be_excluded_and_a_saved_one_keeps_its_differences(library, home, tmp_path):
    header = "Part,Price"
    sheets(
        library, tmp_path, parts_2025=[header, "Bolt,$1", "Nut,$2", "Pin,$3"], parts_2026=[header, "Bolt,$4", "Nut,$5"]
    )
    with Workspace(home) as workspace:
        chats = Chats(workspace)
        chat = chats.ask(None, "What changed?", None)
        for job in chats.running().values():
            job.wait()
        (turn,) = chats.turns(chat)
        correcting.exclude(workspace, turn, turn.answer.items[:2])
    assert turn.answer.items[1].differences == [Difference("Price", "$1", "$4")]
    assert names(library.ask("What changed?")) == ["Nut"]


def test_a_follow_up_keeps_the_last_change_and_may_follow_a_list_of_what_is_in_both(shelf):
    for first, expected in [
        ("Which projects changed status?", ["Harbour Wall"]),
        ("Which projects are in both?", ["Harbour Wall", "Library Roof"]),
        ("Which projects are only in Q2?", []),
    ]:
        assert names(shelf.ask("which of those went up?", QUARTERS, [shelf.ask(first, QUARTERS)])) == expected


def test_unlike_documents_are_not_compared(shelf):
    assert "compared" not in shelf.ask("Which projects were added?", [Q2, "Travel_Policy.pdf"]).trace


def test_a_comparison_is_followed_up_among_other_documents_and_with_a_model(ask, shelf_home, server):
    history = []
    for question, line, expected in [
        ("Which projects changed in the Q2 report?", "4 projects changed", EDITED),
        ("only the ones in Leeds", "2 projects changed", EDITED[:2]),
        ("how many is that?", "2 projects changed", EDITED[:2]),
        ("what is their total cost difference?", "Total cost difference: $250,000", EDITED[:2]),
        ("which of those went up?", "1 project whose Cost went up", EDITED[:1]),
        ("which were removed?", "1 project dropped", ["North Depot"]),
    ]:
        history.append(answer := ask(question, history=history, home=shelf_home))
        assert (answer.headline.line, names(answer), answer.trace["filter"].count(Q1)) == (line, expected, 1)
    assert ask("who attended every meeting?", history=history, home=shelf_home).count == 2
    assert names(ask("did the meal limit change?", history=history, home=shelf_home)) == ["London"]
    assert not server.calls


def test_the_second_sample_differs_in_sentences_rows_and_a_section_but_not_in_its_numbering(shelf):
    answer = shelf.ask("What's new in the travel policy?")
    assert answer.text.splitlines()[2:] == [
        "Added: Toronto",
        "Added: Visas",
        "Dropped: Singapore",
        "Changed: Travel Policy (Effective: 1 February 2026 → 1 September 2026)",
        "Changed: Booking (… the journey is under [four → six] hours.)",
        "Changed: London (Meals per day: €65 → €75)",
    ]
    assert [one.quote[:30] for one in answer.items[4].evidence] == ["Take the train where the journ"] * 2
    assert names(shelf.ask("Is the effective date different in v2?")) == ["Travel Policy"]
    assert "documents_left_out" in codes(shelf.ask("What changed?"))  # there are other versions too


def test_a_value_that_both_versions_give_is_answered_without_a_warning(shelf):
    answer = shelf.ask("What is the hotel limit in Paris?")
    assert (answer.extract, answer.warnings) == ("€190", [])


def test_a_renumbered_clause_is_the_same_clause(library, tmp_path):
    rent, repairs = "The tenant pays {} a year, in advance.", "The landlord keeps the roof and the drains in repair."
    clauses = {
        "lease_draft": [rent.format("$1.2M"), repairs, "Either party may end the lease on six months' notice."],
        "lease_final": [
            "No animals are kept on the premises.",
            rent.format("$1,200,000"),
            repairs,
            "Neither party may end the lease on six months' notice.",
        ],
    }
    for name, texts in reversed(clauses.items()):
        numbered = (item(text, f"1.{number}") for number, text in enumerate(texts, 1))
        library.add(flow(tmp_path / f"{name}.pdf", heading("Lease", 20), heading("Terms"), *numbered))
    answer = library.ask("compare the two versions")
    assert [(one.name[:3], one.fields["Change"]) for one in answer.items] == [("1.1", "Added"), ("1.4", "Changed")]
    assert answer.items[1].differences[0].in_words == "[Either → Neither] party may end the …"


def test_codes_come_before_names_unless_the_list_was_numbered_anew(library, tmp_path):
    header = "Ref,Risk,Score"
    sheets(
        library,
        tmp_path,
        north=[header, "R-1,Supplier fails,4", "R-2,Flood,3", "R-3,Strike,2"],
        south=[f"{header},Owner", "R-1,Loss of the main vendor,5,Ann", "R-2,Flood,3,Bob", "R-4,Strikes,2,Cy"],
        west=[header, "R-1,Flood,3", "R-2,Strike,2"],
    )
    answer = library.ask("What changed between north.csv and south.csv?")
    assert [(row[0][:3], row[1]) for row in answer.table.rows] == [
        ("R-4", "Added"),
        ("R-3", "Dropped"),
        ("R-1", "Changed"),
    ]
    assert codes(answer) == ["order_assumed", "columns_differ"]
    assert names(library.ask("What was dropped from north.csv to west.csv?")) == ["R-1 Supplier fails"]


def test_a_status_called_new_is_no_comparison_and_a_changed_plan_is_remembered(library, tmp_path):
    header, rows = "Ticket,Status", ["Login fails,New", "Slow search,Open", "Broken link,Closed"]
    sheets(library, tmp_path, tickets_v1=[header, *rows], tickets_v2=[header, *rows, "Lost mail,Open"])
    assert "compared" not in library.ask("Which tickets are new?").trace
    question = "Which tickets are only in tickets_v2.csv?"
    plan = library.ask(question).plan
    library.ask(question, plan=plan | {"where": [{"column": "Times found", "op": "=", "value": 2}]}, remember=True)
    assert [library.ask(one).count for one in (question, question.replace("v2", "v1"))] == [3, 0]


@pytest.mark.parametrize(
    ("question", "line", "expected"),
    [
        ("who attended every meeting", "2 people attended all 3 meetings", ["Helen Zhou", "James A. Whitfield"]),
        ("which members came to the most meetings?", "2 members attended the most meetings (3 of 3)", None),
        ("who missed one", "2 people missed exactly 1 of 3 meetings", ["Sofia Marchetti", "Tom Lind"]),
        ("who was absent most often", "1 person missed the most meetings (3 of 3)", ["Peter Abara"]),
        ("how many people attended at least one meeting", "6 people attended at least 1 of 3 meetings", None),
        (
            "which guests attended at least once?",
            "2 guests attended at least 1 of 3 meetings",
            ["Ravi Patel", "Una Price"],
        ),
        ("How many meetings did Tom attend?", "Tom Lind attended 2 of 3 meetings", ["Tom Lind"]),
    ],
)
def test_attendance_in_lines_lists_and_ticked_tables(shelf, question, line, expected):
    answer = shelf.ask(question)
    assert (answer.headline.line, answer.trace["compared"], answer.warnings) == (line, MEETINGS, [])
    assert expected in (None, names(answer))


def test_a_plan_that_cannot_compare_says_why(shelf):
    first, *others = [one.id for one in shelf.sets([Q1]) if one.title != "the document itself"]
    for plan, cause in [
        ({"sets": [first], "compare": "changes"}, "takes two sets"),
        ({"sets": [first, others[0]], "compare": "presence"}, "each of two or more documents"),
        ({"sets": [{"id": first, "take": "parts"}]}, "the document itself"),
    ]:
        with pytest.raises(DoctallyError, match=cause):
            shelf.run(plan)


def test_the_command_line_gives_both_places_and_the_differences(run, shelf_home):
    status, output, _ = run("ask", "Whose lead changed in Q2?", "--home", shelf_home)
    assert (status, f"1. Changed: Tram Link  [{Q2}, p. 2; {Q1}, p. 1]" in output) == (0, True)
    assert "Lead: Cy Doyle → Hal Nash" in output


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("Send an e-mail by 3 May 2026.", "send an email by May 3, 2026", True),
        ("up to €1.5 million", "up to €1,500,000", True),
        ("a fee of €25", "a fee of $25", False),
        ("a margin of 5%", "a margin of -5%", False),
        ("1.5 days", "15 days", False),
        ("grade A", "grade A-", False),
    ],
)
def test_only_the_way_of_writing_is_no_difference(old, new, is_same):
    assert say_the_same(old, new) == is_same


def test_the_words_that_differ_keep_a_few_around_them():
    old = "You must submit your claim for the trip within 30 days of your return to the office in Leeds."
    assert in_brief(old, old.replace("30", "21")) == "… for the trip within [30 → 21] days of your return …"


def test_no_pointing_is_offered_in_place_of_a_comparison_that_found_nothing(shelf):
    answer = shelf.ask("Which projects were added?", QUARTERS)
    nothing = shelf.ask(answer.question, QUARTERS, plan=answer.plan | {"where": [{"column": "@name", "value": "Zoo"}]})
    assert (nothing.count, pointed.can_point(nothing)) == (0, False)
    assert pointed.can_point(shelf.ask("How many projects are there?", [Q1]))
