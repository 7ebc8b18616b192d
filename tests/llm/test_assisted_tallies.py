"""Tallies in which a language model picks, judges or extracts, while code counts."""

import re
import sqlite3
from functools import reduce

import pytest
from conftest import codes
from pdfs import PROSE, flow, heading, item, table
from scripted import Reply

from doctally import Library
from doctally.events import with_event

NOTES = ["Handed over to the client in May", "Still digging the foundations", "Keys delivered and site closed"]
VESSELS = "Aurora Borealis Calypso Dauntless Endeavour Fortitude Galatea Halcyon".split()  # noqa: SIM905
SMALL = {"llm_context": 2048}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assisted")
    rows = [[f"Depot {n}", f"${n},000", NOTES[n % 3]] for n in range(1, 25)]
    log = [f"{PROSE} Later the {name} ran aground near the pier. {PROSE} {PROSE}" for name in [*VESSELS, "Aurora"]]
    risks = [heading("Outdoor risks"), *(item(f"Flood in zone {n}") for n in range(3))]
    risks += [heading("Indoor risks"), *(item(f"Fire in hall {n}") for n in range(5))]
    with Library(folder / "library") as library:
        library.add(flow(folder / "works.pdf", heading("Projects"), table([["Project", "Budget", "Notes"], *rows])))
        library.add(flow(folder / "log.pdf", *log))
        library.add(flow(folder / "risks.pdf", *risks))
    return folder / "library"


@pytest.fixture
def tally(ask, server, built):
    """Each test has a server on a port of its own, and so a cache of its own."""
    server.script |= {"pick": {"id": 1}, "judge": verdicts, "extract": groundings}
    return lambda question, document, **options: ask(question, [document], home=built, **options)


def verdicts(call):
    items = call.tagged("item").items()
    return {"verdicts": [{"id": number, "verdict": "no" if "Still" in text else "Yes"} for number, text in items]}


def groundings(call):
    found = re.finditer(r"the (\w+) ran aground near the pier", call.data)
    return {"items": [{"name": own[1], "quote": own[0].upper()} for own in found]}


def test_a_condition_that_needs_meaning_is_judged_item_by_item_and_cached(tally, server):
    events = []
    answer = tally("Which projects are finished?", "works.pdf", on_event=events.append)
    assert [own.name for own in answer.items] == [f"Depot {n}" for n in range(1, 25) if n % 3 != 1]
    assert answer.text.startswith("16 projects in works.pdf")
    assert (answer.complete, codes(answer)) == (True, ["model_judged"])
    assert "“finished” as judged by the language model" in answer.counted
    assert "Judging the items: part 3 of 3" in [event.message for event in events]
    assert tally("Which projects are finished?", "works.pdf").items == answer.items
    assert len(server.of("judge")) == 3
    tally("Which projects are finished?", "works.pdf", provider="openai")
    assert len(server.of("judge")) == 6


def test_figures_are_still_compared_and_added_in_code(tally, server):
    assert tally("How many finished projects have a budget over $20,000?", "works.pdf").count == 3
    assert len(server.of("judge")[0].tagged("item")) == 4
    assert "$208,000" in tally("What is the total budget of the finished projects?", "works.pdf").text
    server.calls.clear()
    assert tally("How many projects have a budget over $20,000?", "works.pdf").count == 4
    assert tally("Which projects mention foundations?", "works.pdf").count == 8
    assert not server.of("judge")


@pytest.mark.parametrize("bad", [Reply(""), "{", {"verdicts": []}, {"verdicts": [{"id": 77, "verdict": "yes"}]}])
def test_a_failed_or_empty_call_makes_a_minimum_which_asking_again_mends(tally, server, bad):
    server.script["judge"] = [verdicts, bad, verdicts]
    answer = tally("How many projects are finished?", "works.pdf")
    assert (answer.text.partition("\n")[0], answer.complete) == ("At least 9 projects in works.pdf", False)
    assert "no verdict on 10" in answer.warnings[codes(answer).index("incomplete_scan")].message
    assert tally("How many projects are finished?", "works.pdf").count == 16
    assert len(server.of("judge")) == 4


def test_without_any_verdict_the_built_in_answer_stands(tally, server, built):
    server.script["judge"] = Reply(status=401)
    answer = tally("Which projects are finished?", "works.pdf")
    with Library(built) as library:
        plain = library.ask("Which projects are finished?", ["works.pdf"])
    assert (answer.text, codes(answer)) == (plain.text, [*codes(plain), "model_failed"])


def test_a_word_that_no_item_has_is_judged_and_an_undecided_model_changes_nothing(tally, server):
    assert tally("Which projects are about logistics?", "works.pdf").count == 16
    assert "<condition>\nabout logistics\n" in server.of("judge")[0].data
    server.script["judge"] = lambda call: {"verdicts": [{"id": n, "verdict": "unclear"} for n in call.tagged("item")]}
    answer = tally("Which projects are overdue?", "works.pdf")
    assert answer.count == 24
    assert "could not tell which are “overdue”" in answer.warnings[-1].message


def test_the_model_picks_among_close_sets(tally, server):
    server.script["pick"] = lambda call: {"id": max(call.tagged("set"))}
    answer = tally("How many risks are there?", "risks.pdf")
    sets = server.of("pick")[0].tagged("set")
    assert len(sets) > 1
    assert sets[len(sets)].startswith(f"{answer.count} ")
    assert ("chosen by the language model" in answer.counted, codes(answer)) == (True, ["uncertain_choice"])
    other = answer.alternatives[0]
    assert tally("How many risks are there?", "risks.pdf", reading=other.id).count == other.count != answer.count


