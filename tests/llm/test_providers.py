"""Each provider's protocol, and everything that can go wrong on it."""

import json
import logging
from functools import reduce

import pytest
from conftest import codes
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel
from scripted import PROVIDERS, Reply, Server, citing, understood

from doctally import DoctallyError, Library, Settings
from doctally.events import ignore, with_event
from doctally.llm.budget import batches, least_tokens, most_tokens, shortened
from doctally.llm.client import LanguageModel
from doctally.llm.endpoint import endpoint_of
from doctally.llm.prompts import Prompt
from doctally.llm.providers import Connection
from doctally.tally.plan import Plan

QUESTION, SCOPE = "Who is the owner?", ["Travel_Policy.pdf"]
RIGHT = citing("Clara Jennings owns the policy [Jennings].")
PROMPT = Prompt("summarise", "Summarise it.", "Hello?")
KEY = "sk-very-secret-123"
every_provider = pytest.mark.parametrize("provider", PROVIDERS)
PLAN = {
    "sets": [{"id": "a", "columns": {"Cost": "Price"}}],
    "where": [{"any": [{"column": "Town", "value": ["Leeds"]}]}],
}


class Listed(BaseModel):
    name: str | None = None
    items: list[dict[str, str]] = []


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("doctally.llm.client.WAITS", (0, 0))


@every_provider
def test_an_answer_is_streamed_and_cited(ask, server, provider):
    server.script["answer"], events = RIGHT, []
    answer = ask(QUESTION, SCOPE, provider=provider, on_event=events.append)
    assert (answer.text, answer.warnings) == ("Clara Jennings owns the policy [1].", [])
    assert [(c.document, c.page, c.quote) for c in answer.citations] == [(SCOPE[0], 1, "Owner: Clara Jennings")]
    assert answer.written_by == f"{provider}:tiny"
    pieces = [event.message for event in events if event.kind != "progress"]
    assert len(pieces) > 5
    assert "".join(pieces) == answer.text


@every_provider
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(silent=True), "timed out after 0.3 seconds"),
        (Reply("Slow down", status=429, headers={"retry-after": "3600"}), "Try again in 3600 seconds"),
        (Reply("Slow down", status=429, headers={"retry-after": "0"}), "rate limit was reached"),
        (Reply(f"Incorrect key: {KEY}", status=401), "rejected the API key"),
        (Reply("no such model", status=404), "the model “tiny” was not found"),
        (Reply(f"Out of memory for {KEY}", status=500), "Out of memory"),
        (Reply("prompt is too long", status=400), "longer than its context"),
        (Reply("Moved", status=307, headers={"location": "/elsewhere"}), "redirects elsewhere"),
        (Reply(raw='data: {"cho\n\n'), "malformed response"),
        (Reply("Bob is the ow", ending="length"), "cut off for length"),
        (Reply("<think>It may be Bob"), "only thinking"),
        (Reply(thinking="It may be Bob", ending="length"), "only thinking"),
        (Reply(""), "was empty"),
        (Reply("Bob is the ow", ending="close"), "broke off"),
        (Reply("Bob is the ow", ending="reset"), "broke off"),
        (Reply("Bob is the ow", ending="error"), "Overloaded"),
        (Reply("Bob [1].", ending="abort"), "ended the reply early (“abort”)"),
        (Reply("Bob [1].", ending="model_length"), "cut off for length"),
        (Reply("Bob [1].", ending="content_filter"), "content filter"),
        (Reply("I cannot help with that.", ending="refusal"), "refused to reply"),
        (Reply("Bob [1].", tokens_read=100_000), "read only"),
    ],
)
def test_a_failure_ends_in_the_built_in_answer_and_names_its_cause(ask, server, provider, reply, cause, caplog):
    server.script["answer"], events = reply, []
    caplog.set_level(logging.INFO)
    settings = {"llm_key": KEY, "llm_timeout": 0.3 if reply.silent else 60, "specific_k": 1}
    answer = ask(QUESTION, SCOPE, provider=provider, settings=settings, on_event=events.append)
    assert answer.text.startswith("Clara Jennings")
    assert (answer.written_by, codes(answer)) == (None, ["model_failed"])
    assert cause in answer.warnings[0].message
    assert not reduce(with_event, events, "")
    assert KEY not in json.dumps(answer.to_dict()) + caplog.text


