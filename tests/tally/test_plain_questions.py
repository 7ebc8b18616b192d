"""Questions as people type them: filler changes nothing, and a count is never a stray figure."""

import pytest
from conftest import codes
from hypothesis import given, settings
from hypothesis import strategies as st

from doctally import Answer
from doctally.answer import Citation
from doctally.question import parse
from doctally.tally import is_stray_figure

QUESTIONS = [
    ("How many projects are there", "Project_Details.pdf"),
    ("How many projects have a budget above $1M", "Project_Details.pdf"),
    ("Which projects end in 2026", "Project_Details.pdf"),
    ("What is the total budget of all projects", "Project_Details.pdf"),
    ("List every person", "Board_Minutes.pdf"),
    ("All dates", "Board_Minutes.pdf"),
    ("How many times is Helen Zhou mentioned", "Board_Minutes.pdf"),
    ("How many cities are there", "Travel_Policy.pdf"),
]
OPENINGS = ["", "Please ", "Can you tell me ", "Could you please tell me ", "I'd like to know ", "In this PDF, "]
FILLERS = [" anywhere in this PDF", " in this document", " in the file", " in here", " altogether", " in total"]
ENDINGS = ["", "?", ", please?", " please", "? Thanks"]


def outcome(answer):
    return answer.text, answer.plan, answer.confidence, codes(answer)


@settings(max_examples=60)
@given(
    st.sampled_from(QUESTIONS),
    st.sampled_from(OPENINGS),
    st.lists(st.sampled_from(FILLERS), max_size=2, unique=True),
    st.sampled_from(ENDINGS),
)
def test_rewordings_of_one_question_give_one_answer(samples, asked, opening, fillers, ending):
    question, document = asked
    reworded = opening + (question[0].lower() + question[1:] if opening else question) + "".join(fillers) + ending
    plain = samples.ask(question, [document])
    assert plain.count
    assert outcome(samples.ask(reworded, [document])) == outcome(plain), reworded


@pytest.mark.parametrize(
    "question",
    [
        "How many regions saw a fall in total revenue?",
        "How much did the trip cost in total?",
        "Which fields are in the file header?",
        'How many sections have "in this document" in the name?',
        "Can I work from anywhere?",
        "What is in this document?",
    ],
)
def test_the_same_words_stay_where_they_mean_something(question):
    assert parse(question).plain == question


@pytest.mark.parametrize(
    ("question", "is_a_count"),
    [
        ("What's the number of the invoice to Acme Holdings?", False),
        ("What is the phone number of the suppliers?", False),
        ("What is the number of the open invoices?", True),
        ("number of invoices to Acme", True),
    ],
)
def test_the_number_of_one_thing_is_no_count(question, is_a_count):
    tally = parse(question).tally
    assert bool(tally and tally.cue == "count") == is_a_count


def test_projects_that_are_never_called_so_get_the_likeliest_set(library, tmp_path):
    works = ["Harbour Wall", "Old Mill", "East Bridge"]
    sections = [f"## {name}\n\nThe council will rebuild it next spring, with local stone." for name in works]
    (tmp_path / "works.md").write_text("\n\n".join(["# Section 1 Works", *sections]))
    library.add(tmp_path / "works.md")
    answer = library.ask("How many projects are in this document?")
    assert [item.name for item in answer.items] == works
    assert "uncertain_choice" in codes(answer)


@pytest.mark.parametrize(
    ("text", "extract", "is_stray"),
    [
        ("We have 12 depots.", "12", False),
        ("Depots: 12", "12", False),
        ("The depots number twelve.", "twelve", False),
        ("Section 1 describes the depots.", "1", True),
        ("Depot 4 is in Leeds.", "4", True),
        ("The depots open for 9 hours.", "9", True),
        ("The depots opened on 3 May 2020.", "3", True),
        ("We have 12 vans.", "12", True),
    ],
)
def test_a_figure_is_a_count_only_where_the_text_states_it_as_one(library, tmp_path, text, extract, is_stray):
    (tmp_path / "a.md").write_text(text)
    library.add(tmp_path / "a.md")
    found = Answer("answered", text, citations=[Citation("a.md", None, text, position=0)], trace={"extract": extract})
    with library._snapshot() as corpus:
        assert is_stray_figure(parse("How many depots are there?").tally, found, corpus, is_sure=True) == is_stray


def test_a_column_that_the_noun_names_beats_the_recogniser(samples):
    answer = samples.ask("How many cities are there?", ["Travel_Policy.pdf"])
    assert ([item.name for item in answer.items], answer.warnings) == (["London", "Paris", "Berlin", "Singapore"], [])
