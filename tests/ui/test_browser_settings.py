"""The Settings page, driven in Chromium."""

import json
import re
import threading

import pytest
from browsers import ask, click
from conftest import SAMPLES
from pdfs import PROSE, flow
from playwright.sync_api import expect
from scripted import Reply, understood

from doctally import Settings
from doctally.workspace import invitation, preferences

SAVED = "Saved. It holds"
CONTEXT, FACTS, GENERAL = "Context, in tokens", "Candidates for a fact", "Candidates for a general question"


@pytest.fixture
def home(app):
    return app.home


@pytest.fixture
def open_settings(app, home, workspace):
    """It first saves what it is given, as another process would."""
    workspace.add(SAMPLES / "Travel_Policy.pdf")

    def open_settings(**saved):
        preferences.save(Settings(home=home), **saved)
        return app("/settings")

    return open_settings


@pytest.fixture
def stored(home):
    return lambda: json.loads(preferences.file_for(home).read_text())


def field(page, title):
    return page.get_by_role("textbox", name=re.compile(f"^{title}"))


def save(page, entries, outcome=SAVED):
    """With the first Save that is in view."""
    for title, text in entries.items():
        field(page, title).fill(text)
    expect(page.get_by_text(outcome).filter(visible=True)).to_have_count(0)
    click(page, "Save")
    expect(page.get_by_text(outcome).filter(visible=True)).to_have_count(1)


def test_a_model_is_entered_by_keyboard_and_its_key_stays_with_its_server(open_settings, stored, server):
    page = open_settings()
    expect(page.get_by_text("Nothing leaves this machine")).to_be_visible()
    page.get_by_text("OpenAI or compatible").click()
    field(page, "Model").click()
    for text in ("tiny", "sk-typed", server.url):
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):  # past the numbers and the list, to Save
        page.keyboard.press(key)
    expect(page.get_by_text(SAVED)).to_be_visible()
    connection = {"llm": "openai:tiny", "llm_key": "sk-typed", "llm_url": server.url}
    assert stored() == connection
    expect(field(page, "API key")).to_have_value("")

    server.script["models"] = "tiny"
    for host in ("localhost", "127.0.0.1"):  # to Doctally, the first is another server
        field(page, "Server").fill(f"http://{host}:{server.server_port}")
        listing = page.get_by_role("button", name=re.compile(f"List the models.*{host}"))
        expect(listing).to_be_visible()
        expect(page.get_by_text("Models on this server")).to_have_count(0)
        listing.click()
        expect(page.get_by_text("Models on this server")).to_be_visible()
    assert [sent.get("authorization") for sent in server.listings] == [None, "Bearer sk-typed"]

    save(page, {"Server": f"{server.url}/"})
    expect(field(page, "Server")).to_have_value(server.url)
    assert stored()["llm_key"] == "sk-typed"
    save(page, {"Server": f"{server.url}/other"}, f"The key for {server.url}/v1 has been removed")
    assert "llm_key" not in stored()
    save(page, {"API key": "sk-other"})
    page.get_by_text("Remove the stored key").click()
    save(page, {}, "has been removed")
    assert "llm_key" not in stored()
    page.get_by_text("None", exact=True).click()
    save(page, {})
    assert stored() == {}


def test_a_number_is_stored_as_shown_or_refused_and_can_be_cleared(open_settings, stored, server):
    connection = {"llm": "ollama:tiny", "llm_url": server.url}
    page = open_settings(**connection, specific_k=7, general_k=9)
    refusal = f"Nothing was saved. “{CONTEXT}” must be a whole number from 2,048 up."
    save(page, {"Model": "other", CONTEXT: "1000"}, refusal)
    assert (stored()["llm"], "llm_context" in stored()) == ("ollama:tiny", False)
    save(page, {"Model": "tiny", CONTEXT: "4,096"})
    assert stored()["llm_context"] == 4096
    save(page, {CONTEXT: ""})
    assert "llm_context" not in stored()

    page.get_by_role("tab", name="Retrieval").click()
    field(page, FACTS).fill("")
    click(page, "Save")
    expect(field(page, FACTS)).to_have_value("20")
    assert stored() == connection | {"general_k": 9}
    click(page, "Restore the defaults")
    expect(field(page, GENERAL)).to_have_value("50")
    assert stored() == connection


