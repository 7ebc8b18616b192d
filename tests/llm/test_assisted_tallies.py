"""Tallies in which a language model reads, plans or judges, while code checks and counts."""

import re
import sqlite3

import pytest
from conftest import codes, names
from pdfs import PROSE, flow, heading, item, table
from scripted import Reply, understood

from doctally import Library
from doctally.store.chats import Turn
from doctally.workspace import correcting
from doctally.workspace.workspace import Workspace

NOTES = ["Handed over to the client in May", "Still digging the foundations", "Keys delivered and site closed"]
VESSELS = "Aurora Borealis Calypso Dauntless Endeavour Fortitude Galatea Halcyon".split()  # noqa: SIM905
WORKS = {"Harbour Bridge": "$1.2 million", "North Clinic": "$300,000", "River Park": "$45,000", "Old Mill": "$80,000"}
ATTENDANCE = {"march": ["Ann Lee", "Robert Chen"], "april": ["Bob Chen", "Cy Park"], "may": ["Robert Chen", "Ann Lee"]}
SMALL = {"llm_context": 2048}
STUCK = "List all vessels that got stuck"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assisted")
    rows = [[f"Depot {n}", f"${n},000", NOTES[n % 3]] for n in range(1, 67)]
    log = [f"{PROSE} Later the {name} ran aground near the pier. {PROSE * 3}" for name in [*VESSELS, "Aurora"]]
    works = [
        part
        for at, (name, cost) in enumerate(WORKS.items())
        for part in (heading(name), f"It costs {cost}. {NOTES[at % 3]}.")
    ]
    risks = [heading("Risks"), "The audit found five risks.", *(item(f"Fire in hall {n}") for n in range(5))]
    with Library(folder / "library") as library:
        library.add(flow(folder / "depots.pdf", heading("Projects"), table([["Project", "Budget", "Notes"], *rows])))
        library.add(flow(folder / "log.pdf", *log))
        library.add(flow(folder / "works.pdf", *works))
        library.add(flow(folder / "risks.pdf", *risks))
        for month, people in ATTENDANCE.items():
            library.add(flow(folder / f"{month}.pdf", f"Minutes of {month}", f"Present were {' and '.join(people)}."))
    return folder / "library"


@pytest.fixture
def tally(ask, server, built):
    """Each test has a server on a port of its own, and so a cache of its own."""

    def tally(question, *documents, things=None, **options):
        server.script["understand"] = understood("tally", **{"noun": "projects", "once": True} | (things or {}))
        return ask(question, documents, home=built, **options)

    return tally


def naming(pattern, **more):
    """Names what the pattern finds in each block."""

    def reply(call):
        found = [(at, name) for at, text in call.blocks.items() for name in re.findall(pattern, text)]
        return {"items": [{"block": at, "name": name} for at, name in found]} | more

    return reply


def priced(call):
    def named(name, cost):
        at = call.block_of(name)
        return {"block": at, "name": name, "values": [{"field": "cost", "block": at + 1, "text": cost}]}

    return {"items": [named(name, cost) for name, cost in WORKS.items()]}


def saying_yes_to(pattern, tag="candidate"):
    def reply(call):
        texts = call.tagged(tag).items()
        return {"verdicts": [{"id": n, "verdict": "Yes" if re.search(pattern, text) else "no"} for n, text in texts]}

    return reply


def tasks(server):
    return [call.task for call in server.calls]


def test_items_that_the_built_in_planner_also_finds_need_no_check_and_no_warning(tally, server):
    server.script["find"] = naming(r"Fire in hall \d")
    answer = tally("How many risks are there?", "risks.pdf", things={"noun": "risks"})
    assert (answer.headline.line, answer.warnings) == ("5 risks in risks.pdf", [])
    assert (answer.items[2].evidence[0].quote.lstrip("• "), tasks(server)) == ("Fire in hall 2", ["understand", "find"])