@every_provider
def test_a_server_that_is_down_is_named(ask, server, provider):
    server.stop()
    answer = ask(QUESTION, SCOPE, provider=provider)
    assert answer.text.startswith("Clara Jennings")
    assert f"could not connect to 127.0.0.1:{server.server_port}" in answer.warnings[0].message


@every_provider
def test_a_short_retry_after_is_waited_for(server, provider, monkeypatch):
    server.script["summary"], waits = [Reply(status=429, headers={"retry-after": "7"}), "Hello"], []
    monkeypatch.setattr("doctally.llm.client.time.sleep", waits.append)
    model = LanguageModel(server.settings(provider), ignore)
    assert (model.write(PROMPT), model.warnings, waits) == ("Hello", [], [7])


@every_provider
@pytest.mark.parametrize("reply", [Reply("<think>Bob?</think>\n\nAnn"), Reply("Bob?</think>Ann"), Reply("Ann", "Bob?")])
def test_thinking_is_no_part_of_a_reply(server, provider, reply):
    server.script["summary"] = reply
    assert LanguageModel(server.settings(provider), ignore).write(PROMPT) == "Ann"


@every_provider
@pytest.mark.parametrize(
    "fault", [Reply(status=500), *(Reply("Bob", ending=how) for how in ("error", "reset", "abort"))]
)
def test_a_passing_fault_is_retried_and_then_costs_only_that_call(server, provider, fault):
    server.script["summary"] = [fault, "Ann", fault, fault, fault, "Cy"]
    model = LanguageModel(server.settings(provider), ignore)
    assert (model.write(PROMPT), model.warnings) == ("Ann", [])
    assert [model.write(PROMPT), model.write(PROMPT), len(model.warnings)] == [None, "Cy", 1]


@pytest.mark.parametrize(
    ("reply", "calls"),
    [
        (Reply(status=500), 5),
        (Reply("Your credit is used up", status=400), 5),
        (Reply("It triggered our content management policy", status=400), 8),
        (Reply("Your input was flagged by moderation", status=403), 8),
        (Reply("No.", ending="refusal"), 8),
    ],
)
def test_a_server_that_keeps_failing_is_given_up_but_not_one_that_filters(server, reply, calls):
    server.script["summary"] = reply
    model = LanguageModel(server.settings("openai"), ignore)
    assert [model.write(PROMPT) for _ in range(8)] == [None] * 8
    assert len(model.calls) == calls


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ('Sure {here}:\n```json\n{"items": [{"name": "Ann"}]}\n```', [{"name": "Ann"}]),
        ('As in {"example": 1}: {"items": [{"name": "Ann"}]}', [{"name": "Ann"}]),
        ('{"name": "Ann", "items": null}', []),
        ('{"items": [{"name": "Ann"}, {"name": "B', None),
        ('{"items": [{"name": "Ann"}, 7]}', None),
        ('{"people": [{"name": "Ann"}]}', None),
        ("There are none.", None),
    ],
)
def test_json_is_found_among_remarks_and_no_part_passes_for_the_whole(server, text, items):
    server.script["summary"] = text
    model = LanguageModel(server.settings(), ignore)
    reply = model.decide(PROMPT, Listed)
    assert (reply and reply.items) == items
    assert ["malformed JSON" in warning.message for warning in model.warnings] == [True] * (items is None)


@every_provider
def test_a_nested_shape_is_asked_for_without_references_or_strict_rules(server, provider):
    server.script["summary"] = PLAN
    assert LanguageModel(server.settings(provider), ignore).decide(PROMPT, Plan) == Plan.model_validate(PLAN)
    sent = json.dumps(server.calls[0].body)
    assert ("other_column" in sent, "$ref" in sent, '"strict"' in sent) == (provider != "anthropic", False, False)


@pytest.mark.parametrize(("provider", "option"), [("ollama", "format"), ("openai", "response_format")])
def test_an_option_is_left_out_only_where_that_helps(server, provider, option):
    refusal, model = Reply("Not accepted", status=400), LanguageModel(server.settings(provider), ignore)
    server.script["summary"] = [refusal, refusal, lambda call: refusal if option in call.body else PLAN]
    assert [bool(model.decide(PROMPT, Plan)) for _ in range(3)] == [False, True, True]
    assert [option in call.body for call in server.calls] == [True, False, True, False, False]