def test_one_save_does_not_undo_another(open_settings, stored, home, server):
    first, second = open_settings(llm="ollama:tiny", llm_url=server.url), open_settings()
    field(second, "API key").fill("sk-for-the-first-server")
    expect(second.get_by_text("not stored yet")).to_be_visible()
    save(first, {"Server": f"{server.url}/other"})
    click(second, "Test the connection")
    expect(second.get_by_text("ollama:tiny answers in")).to_be_visible()  # which the other address would not
    save(second, {}, "Somebody has meanwhile chosen")
    assert "llm_key" not in stored()
    save(second, {})
    assert (stored()["llm_url"], stored()["llm_key"]) == (server.url, "sk-for-the-first-server")

    second.get_by_role("tab", name="Retrieval").click()
    field(second, GENERAL).fill("30")
    expect(second.get_by_text("not stored yet")).to_be_visible()
    preferences.save(Settings(home=home), specific_k=7)
    save(second, {})
    expect(field(second, FACTS)).to_have_value("7")
    assert (stored()["specific_k"], stored()["general_k"]) == (7, 30)


def test_an_error_names_the_field_that_mends_it(open_settings, tmp_path):
    page = open_settings(max_pages=1)
    path = flow(tmp_path / "long.pdf", *[PROSE] * 30)
    page.get_by_role("link", name="Documents").click()
    page.get_by_role("heading", name="Documents").wait_for()
    page.locator("input[type=file]").first.set_input_files(path)
    expect(page.get_by_text("(“Most pages in a file”). See Settings › Files.")).to_be_visible()
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("tab", name="Files").click()
    save(page, {"Most pages in a file": "50"})
    page.get_by_role("link", name="Documents").click()
    page.get_by_role("heading", name="Documents").wait_for()
    page.locator("input[type=file]").first.set_input_files(path)
    expect(page.get_by_text(re.compile("Added.*long"))).to_be_visible()


def test_a_model_is_tested_and_its_answer_streams_once(open_settings, server):
    server.script["understand"] = [Reply(status=401), understood()]
    server.remote_host = "https://cloud.example"
    page = open_settings(searxng_url=server.url)
    page.get_by_text("Ollama", exact=True).click()
    save(page, {"Server": server.url}, "“Model” needs the model's name.")
    field(page, "Model").fill("tiny")
    click(page, "Test the connection")
    expect(page.get_by_text("Put a valid one in “API key”")).to_be_visible()
    click(page, "Test the connection")
    expect(page.get_by_text("ollama:tiny answers in")).to_be_visible()
    save(page, {})
    expect(page.locator(".dt-warning")).to_contain_text("sent to https://cloud.example")
    field(page, "Model").fill("another")
    expect(page.get_by_text(SAVED)).to_have_count(0)
    expect(page.get_by_text("ollama:tiny answers in")).to_have_count(0)

    pause, text = threading.Event(), "Clara Jennings ![x](http://127.0.0.2/x.png)owns it [{}], you see."
    server.script["answer"] = lambda call: Reply(text.format(call.id_of("Jennings")), pause=pause)
    page.get_by_role("link", name="Chat").click()
    answer = ask(page, "Who is the owner of the travel policy?")
    expect(answer).to_contain_text("Clara Jennings owns it [1]")
    page.reload()
    expect(answer).to_contain_text("Writing the answer")
    pause.set()
    expect(answer).to_contain_text("written by ollama:tiny")
    assert len(server.of("answer")) == 1

    question = "What is the capital of Peru?"
    server.script |= {"understand": understood(question=question), "better_search": {"question": question}}
    server.script["answer"] = lambda call: "Lima [1]." if "Lima" in call.data else "NOT_FOUND"
    server.script["search"] = {"results": [{"url": "https://atlas.example/", "title": "Peru", "content": "Lima"}]}
    answer = ask(page, question)
    click(answer, "Search the web")
    expect(answer).to_contain_text("From the web: Lima [1].")
    expect(answer.locator("a[href='https://atlas.example/']")).to_be_visible()


