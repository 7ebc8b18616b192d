"""The web app, driven in Chromium."""

import re
import threading

import pytest
from browsers import CHROMIUM, ask, open_app
from conftest import SAMPLES
from pdfs import flow, heading, item
from playwright.sync_api import expect
from scripted import Reply

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="No chromium on PATH: install it to run the browser tests")


@pytest.fixture
def page(home):
    with open_app(home) as page:
        yield page


def test_upload_ask_and_filter(page, tmp_path):
    marked_up = "The gate code is ![x](http://127.0.0.2/x.png) :red[7] &lt;b&gt;8&lt;/b&gt; for $5 and $10."
    (tmp_path / "empty.pdf").touch()
    files = [
        tmp_path / "empty.pdf",
        SAMPLES / "Project_Details.pdf",
        flow(tmp_path / "*gate*.pdf", marked_up),
    ]
    page.goto("/")
    page.locator("input[type=file]").set_input_files([*files, flow(tmp_path / "locked.pdf", "Hello", encrypt="key")])
    expect(page.get_by_text("Cannot read empty.pdf: the file is empty.")).to_be_visible()
    expect(page.get_by_text("Added *gate*.pdf")).to_be_visible()
    expect(page.get_by_text("keeps an unlocked copy")).to_be_visible()
    page.get_by_role("textbox", name="Password").fill("key")
    page.get_by_role("button", name="Unlock").click()
    expect(page.get_by_text("Added locked.pdf")).to_be_visible()

    answer = ask(page, "How many projects are mentioned in Project_Details.pdf?")
    expect(answer).to_contain_text("4 projects in Project_Details.pdf")
    expect(answer).to_contain_text("exhaustive")
    expect(answer).to_contain_text("Smart Healthcare Management System")

    page.get_by_role("combobox").click()
    page.get_by_role("option", name="*gate*.pdf").click()
    expect(ask(page, "Who leads the traffic project?")).to_contain_text("do not seem to answer")
    expect(ask(page, "What is the gate code?")).to_contain_text(":red[7] <b>8</b> for $5 and $10")


def test_another_reading_of_a_tally_can_be_chosen(page, tmp_path):
    floods, fires = [item(f"Flood in zone {n}") for n in range(3)], [item(f"Fire in hall {n}") for n in range(5)]
    path = flow(tmp_path / "risks.pdf", heading("Outdoor risks"), *floods, heading("Indoor risks"), *fires)
    page.goto("/")
    page.locator("input[type=file]").set_input_files(path)
    expect(page.get_by_text("Added risks.pdf")).to_be_visible()
    answer = ask(page, "How many risks are there?")
    answer.get_by_text("Other readings").click()
    count = answer.get_by_text(re.compile(r"^\d+: ")).first.inner_text().partition(":")[0]
    expect(answer).not_to_contain_text(f"{count} risks in risks.pdf")
    answer.get_by_role("button", name="Use this").first.click()
    expect(answer).to_contain_text(f"{count} risks in risks.pdf")


def test_the_documents_page_opens_first_loads_the_samples_and_removes_one(page):
    page.goto("/documents")
    page.get_by_role("button", name="Load the samples").click()
    expect(page.get_by_text("Added Travel_Policy.pdf")).to_be_visible()
    remove = page.get_by_role("button", name="Remove")
    expect(remove).to_have_count(3)
    remove.first.click()
    page.get_by_role("button", name="Remove for good").click()
    expect(remove).to_have_count(2)
    expect(page.get_by_test_id("stMain")).not_to_contain_text("Board_Minutes.pdf")


def test_a_written_answer_streams_and_the_web_is_offered(server, samples_home, monkeypatch):
    for name, value in {"LLM": "ollama:tiny", "LLM_URL": server.url, "SEARXNG_URL": server.url}.items():
        monkeypatch.setenv(f"DOCTALLY_{name}", value)
    pause, text = threading.Event(), "Clara Jennings ![x](http://127.0.0.2/x.png)owns it [{}], you see."
    server.script["answer"] = lambda call: Reply(text.format(call.id_of("Jennings")), pause=pause)
    with open_app(samples_home) as page:
        page.goto("/")
        answer = ask(page, "Who is the owner of the travel policy?")
        expect(answer).to_contain_text("Clara Jennings owns it [1]")
        expect(answer).not_to_contain_text("written by")
        pause.set()
        expect(answer).to_contain_text("written by ollama:tiny")

        question = "What is the capital of Peru?"
        server.script |= {"follow_up": {"question": question}, "better_search": {"question": question}}
        server.script["answer"] = lambda call: "Lima [1]." if "Lima" in call.data else "NOT_FOUND"
        server.script["search"] = {"results": [{"url": "https://atlas.example/", "title": "Peru", "content": "Lima"}]}
        answer = ask(page, question)
        answer.get_by_role("button", name="Search the web").click()
        expect(answer).to_contain_text("From the web: Lima [1].")
        expect(answer.locator("a[href='https://atlas.example/']")).to_have_count(1)