def test_gpt_oss_is_given_a_level_of_thinking(server):
    server.architecture = "gptoss"
    server.script["summary"] = lambda call: Reply(json.dumps(PLAN), "Hm.") if call.body["think"] == "low" else ""
    assert LanguageModel(server.settings(), ignore).decide(PROMPT, Plan)


@pytest.mark.parametrize(("context", "limit"), [(8192, 2048), (32_000, 8000), (128_000, 8000)])
def test_a_quarter_of_the_context_is_for_the_reply(server, context, limit):
    server.script["summary"] = "Hello"
    LanguageModel(server.settings("openai", llm_context=context), ignore).write(PROMPT)
    assert server.calls[0].body["max_tokens"] == limit


def test_a_hosted_models_thinking_does_not_use_up_the_reply():
    hosted = Connection(endpoint_of(Settings(llm="anthropic:large")), None, 32_000)
    assert [hosted.options(None, plain)["max_tokens"] for plain in (False, True)] == [16_000, 8000]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"results": [], "unresponsive_engines": [["brave", "timeout"]]}, "its engines (brave: timeout)"),
        (Reply(status=429), "server.limiter"),
    ],
)
def test_an_outage_of_the_web_search_is_not_taken_for_no_results(server, samples_home, reply, cause):
    server.script["search"] = [reply, {"results": [], "unresponsive_engines": []}]
    with Library(samples_home, Settings(searxng_url=server.url)) as library:
        failed, empty = (library.ask("What is the capital of Peru?", SCOPE, web=True) for _ in range(2))
    assert ("web" in failed.text, codes(failed)[-1], "nor the web" in empty.text) == (False, "web_failed", True)
    assert cause in failed.warnings[-1].message


def test_a_lasting_failure_is_met_once(server):
    server.script["summary"] = Reply(status=401)
    model = LanguageModel(server.settings(), ignore)
    assert [model.write(PROMPT), model.write(PROMPT), len(server.calls)] == [None, None, 1]


@pytest.mark.parametrize(
    ("trained", "wanted", "sent"), [(131072, None, 8192), (2048, None, 2048), (131072, 20000, 20000)]
)
def test_ollama_gets_a_context_that_the_model_has(server, trained, wanted, sent):
    server.script["summary"], server.trained_context = "Hello", trained
    LanguageModel(server.settings(llm_context=wanted), ignore).write(PROMPT)
    assert (server.calls[0].body["options"]["num_ctx"], server.calls[0].body["think"]) == (sent, False)


def test_a_prompt_that_is_too_long_is_not_sent_and_one_that_the_server_cut_is_not_trusted(server):
    server.script["summary"] = Reply("Hello", tokens_read=600)
    model = LanguageModel(server.settings("openai"), ignore)
    assert [model.write(PROMPT._replace(data="word " * size)) for size in (9000, 1000)] == [None, None]
    assert len(server.calls) == 1
    assert ["does not fit" in model.warnings[0].message, "read only 600" in model.warnings[1].message] == [True, True]


def test_a_key_in_the_environment_turns_nothing_on(samples_home, server, monkeypatch):
    for name in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{name}_API_KEY", KEY)
        monkeypatch.setenv(f"{name}_BASE_URL", server.url)
    with Library(samples_home) as library:
        assert "llm" not in library.ask(QUESTION, SCOPE).trace
    assert not server.calls