def test_a_count_in_another_language_is_confirmed_by_the_documents_own_total(tally, server):
    def reply(call):
        return naming(r"Fire in hall \d", stated={"block": call.block_of("five"), "text": "five"})(call)

    server.script["find"] = reply
    answer = tally("Wie viele Risiken gibt es in dem Bericht?", "risks.pdf", things={"noun": "risks"})
    assert (answer.count, answer.warnings, tasks(server)) == (5, [], ["understand", "find"])
    server.script["find"] = lambda call: reply(call) | {"items": reply(call)["items"][:4]}
    answer = tally("¿Cuántos peligros hay en el informe?", "risks.pdf", things={"noun": "hazards"})
    assert (answer.count, codes(answer)) == (4, ["stated_total_differs"])


@pytest.mark.parametrize(
    ("said_yes_to", "doubt"),
    [
        ("Handed|Keys", None),
        ("Handed|Keys|Still", "not counted, but may belong: North Clinic"),
        ("Handed", "counted, but may not belong: River Park"),
        (".", "may belong"),
        ("^$", "may not belong"),
    ],
)
def test_a_second_look_confirms_the_items_or_names_those_in_doubt(tally, server, said_yes_to, doubt):
    server.script |= {"find": naming("Harbour Bridge|River Park|Old Mill"), "check": saying_yes_to(said_yes_to)}
    answer = tally("Which projects are finished?", "works.pdf", things={"description": "finished projects"})
    assert (names(answer), tasks(server)) == (
        ["Harbour Bridge", "River Park", "Old Mill"],
        ["understand", "find", "check"],
    )
    assert [doubt in warning.message for warning in answer.warnings] == [True] * bool(doubt)


def test_code_compares_and_adds_and_the_set_is_stored_for_plans_and_later_questions(tally, server, built):
    server.script |= {"find": priced, "check": saying_yes_to("Bridge|Clinic|Mill")}
    things = {"where": {"field": "cost", "op": ">", "values": "$50k"}, "compute": "sum", "compute_on": "cost"}
    answer = tally("What do the projects over $50k cost together?", "works.pdf", things=things)
    assert answer.headline.line == "Total cost: $1,580,000"
    dearest = tally("Which is dearest?", "works.pdf", things={"order_by": "cost", "descending": True, "limit": 1})
    assert (names(dearest), len(server.of("find"))) == (["Harbour Bridge"], 1)
    with Library(built) as library:
        assert library.run(answer.plan).text == answer.text
        assert answer.plan["sets"][0] in [one.id for one in library.sets(["works.pdf"])]


def test_what_is_not_on_the_page_is_shown_apart_and_never_computed_on(tally, server, built):
    def careless(call):
        bridge, clinic, *others = priced(call)["items"]
        bridge["values"][0]["text"], clinic["values"][0]["text"] = "1.2", "$30,000"
        return {
            "items": [bridge, clinic, *others, {"block": 1, "name": "Moon Base"}, {"block": 99, "name": "Old Mill"}]
        }

    server.script["find"] = careless
    answer = tally("What do they cost together?", "works.pdf", things={"compute": "sum", "compute_on": "cost"})
    said = {warning.code: warning.message for warning in answer.warnings}
    assert (answer.headline.figure, answer.headline.rest) == ("$1,325,000", "Of at least 4 projects in works.pdf")
    assert said["unconfirmed_items"].endswith(": Moon Base; Old Mill.")
    assert "North Clinic: cost “$30,000”" in said["unsupported_claim"]
    with Library(built) as library:
        again = library.run({"sets": answer.plan["sets"]})
    assert (again.headline.line, codes(again)) == ("At least 4 items in works.pdf", ["incomplete_scan"])