def test_a_doubtful_count_leads_to_a_model_that_is_listed_downloaded_and_asked(open_settings, stored, server):
    page = open_settings()
    page.get_by_role("link", name="Chat").click()
    expect(page.get_by_text(invitation.AT_FIRST)).to_be_visible()
    answer = ask(page, "How many cities are beautiful?")
    expect(answer).to_contain_text(invitation.AFTER_A_DOUBT)
    answer.get_by_role("link", name="Set one up").click()

    pause = threading.Event()
    server.script |= {"models": "tiny large", "pull": [Reply("Disk full", ending="error"), Reply(pause=pause)]}
    page.get_by_text("Ollama", exact=True).click()
    field(page, "Server").fill(server.url)
    listing = page.get_by_role("button", name=re.compile(f"List the models.*{server.server_port}"))
    expect(listing).to_be_visible()
    assert (server.listings, server.calls) == ([], [])
    listing.click()
    page.get_by_role("combobox", name="Models on this server").click()
    page.get_by_role("option", name="tiny").click()
    expect(field(page, "Model")).to_have_value("tiny")

    click(page, "Download")
    expect(page.get_by_text("could not download qwen3:8b: Disk full")).to_be_visible()
    click(page, "Download")
    expect(page.get_by_text("2.0 of 5.0 GB")).to_be_visible()
    pause.set()
    expect(page.get_by_text("qwen3:8b is downloaded")).to_be_visible()
    save(page, {})
    assert stored() == {"llm": "ollama:qwen3:8b", "llm_url": server.url}

    del server.script["understand"]
    page.get_by_role("button", name="How many cities are beautiful?").click()
    click(answer, "Ask again with the language model")
    expect(answer).to_contain_text("The language model failed")  # it was asked, and has no script for this
    expect(answer).not_to_contain_text(re.compile("Ask again with|Set one up"))


def test_a_long_scan_waits_for_a_click_and_shows_its_progress(open_settings, server, tmp_path):
    def notes(call):
        return Reply(json.dumps({"points": [{"id": 1, "point": "It pumps water."}]}), pause=pause)

    pause = threading.Event()
    server.script |= {"notes": notes, "summary": "The site pumps water [1]."}
    page = open_settings(llm="openai:tiny", llm_url=server.url, llm_context=2048, llm_scan_limit=1)
    path = tmp_path / "pumps.md"
    path.write_text(
        "".join(f"# Site {n}\n\n{'The site pumps water past gauge 7,654,321. ' * 12}\n\n" for n in range(9))
    )
    page.get_by_role("link", name="Documents").click()
    page.get_by_role("heading", name="Documents").wait_for()
    page.locator("input[type=file]").first.set_input_files(path)
    expect(page.get_by_text(re.compile("Added.*pumps"))).to_be_visible()
    page.get_by_role("link", name="Chat").click()
    expect(page.get_by_text("Try one of these")).to_be_visible()
    expect(page.get_by_text(invitation.AT_FIRST)).to_have_count(0)
    answer = ask(page, "Summarise pumps.md")
    expect(answer.get_by_text(re.compile(r"That takes \d+ requests"))).to_be_in_viewport()
    assert not server.of("notes")
    click(answer, "Start the scan")
    expect(answer.get_by_text("Summarising: part 1 of")).to_be_in_viewport()
    expect(answer.get_by_role("button", name="Start the scan")).to_be_disabled()
    pause.set()
    expect(answer).to_contain_text("written by openai:tiny")


def test_an_evaluation_shows_its_misses_and_a_failed_model(open_settings, server, tmp_path):
    server.script["answer"] = Reply(status=404)
    page = open_settings(llm="ollama:tiny", llm_url=server.url)
    page.get_by_role("tab", name="Evaluation").click()
    asked = {"kind": "fact", "question": "What is the hotel limit in Paris?"}
    (path := tmp_path / "mine.jsonl").write_text("\n".join(json.dumps(asked | {"answers": [n]}) for n in (190, 60)))
    page.locator("input[type=file]").set_input_files(path)
    run = page.get_by_role("button", name=re.compile("Run the evaluation.*mine"))  # once the file has arrived
    run.click()
    expect(page.get_by_text("1 of 2 right, on mine.jsonl")).to_be_visible()
    expect(
        page.get_by_text(re.compile("do not measure the language model.*correct “Model” or “Server”"))
    ).to_be_visible()
    missed = page.get_by_test_id("stDataFrame").last
    missed.scroll_into_view_if_needed()
    expect(missed.get_by_role("gridcell", include_hidden=True)).to_have_text([asked["question"], "60", "€190"])
