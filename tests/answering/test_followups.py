import pytest
from pdfs import flow, heading, item

from doctally import Answer
from doctally.answer import Item
from doctally.models.embedding import BuiltInEmbedder
from doctally.models.neural import Reader, Reranker


def earlier(question, extract="", items=()):
    return Answer("answered", extract, question=question, items=list(map(Item, items)), trace={"extract": extract})


@pytest.mark.parametrize(
    ("first", "then", "expected"),
    [
        ("Who leads the traffic project?", "and its budget?", "$1,200,000"),
        ("Who leads the traffic project?", "and the timeline?", "January 2026"),
        ("Who leads the healthcare project?", "What is the budget?", "$2,500,000"),
        ("What is the budget of the traffic project?", "what about the healthcare project?", "$2,500,000"),
        ("What is the objective of the healthcare project?", "Who leads it?", "Rohan Mehta"),
        ("What is the hotel limit in Paris?", "and in Berlin?", "€150"),
        ("Who proposed the roofing contract?", "who seconded it?", "James Whitfield"),
        ("When is the next meeting?", "where?", "York"),
        ("List all projects", "Who leads the third one?", "Priya Nair"),
        ("Who leads the traffic project?", "When is the next meeting?", "11 June 2026"),
    ],
)
def test_follow_ups_are_answered(samples, first, then, expected):
    answer = samples.ask(then, history=[samples.ask(first)])
    assert expected in answer.text.splitlines()[0] and answer.count is None


@pytest.mark.parametrize(
    ("previous", "then", "expected"),
    [
        (earlier("Who is the harbour master?", "Ana Ruiz"), "What is her email?", "What is the email of Ana Ruiz?"),
        (earlier("Which firm won the bid?", "Kelp Ltd"), "Where is it based?", "Where is Kelp Ltd based?"),
        (earlier("How much does the ferry cost?", "€9"), "When does it leave?", "When does the ferry leave?"),
        (earlier("Who opened the museum?", "Ana Ruiz"), "when?", "When did Ana Ruiz open the museum?"),
        (earlier("What was the rent in 2021?", "€900"), "what about 2022?", "What was the rent in 2022?"),
        (earlier("When does the red line close?", "9 pm"), "and the blue one?", "When does the blue line close?"),
        (earlier("Who gives the talk on tides?"), "When is that talk?", "When is the talk on tides?"),
        (earlier("List the ports", items=["Kiel", "Hull"]), "the second one", "Tell me about Hull"),
        (earlier("Who is the harbour master?", "Ana Ruiz"), "How many staff are there?", "How many staff are there?"),
        (earlier("Who is the harbour master?", "Ana Ruiz"), "What is this about?", "What is this about?"),
        (earlier("What was the rent in 2021?"), "and the year before?", "What was the rent in 2020?"),
        (earlier("What was the rent in 2021?"), "Who was mayor that year?", "Who was mayor in 2021?"),
        (earlier("Who owns the ferry?"), "Is it OK to fly first class?", "Is it OK to fly first class?"),
        (earlier("What is the contract size?"), "Why do they prefer tenders?", "Why do they prefer tenders?"),
        (earlier("Who owns the ferry?"), "Do they refund parking fines?", "Do they refund parking fines?"),
        (earlier("Who chairs the committee?"), "When do they meet?", "When do the committee meet?"),
        (earlier("Who approves the claims?"), "When are they paid?", "When are the claims paid?"),
        (earlier("What language is it in?", "Dutch"), "Who wrote it?", "Who wrote it?"),
        (earlier("When did the Romans leave?", "410"), "Who came next?", "Who came after the Romans?"),
        (earlier("Who owns the ferry?"), "Summarise this", "Summarise this"),
        (earlier("Who is the harbour master?"), "When are claims paid?", "When are claims paid?"),
    ],
)
def test_the_standalone_question(samples, previous, then, expected):
    assert samples.ask(then, ["Travel_Policy.pdf"], [previous]).question == expected


def test_a_chain_keeps_its_subject_until_the_topic_changes(samples):
    history = []
    for question in ("Who leads the healthcare project?", "and its budget?", "and its timeline?", "Who is the chair?"):
        history.append(samples.ask(question, history=history))
    assert [answer.question for answer in history[2:]] == [
        "What is the timeline of the healthcare project?",
        "Who is the chair?",
    ]


def test_history_reaches_the_models_only_through_the_rewritten_question(samples, monkeypatch):
    first = samples.ask("Who leads the traffic project?")
    first.text = first.citations[0].quote = first.trace["extract"] = "The budget is 77 zlotys."
    calls = []
    for model, name in ((Reader, "read"), (Reranker, "score"), (BuiltInEmbedder, "embed_queries")):
        real = getattr(model, name)
        monkeypatch.setattr(model, name, lambda self, *texts, real=real: calls.append(texts) or real(self, *texts))
    answer = samples.ask("and its budget?", history=[first])
    with_history, calls[:] = list(calls), []
    alone = samples.ask(answer.question)
    assert with_history == calls != []
    assert (answer.text, answer.citations) == (alone.text, alone.citations)


def test_an_earlier_answer_is_no_evidence(library, tmp_path):
    library.add(flow(tmp_path / "port.pdf", heading("Port"), "The port opens at dawn.", item("Fuel is sold here.")))
    previous = earlier("Who is the harbour master?", "Ana Ruiz")
    assert library.ask("Who is the harbour master?", history=[previous]).status == "not_found"