@pytest.mark.parametrize(
    "reply",
    [
        Reply(status=401),
        "{",
        {"items": []},
        {"items": [], "tells": False},
        {"items": [{"block": 7, "name": "Harbour Bridge"}]},
        naming("Fire in hall [01]"),
        naming("Risks"),
    ],
)
def test_a_weak_models_failures_end_in_the_built_in_answer_or_a_warning(tally, server, reply):
    server.script |= {"find": reply, "check": saying_yes_to("."), "answer": "There are 2 risks [1]."}
    answer = tally("How many risks are there?", "risks.pdf", things={"noun": "risks"})
    assert answer.warnings
    assert answer.count == 5 or 5 in [other.count for other in answer.alternatives]


def test_a_second_look_is_not_passed_by_following_the_prompts_example(tally, server):
    def parroting(call):
        return {"verdicts": [{"id": n, "verdict": "no" if n > 1 else "yes"} for n in call.tagged("candidate")]}

    server.script |= {"find": naming("North Clinic"), "check": parroting}
    assert "model_judged" in codes(tally("Which projects are finished?", "works.pdf"))


def test_a_large_table_is_planned_over_and_not_read(tally, server):
    where = [{"field": "Notes", "op": "is", "values": NOTES[1]}, {"field": "Budget", "op": "<", "values": ["$9,000"]}]
    server.script["plan"] = lambda call: {"sets": [call.id_of("Column “Notes”", "set")], "where": where}
    server.script["check"] = saying_yes_to(r"^Depot [147]\n")
    answer = tally("Which cheap sites are unfinished?", "depots.pdf")
    assert (names(answer), answer.warnings) == (["Depot 1", "Depot 4", "Depot 7"], [])
    assert tasks(server) == ["understand", "plan", "check"]
    assert f"{NOTES[1]} (22)" in server.of("plan")[0].data


@pytest.mark.parametrize("plan", [{"sets": []}, {"sets": [99]}, {"sets": [1], "group_by": "Colour"}, "no"])
def test_without_a_plan_that_runs_the_text_is_read(tally, server, plan):
    server.script |= {"plan": plan, "find": naming(r"Depot 6\d")}
    answer = tally("Which are the late depots?", "depots.pdf")
    assert (answer.count, answer.items[0].fields["Budget"]) == (7, "$60,000")
    assert tasks(server) == ["understand", "plan", "find"]


@pytest.fixture
def judging(server):
    server.script["plan"] = lambda call: {"sets": [call.id_of("Column “Notes”", "set")], "judge": "finished"}
    server.script["judge"] = saying_yes_to("Handed|Keys", "item")


def test_a_condition_is_judged_record_by_record_and_a_follow_up_keeps_the_verdicts(tally, server, judging):
    finished = tally("Which projects are finished?", "depots.pdf")
    assert names(finished) == [f"Depot {n}" for n in range(1, 67) if n % 3 != 1]
    assert "“finished” as judged by the language model" in finished.counted
    server.calls.clear()
    total = tally("their total budget", "depots.pdf", history=[finished])
    assert (total.headline.figure, codes(total), server.calls) == ("$1,496,000", ["model_judged"], [])


@pytest.mark.parametrize(
    "part", [{"judge": "finished"}, {"any_of": [{"field": "Notes", "op": "is", "values": NOTES[::2]}], "part": "Notes"}]
)
def test_a_share_is_of_the_things_that_meet_the_other_conditions(tally, server, judging, part):
    cheap = {"where": {"field": "Budget", "op": "<", "values": "$4,500"}, "compute": "share"}
    server.script["plan"] = lambda call: {"sets": call.id_of("Column “Notes”", "set")} | cheap | part
    assert tally("What share of the cheap ones is done?", "depots.pdf").headline.line == "Share: 50% (2 of 4)"


