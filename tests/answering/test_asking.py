"""An unsure tally leads with the choice, and a settled one has no warning."""

import pytest
from conftest import codes
from pdfs import flow, heading, item
from reportlab.platypus import PageBreak

from doctally import Library
from doctally.answer import Alternative, Answer, Caveat
from doctally.answering.asking import leading_with_the_choice

RISKS = "How many risks are there?"


@pytest.fixture
def risks(library, tmp_path):
    first, second = [item(f"Flood in zone {n}") for n in range(3)], [item(f"Fire in hall {n}", "–") for n in range(5)]
    story = [heading("Outdoor risks"), *first, PageBreak(), heading("Indoor risks"), *second]
    library.add(flow(tmp_path / "a.pdf", *story))
    return library


def test_an_unsure_tally_leads_with_readings_that_can_be_told_apart(risks):
    answer = risks.ask(RISKS)
    assert answer.text.startswith(f"Which do you mean? (a) {answer.count} risks in a.pdf\n")
    assert answer.choices[0].count == answer.count == len(answer.items)
    assert len({choice.source for choice in answer.choices}) == len(answer.choices) > 1
    assert "3 risks in a.pdf\nList items under “Outdoor risks” (page 1): Flood in zone 0; Flood" in answer.text


@pytest.mark.parametrize("picked", [0, 1])
def test_the_pick_is_remembered_and_ends_the_asking(risks, picked):
    choice = risks.ask(RISKS).choices[picked]
    risks.ask(RISKS, reading=choice.id, remember=True)
    again = risks.ask("Please list all the risks in this PDF")
    assert (again.count, again.choices, codes(again)) == (choice.count, [], [])
    assert again.text.startswith(choice.result)


def test_where_nothing_fits_the_sets_are_offered(risks):
    answer = risks.ask("How many patents are there?")
    assert (answer.status, answer.count) == ("not_found", None)
    assert "These can be counted:\n(a) " in answer.text
    assert risks.ask("How many patents are there?", reading=answer.choices[0].id).count == answer.choices[0].count


def unsure_total(**more):
    own, rival = Alternative("a", "rows", 2, result="Total: $30"), Alternative("b", "items", 3, result="Total: $70")
    doubt = Caveat("uncertain_choice", "")
    return Answer("answered", "Total: $30", reading=own, alternatives=[rival], warnings=[doubt], **more)


def test_only_the_likeliest_figure_stands_in_the_first_line():
    lines = leading_with_the_choice(unsure_total()).text.splitlines()
    assert lines == ["Which do you mean? (a) Total: $30", "Rows", "(b) Total: $70", "Items"]


def test_a_long_shot_is_no_reason_to_ask():
    answer = unsure_total()
    answer.reading.share, answer.alternatives[0].share = 0.9, 0.01
    assert leading_with_the_choice(answer).text == "Total: $30"


def test_a_language_models_answer_never_asks():
    assert leading_with_the_choice(unsure_total(trace={"is_by_model": True})).text == "Total: $30"


def test_readings_with_the_same_items_are_no_rivals(home, tmp_path):
    text = (
        "# Depots\n\nThere are three depots: Elm Yard, Oak Wharf and Ash Quay.\n\n- Elm Yard\n- Oak Wharf\n- Ash Quay\n"
    )
    (tmp_path / "a.md").write_text(text)
    with Library(home) as library:
        library.add(tmp_path / "a.md")
        answer = library.ask("How many depots are there?")
    assert (answer.count, answer.warnings, answer.choices) == (3, [], [])
    assert all(other.count != 3 for other in answer.alternatives)
