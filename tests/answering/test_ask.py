import json
import logging

import pytest
from pdfs import flow

from doctally import DoctallyError

PROJECTS = [
    ("Smart City Traffic Monitoring System", 1),
    ("Smart Healthcare Management System", 2),
    ("E-Learning & Skill Development Platform", 2),
    ("AI-Powered Document Intelligence Platform", 3),
]


def item_names(answer):
    return [item.name for item in answer.items]


@pytest.mark.parametrize("after_another", [False, True])
def test_projects_are_counted_with_their_pages(samples, after_another):
    history = [samples.ask("Who leads the traffic project?")] if after_another else []
    answer = samples.ask("How many projects are mentioned in Project_Details.pdf?", history=history)
    assert answer.text.startswith("4 projects in Project_Details.pdf")
    assert (answer.mode, answer.count, answer.complete, answer.warnings) == ("exhaustive", 4, True, [])
    assert [(item.name, item.evidence[0].page) for item in answer.items] == PROJECTS
    assert answer.items[1].fields["Timeline"] == "March 2026 – February 2027"


def test_a_specific_question_gets_its_sentence_and_page(samples, caplog):
    with caplog.at_level(logging.INFO, "doctally"):
        answer = samples.ask("What is the objective of Smart Healthcare project?")
    assert "patient records, enable telemedicine" in answer.text
    assert (answer.mode, answer.trace["k"], answer.warnings) == ("semantic", 20, [])
    assert answer.citations[0].place == "Project_Details.pdf, p. 2"
    assert "mode=semantic k=20" in caplog.text


def test_a_general_question_gets_an_overview(samples):
    answer = samples.ask("Tell me about the projects")
    assert (answer.mode, answer.trace["k"], answer.count) == ("semantic", 50, None)
    assert all(name in answer.text for name, _ in PROJECTS) and "telemedicine" in answer.text


def test_a_summary_runs_from_the_start_to_the_end(samples):
    answer = samples.ask("Summarise Project_Details.pdf")
    assert {citation.page for citation in answer.citations} == {1, 2, 3}


@pytest.mark.parametrize(
    ("question", "documents", "expected"),
    [
        ("List all locations", ["Project_Details.pdf"], "Pune, Hyderabad, Bengaluru, Chennai"),
        (
            "List all locations",
            None,
            "Leeds, Bradford, York, Pune, Hyderabad, Bengaluru, Chennai, London, Paris, Berlin, Singapore",
        ),
        (
            "Who are all the people in Board_Minutes.pdf?",
            None,
            "Margaret Okafor, Thomas Lindqvist, Sofia Marchetti, James Whitfield, Helen Zhou, Peter Abara",
        ),
        ("list the organisations", ["Board_Minutes.pdf"], "Larkfield Housing Trust, Calder Roofing Ltd"),
        (
            "Enumerate the dates",
            ["Board_Minutes.pdf"],
            "12 March 2026, 4 May 2026, 27 March 2026, 10 April 2026, 29 May 2026, 11 June 2026",
        ),
    ],
)
def test_lists_are_complete_and_hold_each_item_once(samples, question, documents, expected):
    assert sorted(item_names(samples.ask(question, documents))) == sorted(expected.split(", "))


@pytest.mark.parametrize("question", ["What is the capital of France?", "How many dogs does the chair own?"])
def test_what_the_documents_do_not_say_is_not_found(samples, question):
    answer = samples.ask(question)
    assert (answer.status, answer.count) == ("not_found", None)


def test_a_stated_figure_is_looked_up(samples):
    answer = samples.ask("How many staff does the trust employ?")
    assert answer.text.startswith("86") and answer.count is None


def test_a_doubtful_tally_gives_way_to_a_figure_that_the_text_states(library, tmp_path):
    text = "Ada Quist, Bo Lind and Cy Moberg founded the town. Today 30,000 people in Varda are descended from them."
    library.add(flow(tmp_path / "town.pdf", text))
    answer = library.ask("How many people in Varda are descended from the founders?")
    assert answer.text.startswith("30,000") and answer.count is None


def test_the_selection_limits_the_answer(samples):
    assert samples.ask("Who leads the traffic project?", ["Travel_Policy.pdf"]).status == "not_found"


@pytest.mark.parametrize(
    ("question", "documents", "cause"),
    [
        ("Who leads?", ["Project_Detail.pdf"], 'Did you mean "Project_Details.pdf"'),
        ("Who leads?", [], "No document is selected"),
        ("How many projects are in missing.pdf?", None, 'no document named "missing.pdf"'),
        ("List the dates in Board_Minutes.pdf", ["Travel_Policy.pdf"], "not among the selected"),
        (" \n ", None, "blank"),
        ("word " * 1000, None, "longer than"),
        ("Summarise pages 1-30", None, "30 parts or pages"),
    ],
    ids=["misspelt", "none", "missing", "outside", "blank", "long", "parts"],
)
def test_a_bad_request_is_an_error(samples, question, documents, cause):
    with pytest.raises(DoctallyError, match=cause):
        samples.ask(question, documents)


def test_the_json_has_the_documented_keys(samples):
    answer = json.loads(json.dumps(samples.ask("List all projects").to_dict()))
    keys = "status text mode question count items counted complete alternatives table citations warnings confidence"
    assert set(answer) >= {*keys.split(), "trace"}
    assert set(answer["items"][0]) >= {"name", "aliases", "fields", "evidence"}
    assert set(answer["citations"][0]) >= {"document", "page", "quote"}


def test_a_scan_is_not_limited_to_the_top_passages(library, tmp_path):
    fields = [f"<b>Project:</b> Depot {n} Renewal<br/><b>Budget:</b> ${n},000" for n in range(1, 103)]
    library.add(flow(tmp_path / "register.pdf", *fields))
    assert item_names(library.ask("How many projects?")) == [f"Depot {n} Renewal" for n in range(1, 103)]


def test_projects_that_are_only_named_in_a_sentence(library, tmp_path):
    text = "We fund Project ‘Blue Heron’, which maps the marsh. Later came Project ‘Otter’. Project ‘Kite’ is new."
    library.add(flow(tmp_path / "news.pdf", text))
    assert item_names(library.ask("List all projects")) == ["Project Blue Heron", "Project Otter", "Project Kite"]