def test_an_exclusion_settles_a_dispute_and_costs_no_request(ask, server, home, tmp_path):
    server.script |= {"find": naming("Harbour Bridge|North Clinic"), "check": saying_yes_to("^Harbour")}
    server.script["understand"] = understood("tally", noun="projects", description="finished projects")
    with Workspace(home, server.settings()) as workspace:
        document = workspace.add(flow(tmp_path / "a.pdf", *(part for name in WORKS for part in (heading(name), PROSE))))
        question = "Which projects are finished?"
        turn = Turn(question, None, workspace.ask(question), digests={document.name: document.digest})
        correcting.exclude(workspace, turn, turn.answer.items[1:])
        again = workspace.ask(question)
    assert (codes(turn.answer), names(again), again.warnings) == (["model_judged"], ["Harbour Bridge"], [])
    assert (len(server.of("find")), len(server.of("check"))) == (1, 1)


def test_an_exclusion_holds_for_its_question_however_the_model_reads_it_and_for_no_other(server, home, tmp_path):
    def asked(question, description, pattern):
        server.script |= {"find": naming(pattern), "check": saying_yes_to(f"^({pattern})")}
        server.script["understand"] = understood("tally", noun="projects", description=description)
        return workspace.ask(question)

    with Workspace(home, server.settings()) as workspace:
        document = workspace.add(flow(tmp_path / "a.pdf", *(part for name in WORKS for part in (heading(name), PROSE))))
        question = "Which projects are finished?"
        first = asked(question, "finished projects", "Harbour Bridge|North Clinic")
        correcting.exclude(workspace, Turn(question, None, first, digests={"a.pdf": document.digest}), first.items[1:])
        again = asked(question, "completed works", "Harbour Bridge|North Clinic|Old Mill")
        others = asked("Which projects are unfinished?", "unfinished projects", "North Clinic|River Park")
    assert (names(again), names(others)) == (["Harbour Bridge", "Old Mill"], ["North Clinic", "River Park"])


def neighbours_cost(call):
    bridge, clinic, *others = priced(call)["items"]
    return {"items": [bridge, clinic | {"values": bridge["values"]}, *others]}


def citing_a_total(pattern, figure):
    return lambda call: naming(pattern, stated={"block": call.block_of(figure), "text": figure.split()[-1]})(call)


@pytest.mark.parametrize(
    ("question", "document", "things", "script", "code"),
    [
        (
            "How many risks concern flooding?",
            "risks.pdf",
            {},
            {"find": citing_a_total(r"Fire in hall \d", "five")},
            "model_judged",
        ),
        (
            "How many risks are there?",
            "risks.pdf",
            {},
            {"find": citing_a_total("Fire in hall [012]", "hall 3")},
            "model_judged",
        ),
        (
            "What do they cost?",
            "works.pdf",
            {"compute": "sum", "compute_on": "cost"},
            {"find": neighbours_cost},
            "unsupported_claim",
        ),
        ("What share is finished?", "works.pdf", {"compute": "share"}, {"find": priced}, "model_failed"),
        (
            "What is the total budget?",
            "depots.pdf",
            {"compute": "sum", "compute_on": "budget"},
            {"plan": lambda call: {"sets": call.id_of("Column “Notes”", "set")}},
            "condition_not_applied",
        ),
    ],
)
def test_a_slip_that_names_only_real_items_is_still_warned_of(tally, server, question, document, things, script, code):
    server.script |= script | {"check": saying_yes_to("."), "answer": "NOT_FOUND"}
    assert code in codes(tally(question, document, things=things))


def test_a_condition_that_no_record_meets_gives_0(tally, server, judging):
    server.script["judge"] = saying_yes_to("^$", "item")
    assert (tally("How many projects are finished?", "depots.pdf").count, len(server.calls)) == (0, 3)


