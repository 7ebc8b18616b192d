"""The web app, driven in Chromium."""

import io
import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from browsers import ask, choose, click, download, select_row
from conftest import UNLIKE_SAMPLES
from filelock import FileLock
from openpyxl import load_workbook
from pdfs import PROSE, flow, heading, item
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.forward_msg_queue import ForwardMsgQueue

from doctally.store import chats
from doctally.store.chats import Turn
from doctally.ui.server import keep_replies_over_reruns

MARKED_UP = "![x](http://127.0.0.2/x.png) :red[7] <b>8</b> for $5 and $10"
PROJECTS = "How many projects are in Project_Details.pdf?"


@pytest.fixture
def library(workspace):
    for path in UNLIKE_SAMPLES:
        workspace.add(path)
    return workspace


@pytest.mark.parametrize("reply", ["file_urls_response", "backend_operation_response"])
def test_a_rerun_does_not_drop_the_reply_that_the_browser_waits_for(reply):
    keep_replies_over_reruns()
    queue, message = ForwardMsgQueue(), ForwardMsg(**{reply: {}})
    queue.enqueue(message)
    queue.clear(retain_lifecycle_msgs=True)
    assert queue.flush() == [message]


def test_a_count_is_checked_corrected_and_exported_and_survives_a_reload(app, library):
    page = app()
    click(page, re.compile("How many projects are there"))  # a suggestion
    answer, panel = page.get_by_test_id("stChatMessage").nth(1), page.locator(".st-key-evidence")
    expect(answer).to_contain_text("4 projects in Project_Details.pdf")
    select_row(answer, 1)
    expect(panel).to_contain_text("Smart Healthcare Management System")
    expect(panel.get_by_alt_text("Page 2")).to_be_visible()
    expect(panel.locator("mark")).to_be_in_viewport()
    click(panel, "Previous page")
    expect(panel.get_by_alt_text("Page 1")).to_be_visible()
    expect(panel.locator("mark")).to_have_count(0)

    click(panel, "Correct")
    click(page, "Save the correction")
    expect(answer).to_contain_text("3 projects in Project_Details.pdf")
    expect(panel).to_contain_text("E-Learning")  # the check goes on with the next item
    assert library.ask(PROJECTS).count == 3
    page.reload()
    expect(answer).to_contain_text("Excluded “Smart Healthcare Management System”")

    assert download(page, answer, "CSV").decode("utf-8-sig").count("Project_Details.pdf") == 3
    rows = list(load_workbook(io.BytesIO(download(page, answer, "XLSX")))["Items"].values)
    assert [row[rows[0].index("Budget ($)")] for row in rows[1:]] == [1_200_000, 800_000, 1_500_000]
    assert b"Correction: Excluded" in download(page, page, "Export")
    click(answer, "Undo")
    expect(answer).to_contain_text("4 projects in Project_Details.pdf")
    expect(ask(page, "Compare timelines of all projects").get_by_test_id("stVegaLiteChart")).to_be_visible()


def test_the_filter_text_that_stays_text_and_a_removed_document(app, library, tmp_path):
    (path := tmp_path / "*gate* :smile:.txt").write_text(f"Gates\n\nThe gate code is {MARKED_UP}.")
    library.add(path)
    page = app()
    choose(page, page.get_by_test_id("stMultiSelect"), path.name)
    expect(ask(page, MARKED_UP)).to_contain_text("How this was answered")
    expect(ask(page, "Who leads the traffic project?")).to_contain_text("do not seem to answer")
    expect(page.locator(".st-key-chat-open")).to_contain_text(
        re.compile(r"!\[x\]\(http:.?//127.0.0.2/x.png\) :.?red\[")
    )
    answer = ask(page, "What is the gate code?")
    expect(answer).to_contain_text(MARKED_UP)
    expect(answer).to_contain_text(f"Asked of {path.name}")
    click(answer, re.compile(r"\*gate\* :.?smile"))
    expect(page.locator(".st-key-evidence mark")).to_contain_text(MARKED_UP)

    page.get_by_role("link", name="Documents").click()
    card = page.locator("[class*=st-key-document-]").filter(has_text="*gate*")
    assert download(page, card, "Download") == path.read_bytes()
    click(card, "Remove")
    click(page, "Remove for good")
    expect(card).to_have_count(0)
    page.get_by_role("link", name="Chat").click()
    click(answer, re.compile(r"\*gate\*"))
    expect(page.locator(".st-key-evidence")).to_contain_text("has been removed from the library")
    expect(ask(page, "What is the gate code?")).to_contain_text("There is no document named")


