"""Turning a model on: the invitation, a server's list of models, and a download into Ollama."""

import pytest
from scripted import PROVIDERS, Reply

from doctally import DoctallyError
from doctally.events import ignore
from doctally.llm import endpoint_of, installed
from doctally.workspace import invitation


@pytest.mark.parametrize("provider", PROVIDERS)
def test_models_are_listed_with_the_servers_own_key_alone(server, provider, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "for-another")
    server.script["models"] = ["tiny large", ""]
    assert installed.models_at(endpoint_of(server.settings(provider, llm_key="its-own"))) == ["large", "tiny"]
    assert installed.models_at(endpoint_of(server.settings(provider))) == []
    assert [("its-own" in str(sent), "for-another" in str(sent)) for sent in server.listings] == [
        (True, False),
        (False, False),
    ]
    assert ("anthropic-version" in server.listings[0]) == (provider == "anthropic")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=401), "needs an API key"),
        (Reply(status=307, headers={"location": "/v1/models"}), "HTTP 307"),
        (Reply(raw="<html>"), "malformed"),
        (Reply(raw="{}"), "malformed"),
    ],
)
def test_a_list_that_fails_names_the_cause(server, reply, cause):
    server.script["models"] = reply
    with pytest.raises(DoctallyError, match=cause):
        installed.models_at(endpoint_of(server.settings()))
    assert len(server.listings) == 1


def test_a_download_reports_its_progress(server):
    server.script["pull"], events = Reply(), []
    installed.pull(endpoint_of(server.settings()), "small", events.append)
    assert [event.fraction for event in events] == [None, 0, 0.4, 1, 1]
    assert (events[2].message, server.calls[0].body) == ("Downloading small: 2.0 of 5.0 GB", {"model": "small"})


@pytest.mark.parametrize(
    ("ending", "cause"), [("error", "disk is full"), ("close", "broke off"), ("reset", "broke off")]
)
def test_a_download_is_done_only_when_ollama_says_so(server, ending, cause):
    server.script["pull"] = Reply("The disk is full", ending=ending)
    with pytest.raises(DoctallyError, match=cause):
        installed.pull(endpoint_of(server.settings()), "small", ignore)


def test_the_command_line_says_what_a_model_would_add_only_to_a_doubtful_count(run, server, samples_home, monkeypatch):
    def is_invited(question):
        return invitation.AFTER_A_DOUBT in run("ask", question, "--doc", "Travel_Policy.pdf", "--home", samples_home)[1]

    assert [is_invited("How many cities are beautiful?"), is_invited("Who is the owner?")] == [True, False]
    monkeypatch.setenv("DOCTALLY_LLM", "ollama:tiny")
    monkeypatch.setenv("DOCTALLY_LLM_URL", server.url)
    assert not is_invited("How many cities are beautiful?")