def test_a_key_goes_only_where_it_was_meant_and_is_never_written_out(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(f"OPENAI_API_KEY={KEY}\nDOCTALLY_LLM=openai:tiny\n")
    assert endpoint_of(Settings()).key.get_secret_value() == KEY
    assert endpoint_of(Settings(llm_url="https://models.example")).key is None
    assert endpoint_of(Settings(llm="anthropic:tiny")).key is None
    settings = Settings(llm_url="https://models.example", llm_key=f"{KEY}4\n")
    assert endpoint_of(settings).key.get_secret_value() == f"{KEY}4"
    assert KEY not in f"{settings!r} {settings.model_dump()} {endpoint_of(settings)}"


@every_provider
def test_a_local_server_gets_no_key_or_header_from_the_environment(server, provider, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OLLAMA_API_KEY"):
        monkeypatch.setenv(name, KEY)
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, f"X-Gateway: {KEY}\nAuthorization: {KEY}\nX-Api-Key: {KEY}\nUser-Agent: {KEY}")
    server.script["summary"] = "Hello"
    for own_key in (None, "its-own"):
        assert LanguageModel(server.settings(provider, llm_key=own_key), ignore).write(PROMPT) == "Hello"
    assert [(KEY in str(call.headers), "its-own" in str(call.headers)) for call in server.calls] == [
        (False, False),
        (False, True),
    ]


def test_a_key_stays_behind_when_a_stronger_source_names_another_server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(f"DOCTALLY_LLM=openai:tiny\nDOCTALLY_LLM_KEY={KEY}\n")
    assert Settings(llm="openai:large", llm_url="https://api.openai.com/").llm_key.get_secret_value() == KEY
    assert Settings(llm_url="https://models.example").llm_key is None
    monkeypatch.setenv("DOCTALLY_LLM", "anthropic:tiny")
    assert Settings().llm_key is None


def test_only_a_model_that_is_known_to_run_here_is_called_private(server):
    def said(provider="ollama"):
        endpoint = endpoint_of(server.settings(provider))
        assert endpoint.is_private == ("which is this machine" in endpoint.privacy)
        return endpoint.privacy

    assert "which is this machine" in said()
    assert "has not said whether it passes them on" in said("openai")
    server.remote_host = "https://cloud.example:443"
    assert "sent to https://cloud.example:443, through" in said()
    server.stop()
    assert "has not said whether it passes them on" in said()


@every_provider
def test_no_inherited_variable_redirects_a_call(server, provider, monkeypatch):
    other = Server()
    proxies = "HTTP_PROXY", "http_proxy", "ALL_PROXY", "OPENAI_PROXY", "ANTHROPIC_PROXY", "LANGSMITH_GATEWAY"
    for name in (*proxies, "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "OLLAMA_HOST"):
        monkeypatch.setenv(name, other.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("OLLAMA_API_KEY", "another")
    server.script["summary"] = "Hello"
    assert LanguageModel(server.settings(provider, llm_key=KEY), ignore).write(PROMPT) == "Hello"
    other.stop()
    headers = server.calls[0].headers
    assert headers.get("x-api-key", headers.get("authorization")).endswith(KEY)


@pytest.mark.parametrize(
    "setting",
    [
        {"llm": "llama3"},
        {"llm": "gemini:pro"},
        {"llm": "openai:"},
        {"llm_url": "localhost:1"},
        {"llm_url": f"http://me:{KEY}@host"},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(DoctallyError, match="Bad setting DOCTALLY_LLM") as raised:
        Settings(**setting)
    assert KEY not in str(raised.value)


@given(st.lists(st.text(max_size=60), max_size=30), st.integers(1, 200))
def test_batches_keep_everything_and_fit(texts, room):
    made = list(batches(texts, str, room))
    assert [text for batch in made for text in batch] == texts
    assert all(len(batch) == 1 or most_tokens("\n".join(batch)) <= room for batch in made)
    assert all(least_tokens(text) <= most_tokens(text) and most_tokens(shortened(text, room)) <= room for text in texts)


def test_doctor_says_what_works_and_how_to_fix_the_rest(run, server, samples_home, monkeypatch):
    monkeypatch.setenv("DOCTALLY_LLM", "ollama:tiny")
    monkeypatch.setenv("DOCTALLY_LLM_URL", server.url)
    server.script["understand"] = [understood(), Reply(status=404)]
    status, out, _ = run("doctor", "--home", samples_home)
    assert (status, "3 documents" in out, "which is this machine" in out, "PROBLEM" in out) == (0, True, True, False)

    monkeypatch.setenv("DOCTALLY_SEARXNG_URL", server.url)
    monkeypatch.setenv("DOCTALLY_EMBEDDER", "nobody/nothing")
    server.script["search"] = Reply(status=403)
    status, out, _ = run("doctor", "--home", __file__)
    assert (status, out.count("PROBLEM"), out.count("To fix it")) == (1, 4, 4)
    assert all(
        words in out for words in ("ollama pull tiny", "search.formats", "nobody/nothing", "Cannot use the library")
    )