def test_sessions_keep_their_own_chats_which_can_be_renamed_and_deleted(app, library, tmp_path):
    floods, fires = [item(f"Flood in zone {n}") for n in range(3)], [item(f"Fire in hall {n}") for n in range(5)]
    library.add(flow(tmp_path / "risks.pdf", heading("Outdoor risks"), *floods, heading("Indoor risks"), *fires))
    page, other = app(), app()
    answer = ask(page, "How many risks are in risks.pdf?")
    expect(ask(other, "Who seconded the motion?")).to_contain_text("James Whitfield")
    reading = answer.get_by_role("button", name=re.compile(r"\d+:")).first
    count = re.search(r"\d+", reading.inner_text())[0]
    expect(answer).not_to_contain_text(f"{count} risks in risks.pdf")
    reading.click()
    expect(answer).to_contain_text(f"{count} risks in risks.pdf")
    expect(page.get_by_test_id("stChatMessage")).to_have_count(2)
    expect(ask(page, "List them")).to_contain_text(f"{count} risks in risks.pdf")

    click(other, "Rename")
    other.get_by_role("textbox", name="Name").fill("Motions")
    click(other, "Save")
    expect(other.locator(".st-key-chat-open")).to_contain_text("Motions")
    click(other, "Delete")
    click(other, "Delete for good")
    expect(other.get_by_test_id("stChatMessage")).to_have_count(0)
    expect(other.get_by_test_id("stSidebar")).not_to_contain_text("Motions")


def test_several_sessions_ask_during_an_ingest_while_the_command_line_works(app, library, run, tmp_path):
    expected = {
        "What is the hotel limit in London?": "€210",
        "What is the hotel limit in Berlin?": "€150",
        "How much are meals per day in Singapore?": "€70",
    }
    page, sessions = app(), {question: app(width=400, height=500) for question in expected}
    for session in sessions.values():
        expect(session.get_by_text("Try one of these")).to_be_visible()
    page.locator("input[type=file]").set_input_files(flow(tmp_path / "long.pdf", *[PROSE] * 150))
    answers = {question: ask(session, question) for question, session in sessions.items()}
    assert run("--home", app.home, "add", flow(tmp_path / "cli.pdf", "Location: Lisbon"))[0] == 0
    assert "Lisbon" in run("--home", app.home, "ask", "List all locations", "--doc", "cli.pdf")[1]
    assert run("--home", app.home, "remove", "cli.pdf")[0] == 0
    for question, answer in answers.items():
        expect(answer.locator(".dt").first).to_contain_text(expected[question])
        expect(sessions[question].get_by_test_id("stChatMessage")).to_have_count(2)
    expect(page.get_by_text("Added long.pdf")).to_be_visible()
    expect(ask(page, "Which documents mention Lisbon?")).to_contain_text("0 documents")


def test_explore_leads_from_a_name_to_its_page(app, library):
    page = app("/explore")
    page.get_by_text("People", exact=True).click()
    page.get_by_placeholder("A name or a word").fill("priya")
    expect(page.get_by_text("1 found.")).to_be_visible()
    select_row(page, 0)
    expect(page.locator(".st-key-evidence").get_by_alt_text("Page 2")).to_be_visible()
    assert b"Names are recognised automatically" in download(page, page, "CSV")


def saved_chat(library, title, turns):
    with library.transaction() as db:
        chat, digests = None, {own.name: own.digest for own in library.documents()}
        for turn in turns:
            chat, _ = chats.append(db, chat, replace(turn, digests=digests))
        chats.rename(db, chat, title)
    return chat


