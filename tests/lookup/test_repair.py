import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import flow, heading

from doctally import Library, Settings
from doctally.lookup.routing import route
from doctally.question import parse

REPAIRED = ["D5_information", "R2_rewrite_query", "RE3_auto"]


@pytest.fixture(scope="module")
def course_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repair")
    sections = {
        "Scripting": "JavaScript was created by Brendan Eich.",
        "Paradigms": "Object-oriented programming began with Simula. Object-oriented programming hides state.",
        "Rankings": "The most popular of all programming languages is Python.",
        "Networks": "A Content Delivery Network (CDN) caches files. Top-level domains are run by registries.",
        "Hosting": "Our CDN is operated by Northwind.",
        "Fees": "The tuition fee is $400. The management office opens at nine.",
    }
    story = [part for title, text in sections.items() for part in (heading(title), text + " See the notes. " * 12)]
    with Library(folder / "library") as library:
        library.add(flow(folder / "course.pdf", *story))
    return folder / "library"


@pytest.fixture
def ask(course_home):
    def ask(question, on_event=None, **options):
        with Library(course_home, Settings(**options)) as library:
            return library.ask(question, on_event=on_event)

    return ask


@pytest.mark.parametrize(
    ("question", "searched_for", "expected"),
    [
        ("Who created Javscript?", "Who created JavaScript?", "Brendan Eich"),
        ("Which is the most popular of the langs?", "Which is the most popular of the languages?", "Python"),
        ("What did OOP begin with?", "What did Object-oriented programming begin with?", "Simula"),
        ("When does the mgmt office open?", "When does the management office open?", "nine"),
        ("Waht is the tuiton fee?", "What is the tuition fee?", "$400"),
    ],
)
def test_a_question_is_repaired_from_the_documents(ask, question, searched_for, expected):
    events = []
    answer = ask(question, events.append)
    assert (answer.searched_for, answer.question) == (searched_for, question)
    assert expected in answer.text.splitlines()[0]
    assert answer.trace["signals"][-2:] == REPAIRED[-2:] and answer.trace["retries"] == 1
    assert any(searched_for in event.message for event in events)


def test_a_tally_is_repaired_too(samples):
    answer = samples.ask("how many projcts are there?")
    assert (answer.count, answer.searched_for) == (4, "how many projects are there?")


def test_a_word_that_is_counted_is_not_mended(samples):
    assert samples.ask('How often is "bugdet" mentioned?').count == 0


def test_real_words_and_codes_are_not_mended(ask):
    for question in ("What is the fax number?", "Who created Java8?", "Is there a warranty?"):
        assert question in ask(question).trace["queries"][0]


def test_an_abbreviation_and_its_long_form_find_each_other(ask):
    assert "CDN" in ask("Who operates our content delivery network?").trace["queries"][1]
    assert "Content Delivery Network" in ask("What does a CDN cache?").trace["queries"][1]


def test_a_good_question_needs_no_repair_and_every_step_is_timed(ask):
    answer = ask("What is the tuition fee?")
    assert (answer.searched_for, answer.trace["signals"], answer.trace["retries"]) == (None, ["D0_none"], 0)
    steps = ["compare", "rewrite", "recall", "split", "route", "scan", "search", "grade", "read", "validate"]
    assert list(answer.trace["seconds"]) == steps
    assert set(answer.trace["grades"][0]) == {"keywords", "reranker"}


def test_repairs_can_be_turned_off(ask):
    answer = ask("Who created Javscript?", max_retries=0)
    assert (answer.searched_for, answer.trace["queries"][0]) == (None, "Who created Javscript?")


def test_retries_stop_when_they_bring_nothing_new(ask):
    answer = ask("What is the tuition fee for Python in Lisbon?", max_retries=3)
    assert answer.status == "not_found" and answer.citations
    assert "D3_flow" in answer.trace["signals"] and answer.trace["retries"] < 3


def test_grading_drops_irrelevant_passages_unless_it_is_off(ask):
    question = "How tall is a giraffe?"
    graded, ungraded = (ask(question, grading=grading, max_retries=0).trace for grading in (True, False))
    assert graded["signals"] == ["D5_information"] and "read" not in graded["seconds"]
    assert "read" in ungraded["seconds"]


@pytest.mark.parametrize(
    ("question", "intent", "k", "weights"),
    [
        ("Who signed it?", "FACT", 20, (0.8, 0.2)),
        ("Why did it fail?", "CONCEPT", 50, (0.4, 0.6)),
        ("Compare the plans", "COMPARISON", 50, (0.5, 0.5)),
    ],
)
def test_intent_sets_the_weights_unless_routing_is_off(question, intent, k, weights):
    routed, plain = route(parse(question), Settings()), route(parse(question), Settings(intent_routing=False))
    assert (routed.intent, routed.k, routed.weights) == (intent, k, weights)
    assert (plain.k, plain.weights) == (20, (0.5, 0.5))


WORDS = (
    "who what how many is the and or of , ? it its that second one compare than page 2 fee Pythn OOP's ( 東京 vs why"
)
QUESTIONS = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=7).map(" ".join)


@settings(max_examples=25)
@given(*[QUESTIONS.filter(lambda question: any(map(str.isalnum, question)))] * 2)
def test_any_two_questions_get_answers(course_home, first, then):
    with Library(course_home, Settings(specific_k=2, general_k=2, final_context_docs=1)) as library:
        answer = library.ask(then, history=[library.ask(first)])
    assert answer.text and answer.method and answer.trace["retries"] >= 0