def test_unlike_names_are_not_merged_in_silence_and_a_borrowed_name_leaves_with_its_document(
    ask, server, library, home, tmp_path
):
    for name in ("Zebulon Chen", "Ann Park"):
        library.add(flow(tmp_path / f"{name[0]}.pdf", f"Present was {name}."))
    server.script |= {"find": naming(r"\w+ (?:Chen|Park)"), "understand": understood("tally", noun="people", once=True)}
    server.script["reconcile"] = lambda call: {"same": [sorted([1, 2], key=lambda n: f"[{n}] Zeb" not in call.data)]}
    assert "Ann Park as Zebulon Chen" in ask("Who came?", home=home).warnings[0].message
    library.remove("Z.pdf")
    assert not any("Zebulon" in example for found in library.sets() for example in found.examples)


def test_a_failed_call_makes_a_minimum_which_asking_again_mends(tally, server, judging, monkeypatch):
    monkeypatch.setattr("doctally.llm.judging.ITEMS_AT_ONCE", 60)
    sound = server.script["judge"]
    server.script["judge"] = lambda call: "{" if "Depot 66" in call.data else sound(call)
    answer = tally("How many projects are finished?", "depots.pdf")
    assert (answer.headline.line, answer.complete) == ("At least 40 projects in depots.pdf", False)
    assert "no verdict on 6" in answer.warnings[0].message
    server.script["judge"] = sound
    assert (tally("How many projects are finished?", "depots.pdf").count, len(server.of("judge"))) == (44, 3)


@pytest.fixture
def stuck(server):
    server.script |= {"plan": {"sets": []}, "find": naming(r"the (\w+) ran aground"), "reconcile": {"same": []}}
    server.script["check"] = saying_yes_to(f"^({'|'.join(VESSELS)})\n")
    return {"noun": "vessels", "description": "vessels that got stuck"}


def test_a_long_document_is_read_in_pieces_and_a_name_in_two_counts_once(tally, server, stuck):
    answer = tally(STUCK, "log.pdf", things=stuck, settings=SMALL | {"llm_scan_limit": 50})
    assert (names(answer), answer.complete, len(server.of("find")) > 2) == (VESSELS, True, True)
    assert answer.items[3].evidence[0].quote == "Later the Dauntless ran aground near the pier."
    assert "Still give the items" in server.of("find")[0].body["messages"][0]["content"]
    events = tally("How often did one get stuck?", "log.pdf", things=stuck | {"once": False}, settings=SMALL)
    assert events.count == 9


def test_a_long_scan_asks_first_and_one_with_a_failed_piece_says_what_it_missed(tally, server, stuck):
    options = {"things": stuck, "settings": SMALL | {"llm_scan_limit": 2}}
    server.script |= {"answer": "NOT_FOUND"}
    asked = tally(STUCK, "log.pdf", **options)
    assert re.search(r"read all of log.pdf \(\d pages\) for vessels. That takes \d+ requests", asked.offers[0].message)
    assert not server.of("find")
    sound = server.script["find"]
    server.script["find"] = lambda call: Reply(status=400) if "Calypso ran" in call.data else sound(call)
    answer = tally(STUCK, "log.pdf", scan=True, **options)
    assert ("Calypso" in names(answer), "Halcyon" in names(answer)) == (False, True)
    assert (answer.text.startswith(f"At least {answer.count} "), answer.complete) == (True, False)
    assert re.search(r"did not read pages? [\d–]+ of log.pdf", answer.warnings[0].message)


def test_a_plan_whose_items_fail_the_second_look_gives_way_to_reading(tally, server, stuck):
    server.script["plan"] = {"sets": [1]}
    server.script["check"] = [saying_yes_to("^$"), server.script["check"]]
    answer = tally(STUCK, "log.pdf", things=stuck, settings=SMALL, scan=True)
    assert (tasks(server)[:4], names(answer)) == (["understand", "plan", "check", "find"], VESSELS)