def test_a_long_chat_draws_two_answers_and_any_earlier_one_can_be_checked(app, library):
    tally = library.ask("How many projects per location?", ["Project_Details.pdf"])
    drawn = {}
    for length in (2, 200):
        chat = saved_chat(library, f"{length} turns", [Turn(f"Question {n}.", None, tally) for n in range(length)])
        page = app(f"/?chat={chat}")
        expect(page.locator(".st-key-chat-open")).to_contain_text(f"{length} turns")  # which is drawn last
        expect(page.get_by_test_id("stDataFrame")).to_have_count(4)
        drawn[length] = page.locator(".stChatMessage .stElementContainer").count()
    assert drawn[200] == drawn[2] + 2 * 6  # six folded turns, of a question and a line each

    click(page, "Earlier questions (192)")
    expect(page.get_by_text("Question 184.")).to_be_attached()
    click(page, "First")
    first = page.locator("[class*=st-key-turn-]").filter(has_text="Question 0.")
    click(first, "Open")
    click(first, "Check the items")
    expect(page.locator(".st-key-evidence").get_by_alt_text("Page 1")).to_be_visible()
    expect(page.get_by_test_id("stDataFrame")).to_have_count(4)
    assert download(page, first, "CSV").startswith("Location".encode("utf-8-sig"))
    assert download(page, page, "Export").count(b"## Question") == 200


def test_on_a_phone_a_chat_is_found_by_its_answer_and_the_sidebar_closes(app, library):
    turns = [Turn("Who is the owner?", None, library.ask("Who is the owner?", ["Travel_Policy.pdf"]))]
    turns += [Turn("Later", None, asked=datetime(2020, 5, 4, 12, tzinfo=UTC))] * 9
    saved_chat(library, "Ownership", turns)
    phone = app(width=390, height=800)
    sidebar = phone.get_by_test_id("stSidebar")
    expect(phone.get_by_text("Try one of these")).to_be_visible()
    expect(sidebar.get_by_text("Ownership")).to_be_attached()
    phone.get_by_test_id("stExpandSidebarButton").click()
    sidebar.get_by_role("link", name="Explore").click()
    expect(sidebar).to_have_attribute("data-collapsed", "true")
    expect(phone.get_by_text("People", exact=True)).to_be_visible()

    phone.get_by_test_id("stExpandSidebarButton").click()
    sidebar.get_by_placeholder("Search the chats").fill("zebra")
    expect(sidebar).to_contain_text("No chat has those words.")
    sidebar.get_by_placeholder("Search the chats").fill("jennings owner")
    expect(sidebar).to_contain_text("4 May 2020")
    click(sidebar, "Ownership")
    expect(sidebar).to_have_attribute("data-collapsed", "true")
    expect(phone.locator(".st-key-title")).to_contain_text(re.compile("Ownership.*May 2020"))
    expect(phone.get_by_test_id("stChatMessage").last).to_contain_text("Clara Jennings")


def test_whoever_is_in_a_chat_that_is_deleted_is_told(app, library):
    chat = saved_chat(library, "Doomed", [Turn("First", None)])
    waiting, idle, page = (app(f"/?chat={chat}") for _ in range(3))
    expect(idle.locator(".st-key-title")).to_contain_text("Doomed")
    expect(waiting.locator(".st-key-title")).to_contain_text("Doomed")
    with FileLock(app.home / "lock"):  # a search waits for it
        expect(ask(waiting, "Who seconded the motion?").get_by_role("button", name="Stop")).to_be_visible()
        click(page, "Delete")
        click(page, "Delete for good")
        expect(page.get_by_text("Try one of these")).to_be_visible()
        expect(waiting.get_by_text("The chat “Doomed” has been deleted")).to_be_visible()
    expect(page.get_by_text("has been deleted")).to_have_count(0)

    ask(idle, "Who is the owner of the travel policy?")
    expect(idle.get_by_text(re.compile("“Doomed” has been deleted.*started a new chat"))).to_be_visible()
    expect(idle.get_by_test_id("stChatMessage").nth(1)).to_contain_text("Clara Jennings")
    page.goto(f"{app.address}/?chat={chat}")
    expect(page.get_by_text("That chat has been deleted")).to_be_visible()