@pytest.mark.parametrize("question", ["List all vessels that got stuck", "How many vessels got stuck?"])
def test_items_in_prose_are_quoted_merged_and_counted(tally, server, question):
    server.script |= {
        "pick": {"id": 0},
        "answer": "Three vessels got stuck [1].",
        "better_search": {"question": "ships aground"},
    }
    events = []
    answer = tally(question, "log.pdf", settings=SMALL, on_event=events.append)
    assert reduce(with_event, events, "") == ""  # the model's own count was taken back
    assert [own.name for own in answer.items] == VESSELS
    assert (answer.count, answer.complete, answer.mode, codes(answer)) == (8, True, "exhaustive", ["model_judged"])
    assert answer.items[3].evidence[0].quote == "Later the Dauntless ran aground near the pier."
    assert "".join(call.data for call in server.of("extract")).count("ran aground") == 9


def test_an_item_without_a_real_quote_is_not_counted(tally, server):
    invented = [
        {"name": "Titanic", "quote": "The Titanic sank at dawn."},
        {"name": "Neptune", "quote": "ran aground near the pier"},
        {"name": "Zephyr", "quote": "Later the Zephyr ran aground near the pier."},
    ]
    server.script |= {"pick": {"id": 0}, "extract": lambda call: {"items": groundings(call)["items"] + invented}}
    answer = tally("List all vessels that got stuck", "log.pdf")
    assert [own.name for own in answer.items] == VESSELS
    assert (answer.text.startswith("At least 8 "), answer.complete) == (True, False)


def test_events_and_things_in_one_sentence_stay_apart(tally, server):
    server.script |= {"pick": {"id": 0}, "answer": "A ship ran aground [1].", "better_search": {"question": "stuck"}}
    assert tally("How many times did a ship get stuck?", "log.pdf").count == 9
    both = [{"name": name, "quote": "the Calypso ran aground"} for name in ("Calypso (ship)", "The pier (place)")]
    server.script["extract"] = lambda call: {"items": both * ("Calypso" in call.data)}
    assert tally("List all hazards", "log.pdf").count == 2


def test_a_scan_that_finds_nothing_says_so(tally, server):
    server.script |= {
        "pick": {"id": 0},
        "extract": {"items": []},
        "answer": "NOT_FOUND",
        "better_search": {"question": "birds"},
    }
    answer = tally("List all penguins", "log.pdf")
    assert (answer.status, "passages, and found no penguins" in answer.warnings[0].message) == ("not_found", True)


def test_with_an_or_the_whole_condition_is_judged_on_every_item(tally, server):
    tally("How many projects are finished or have a budget over $20,000?", "works.pdf")
    assert sum(len(call.tagged("item")) for call in server.of("judge")) == 24
    assert "<condition>\nfinished or have a budget over $20,000\n" in server.of("judge")[0].data


def test_a_long_scan_asks_first_and_one_that_dies_says_what_it_missed(tally, server):
    server.script |= {"pick": {"id": 0}, "answer": "NOT_FOUND", "better_search": {"question": "ships aground"}}
    settings = SMALL | {"llm_scan_limit": 2}
    asked = tally("List all vessels that got stuck", "log.pdf", settings=settings)
    assert re.search(r"read all \d+ passages for vessels. That takes \d+ requests \(up to", asked.offers[0].message)
    assert not server.of("extract")
    server.script["extract"] = [groundings, groundings, Reply('{"items": [', ending="reset")]
    answer = tally("List all vessels that got stuck", "log.pdf", settings=settings, scan=True)
    assert 0 < answer.count < 8
    assert (answer.text.startswith(f"At least {answer.count} "), answer.complete) == (True, False)
    assert codes(answer) == ["model_judged", "incomplete_scan", "model_failed"]
    assert re.search(r"did not read pages? [\d–]+ of log.pdf", answer.warnings[1].message)


def test_a_stated_figure_is_looked_up_and_not_scanned_for(ask, server):
    server.script["answer"] = lambda call: f"It employs 86 staff [{call.id_of('86')}]."
    answer = ask("How many staff does the trust employ?", ["Board_Minutes.pdf"])
    assert (answer.text, answer.warnings, len(server.calls)) == ("It employs 86 staff [1].", [], 1)


def test_replies_leave_with_their_document(ask, server, library, home, tmp_path):
    library.add(flow(tmp_path / "log.pdf", "Later the Aurora ran aground near the pier."))
    server.script |= {"pick": {"id": 0}, "extract": groundings}
    assert ask("List all vessels that got stuck", home=home, settings={"llm_key": "sk-secret"}).count == 1
    assert not any(b"sk-secret" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    library.remove("log.pdf")
    assert sqlite3.connect(home / "library.sqlite3").execute("SELECT count(*) FROM replies").fetchone() == (0,)


def test_a_follow_up_keeps_the_verdicts_and_asks_the_model_only_for_meaning(tally, server):
    finished = tally("Which projects are finished?", "works.pdf")
    server.calls.clear()
    total = tally("their total budget", "works.pdf", history=[finished])
    assert (total.headline.figure, codes(total), server.calls) == ("$208,000", ["model_judged"], [])
    cheap = tally("Which projects have a budget under $5,000?", "works.pdf")
    judged = tally("which of those are finished?", "works.pdf", history=[cheap])
    assert ([one.name for one in judged.items], codes(judged)) == (["Depot 2", "Depot 3"], ["model_judged"])