def test_names_are_reconciled_across_documents(tally, server):
    def reconcile(call):
        return {"same": [[int(number) for number in re.findall(r"\[(\d+)\] \w+ Chen", call.data)]]}

    server.script |= {"find": naming(r"[A-Z]\w+ (?:Lee|Chen|Park)"), "reconcile": reconcile, "check": saying_yes_to("")}
    meetings = [f"{month}.pdf" for month in ATTENDANCE]
    assert names(tally("Who came?", *meetings, things={"noun": "people"})) == ["Ann Lee", "Robert Chen", "Cy Park"]
    answer = tally("Who came every time?", *meetings, things={"noun": "people", "in_every_document": True})
    assert (names(answer), answer.items[0].aliases, len(answer.items[0].evidence)) == (["Robert Chen"], ["Bob Chen"], 3)


def test_each_document_may_be_one_thing(tally, server):
    def reply(call):
        at, text = next(iter(call.blocks.items()))
        month = {"field": "month", "block": at, "text": text.split()[-1]}
        return {"items": [{"block": at, "name": "A meeting", "is_document": True, "values": [month]}]}

    server.script |= {"find": reply, "check": saying_yes_to(r"^\w+\.pdf")}
    answer = tally("Which meetings were held?", "march.pdf", "may.pdf", things={"noun": "meetings", "show": ["month"]})
    assert answer.table.rows == [["march.pdf", "march"], ["may.pdf", "may"]]


def test_a_figure_that_the_text_states_is_looked_up(ask, server):
    question, scope = "How many staff does the trust employ?", ["Board_Minutes.pdf"]
    server.script["answer"] = lambda call: f"It employs 86 staff [{call.id_of('86')}]."
    server.script["find"] = lambda call: {"items": [], "stated": {"block": call.block_of("86"), "text": "86"}}
    for kind in ("fact", "tally"):
        server.script["understand"] = understood(kind, noun="staff")
        answer = ask(question, scope)
        assert (answer.text, answer.warnings) == ("It employs 86 staff [1].", [])
    assert tasks(server) == ["understand", "answer", "understand", "find", "answer"]


def test_a_figure_that_no_search_finds_is_given_from_the_reading(ask, server):
    server.script |= {"understand": understood("fact", noun="heads"), "answer": "NOT_FOUND"}
    server.script["find"] = lambda call: {"items": [], "stated": {"block": call.block_of("86"), "text": "86"}}
    answer = ask("What is the trust's headcount?", ["Board_Minutes.pdf"], settings={"min_confidence": 1})
    assert (answer.text.partition("\n")[0], codes(answer)) == ("86", ["low_confidence"])


def test_a_few_examples_do_not_stand_in_for_a_stated_figure(ask, server):
    def reply(call):
        at = call.block_of("86")
        return {"items": [{"block": at, "name": "staff"}], "stated": {"block": at, "text": "86"}}

    server.script |= {"understand": understood("tally", noun="staff"), "find": reply}
    server.script["answer"] = lambda call: f"It employs 86 staff [{call.id_of('86')}]."
    assert ask("How many staff does the trust employ?", ["Board_Minutes.pdf"]).text == "It employs 86 staff [1]."


def test_things_that_the_text_does_not_tell_of_are_not_found(tally, server):
    server.script |= {"find": {"items": [], "tells": False}, "answer": "NOT_FOUND"}
    answer = tally("How many penguins are there?", "log.pdf", things={"noun": "penguins"})
    assert (answer.status, len(server.calls) <= 3) == ("not_found", True)


def test_replies_and_sets_leave_with_their_document(ask, server, library, home, tmp_path, stuck):
    library.add(flow(tmp_path / "log.pdf", "Later the Aurora ran aground near the pier."))
    server.script["understand"] = understood("tally", **stuck)
    assert ask(STUCK, home=home, settings={"llm_key": "sk-secret"}).count == 1
    assert not any(b"sk-secret" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    library.remove("log.pdf")
    left = "SELECT (SELECT count(*) FROM replies), (SELECT count(*) FROM record_sets)"
    assert sqlite3.connect(home / "library.sqlite3").execute(left).fetchone() == (0, 0)
