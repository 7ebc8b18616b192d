"""A follow-up to a tally changes its plan."""

import pytest
from conftest import codes
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import flow, heading, item, table

from doctally.question import parse_change
from doctally.workspace import correcting
from doctally.workspace.chats import Chats
from doctally.workspace.workspace import Workspace

PROJECTS = """Project|Region|City|Status|Lead|Approved|Budget|Start|End
Atlas|North|Leeds|Red|Ana Ruiz|Yes|£400,000|5 Jan 2025|30 Jun 2026
Birch|North|York|Amber|Tom Hale|No|£150,000|3 Mar 2025|31 Mar 2027
Cedar|South|Bath|Green|Ana Ruiz|Yes|£900,000|1 Feb 2024|30 Nov 2025
Delta|South|Bath|Amber|Mei Chen|Yes|£250,000|7 Apr 2025|31 Dec 2026
Ember|North|Leeds|Red|Tom Hale|No|£50,000|2 Sep 2024|31 Jan 2027
Flint|West|New York|Red|Mei Chen|Yes|£700,000|6 May 2025|30 Sep 2026
Grove|North|York|Green|Ana Ruiz|No|£300,000|4 Aug 2025|28 Feb 2028"""
MORE_PROJECTS = """Project|Town|Rating|Cost
Heron|Leeds|Red|£10,000
Ibis|Hull|Green|£20,000
Jay|Hull|Red|£30,000"""
MAIN, OTHER = ["portfolio.pdf"], ["extension.pdf"]


def rows(text):
    return [line.split("|") for line in text.splitlines()]


@pytest.fixture(scope="module")
def portfolio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("portfolio")
    projects = table(rows(PROJECTS), [52, 52, 62, 52, 62, 62, 62, 72, 78])
    ideas = heading("Project ideas", 12), item("Kite in Leeds"), item("Lark in Hull"), item("Moth in Leeds")
    story = heading("Project portfolio"), projects, *ideas, "The office is managed by Rita Okafor."
    with Workspace(folder / "library") as workspace:
        workspace.add(flow(folder / MAIN[0], *story, leftMargin=10, rightMargin=10))
        workspace.add(flow(folder / OTHER[0], heading("Further projects"), table(rows(MORE_PROJECTS))))
        yield workspace


def chat(library, questions, documents=MAIN):
    history = []
    for question in questions.split(" > "):
        history.append(library.ask(question, documents, history))
    return history[-1]


def initials(answer):
    return "".join(one.name[0] for one in answer.items)


@pytest.mark.parametrize(
    ("questions", "expected"),
    [
        ("How many projects were approved? > how many were not approved?", "BEG"),
        ("How many projects are there? > which are red?", "AEF"),
        ("Which projects are red? > which are amber?", "BD"),
        ("Which projects are red? > no, I meant amber", "BD"),
        ("Which projects are red? > and the others?", "BCDG"),
        ("Which projects are red? > which of those end in 2026?", "AF"),
        ("Which projects are red? > which of those end in 2026? > and in 2027?", "E"),
        ("Which projects are red? > how many of those are led by Tom Hale?", "E"),
        ("Which projects are red? > add them up > and of all projects?", "ABCDEFG"),
        ("List the projects > total by region > which is the largest? > what about status?", "CG"),
        ("Which projects are red? > excluding Leeds", "F"),
        ("List the projects in Leeds > what about York?", "BG"),
        ("List the projects > which are red or amber? > only those in Leeds and Bath", "ADE"),
        ("List the projects > how many of those are red? > how many of those are green?", "CG"),
        ("Which projects have a budget over £200,000? > what about £500,000?", "CF"),
        ("List the projects > sort by date", "CEABDFG"),
        ("List the projects > sort by date > only the top 3", "CEA"),
        ("List the projects > sort by budget > only the top 3", "CFA"),
        ("List the projects > only the top 3 > which of those are red?", "AF"),
        ("Which projects are red? > which is the largest?", "F"),
        ("Which projects are red? > which is the largest? > and the smallest?", "E"),
        ("Which projects are red? > which is the largest? > what about green?", "C"),
        ("Which projects are red? > which ends last?", "E"),
        ("Which projects are red? > their total budget > list them", "AEF"),
        ("List the projects > break that down by region > which is the largest? > list them", "ABEG"),
    ],
)
def test_the_items(portfolio, questions, expected):
    answer = chat(portfolio, questions)
    assert initials(answer) == expected and set(codes(answer)) <= {"uncertain_choice"}
    assert portfolio.run(answer.plan).text == answer.text


