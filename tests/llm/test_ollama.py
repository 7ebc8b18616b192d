"""A real Ollama on a port of its own, with a small real model. `make test-llm` runs these.

The model is too weak to be right reliably, so they check the protocol and the fallbacks, and not what it says.
"""

import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager

import browsers
import pytest
from browsers import ask, free_port, wait_for
from conftest import codes

from doctally import Library, Settings
from doctally.events import ignore
from doctally.llm import prompts, replies
from doctally.llm.budget import least_tokens, most_tokens
from doctally.llm.client import LanguageModel

pytestmark = pytest.mark.llm
QUESTION, SCOPE = "Why do the projects need cameras and road sensors?", ["Project_Details.pdf"]
MODELFILE = '''FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
'''
both_endpoints = pytest.mark.parametrize("provider", ["ollama", "openai"])


@contextmanager
def serving(folder):
    port = free_port()
    env = os.environ | {"HOME": str(folder), "OLLAMA_MODELS": str(folder / "models"), "OLLAMA_NO_CLOUD": "1"}
    env["OLLAMA_HOST"] = f"127.0.0.1:{port}"
    with (folder / "log").open("a") as log:
        server = subprocess.Popen(["ollama", "serve"], env=env, stdout=log, stderr=log, start_new_session=True)
    server.env, server.url = env, f"http://127.0.0.1:{port}"
    try:
        wait_for(port)
        yield server
    finally:
        stop(server)


def stop(server):
    if server.poll() is None:
        os.killpg(server.pid, signal.SIGKILL)  # with the process that runs the model
        server.wait()


@pytest.fixture(scope="module")
def folder(tmp_path_factory, chat_model):
    folder = tmp_path_factory.mktemp("ollama")
    shutil.copytree(chat_model, folder / "source")  # Ollama follows no link out of the folder
    (folder / "source" / "Modelfile").write_text(MODELFILE)
    with serving(folder) as server:
        subprocess.run(["ollama", "create", "smol"], cwd=folder / "source", env=server.env, check=True)
    return folder


@pytest.fixture
def ollama(folder):
    with serving(folder) as server:
        yield server


def settings_for(ollama, provider, model="smol"):
    return Settings(llm=f"{provider}:{model}", llm_url=ollama.url, llm_context=4096, final_context_docs=1)


@both_endpoints
def test_an_answer_is_streamed_and_cited(ollama, samples_home, provider):
    events = []
    with Library(samples_home, settings_for(ollama, provider)) as library:
        answer = library.ask(QUESTION, SCOPE, on_event=events.append)
    assert answer.written_by == f"{provider}:smol"
    assert "[1]" in answer.text
    assert answer.citations[0].page == 1
    assert sum(event.kind == "text" for event in events) > 3


@both_endpoints
def test_stopping_the_server_in_mid_answer_leaves_the_built_in_one(ollama, samples, samples_home, provider):
    with Library(samples_home, settings_for(ollama, provider)) as library:
        answer = library.ask(QUESTION, SCOPE, on_event=lambda event: event.kind == "text" and stop(ollama))
    assert (answer.status, answer.written_by, codes(answer)[-1]) == ("answered", None, "model_failed")
    assert "broke off" in answer.warnings[-1].message
    assert "Cameras and road sensors" in answer.text


@both_endpoints
def test_json_follows_its_schema_and_an_unknown_model_is_named(ollama, provider):
    prompt = prompts.better_search("Wie viele Projekte gibt es?", "Our projects")
    assert LanguageModel(settings_for(ollama, provider), ignore).decide(prompt, replies.Reworded)
    unknown = LanguageModel(settings_for(ollama, provider, "nobody"), ignore)
    assert not unknown.write(prompt)
    assert "“nobody” was not found" in unknown.warnings[0].message


@pytest.mark.parametrize(
    ("question", "document"),
    [
        ("How many projects are there?", "Project_Details.pdf"),
        ("How many projects have a budget over $1 million?", "Project_Details.pdf"),
        ("What is the total budget of all projects?", "Project_Details.pdf"),
        ("Who was present?", "Board_Minutes.pdf"),
    ],
)
def test_a_weak_models_count_is_the_built_in_one_or_is_warned_of(ollama, samples, samples_home, question, document):
    with Library(samples_home, settings_for(ollama, "ollama")) as library:
        answer = library.ask(question, [document])
    assert answer.warnings or answer.headline.figure == samples.ask(question, [document]).headline.figure


def test_the_token_budget_errs_upwards(chat_model, samples):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(chat_model / "tokenizer.json"))
    summary = samples.ask("Summarise the documents").text
    for text in (summary, "1,234.50 | 2026-03-04 | AR-17 " * 9, "Größenänderung der Überprüfung", "项目预算是多少"):
        assert least_tokens(text) <= len(tokenizer.encode(text)) <= most_tokens(text)


def test_the_command_line_and_the_page_show_a_cited_answer(ollama, samples_home, run, monkeypatch):
    for name, value in {"LLM": "ollama:smol", "LLM_URL": ollama.url, "FINAL_CONTEXT_DOCS": "1"}.items():
        monkeypatch.setenv(f"DOCTALLY_{name}", value)
    out = run("ask", QUESTION, "--home", samples_home)[1]
    assert re.search(r"(?s)\[1\].*Sources:\n  \[1\] Project_Details.pdf, p. 1.*written by ollama:smol", out)
    with browsers.serving(samples_home) as new_page:
        ask(new_page(), QUESTION).get_by_text("written by ollama:smol").first.wait_for(timeout=120_000)