@pytest.mark.parametrize(
    ("questions", "question", "line"),
    [
        (
            "How many red projects are there? > no, I meant amber",
            "How many projects are there whose status is Amber?",
            "2 projects in portfolio.pdf",
        ),
        (
            "Which projects are amber? > their total budget",
            "What is the total budget of the projects whose status is Amber?",
            "Total budget: £400,000",
        ),
        (
            "Which projects are amber? > add them up > and the average?",
            "What is the average budget of the projects whose status is Amber?",
            "Average budget: £200,000",
        ),
        (
            "Which projects are red? > add them up > break that down by region",
            "What is the total budget of the projects whose status is Red, by region?",
            "Total budget by region: West: £700,000; North: £450,000",
        ),
        (
            "List the projects > top 2 > their total budget",
            "What is the total budget of the projects that are among the 2 with the largest budget?",
            "Total budget: £1,600,000",
        ),
    ],
)
def test_the_figure_and_its_question(portfolio, questions, question, line):
    answer = chat(portfolio, questions)
    assert (answer.question, answer.text.splitlines()[0]) == (question, line)


@pytest.mark.parametrize(
    "question",
    [
        "How many projects are in Bath?",
        "What is the total budget of all projects?",
        "Which are the regions?",
        "Total budget of the projects in Bath",
        "Which is Tom Hale's project?",
        "Who manages the office?",
        "Which project has the largest budget?",
        "How many ideas are there?",
    ],
)
def test_a_new_question_is_answered_as_if_it_came_first(portfolio, question):
    answer = chat(portfolio, f"Which projects are red? > {question}")
    assert (answer.question, answer.text) == (question, portfolio.ask(question, MAIN).text)


@pytest.mark.parametrize(
    ("then", "code"),
    [
        ("which of those are urgent?", "condition_not_applied"),
        ("which of those were audited in 2026?", "condition_not_applied"),
        ("break that down by colour", "condition_not_applied"),
        ("sort by weight > list them", "condition_not_applied"),
        ("which of those were audited in 2026? > what are their goals?", "condition_not_applied"),
        ("what about Tokyo?", "no_match"),
    ],
)
def test_a_word_that_fits_nothing_is_named(portfolio, then, code):
    assert code in codes(chat(portfolio, f"List the projects in Leeds > {then}"))


def test_each_document_binds_in_its_own_terms_and_the_scope_holds(portfolio):
    both = chat(portfolio, "How many projects are there? > which are red?", None)
    assert initials(both) == "AEFHJ"
    assert portfolio.ask("their total budget", None, [both]).headline.figure == "£1,190,000"
    assert portfolio.ask("their total budget", OTHER, [both]).headline.figure == "£40,000"
    of_one = portfolio.ask("List the projects", MAIN)
    assert initials(portfolio.ask("which are green?", OTHER, [of_one])) == "I"
    assert initials(portfolio.ask("which are green?", None, [of_one])) == "CGI"
    named = chat(portfolio, "List the projects in extension.pdf > which are red? > only those in Hull", None)
    assert (initials(named), named.trace["filter"]) == ("J", OTHER)


def test_a_chosen_reading_holds(portfolio):
    first = portfolio.ask("List the projects", MAIN)
    (ideas,) = [one for one in first.alternatives if one.count == 3 and "Kite" in one.examples[0]]
    chosen = portfolio.ask("List the projects", MAIN, reading=ideas.id, remember=False)
    assert initials(portfolio.ask("which are in Leeds?", MAIN, [chosen])) == "KM"


def test_asking_again_runs_the_same_plan_with_the_corrections(portfolio):
    chats, chat_id = Chats(portfolio), None

    def settled():
        for job in chats.running().values():
            job.wait()
        return chats.turns(chat_id)[-1]

    for question in ("List the projects", "only the top 3", "which of those are red?"):
        chat_id = chats.ask(chat_id, question, MAIN)
        turn = settled()
    correcting.exclude(portfolio, turn, turn.answer.items[:1])
    chats.ask_again(chat_id, turn)
    again = settled().answer
    correcting.undo(portfolio, again.corrections[0].id)
    assert (again.plan, again.question, initials(again)) == (turn.answer.plan, turn.answer.question, "F")


WORDS = "which how many of those are not red York only the top 3 sort by date their total budget and what about over £5"


@settings(max_examples=30)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=5).map(" ".join), min_size=1, max_size=3))
def test_any_change_gives_a_plan_that_runs(portfolio, follow_ups):
    answer = portfolio.ask("Which projects are red?", MAIN)
    for text in filter(parse_change, follow_ups):
        answer = portfolio.ask(text, MAIN, [answer])
        assert not answer.plan or portfolio.run(answer.plan).count == answer.count
