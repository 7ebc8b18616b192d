"""Many requests for one question: several at a time, in order, and none paid for twice."""

import threading

import pytest
from pydantic import BaseModel
from scripted import Reply

from doctally.events import ignore
from doctally.llm import Assistant, LanguageModel, scans
from doctally.llm.prompts import Prompt

PATIENCE = 30  # seconds, after which a test has failed


class Echo(BaseModel):
    part: int


class Interrupted(BaseException):
    pass


class Shelf:
    """Where a scan keeps its replies. Like SQLite's, only the thread that made it may use it."""

    def __init__(self):
        self.kept, self.owner = {}, threading.current_thread()

    def reply(self, document, fingerprint):
        assert threading.current_thread() is self.owner
        return self.kept.get((document, fingerprint))

    def keep_reply(self, document, fingerprint, text):
        assert threading.current_thread() is self.owner
        self.kept[document, fingerprint] = text


def echo(call):
    return {"part": int(call.data)}


@pytest.fixture
def scan(server, monkeypatch):
    monkeypatch.setattr("doctally.llm.client.WAITS", (0, 0))
    shelf = Shelf()

    def scan(parts, provider="openai", on_event=ignore):
        assistant = Assistant(LanguageModel(server.settings(provider), on_event), None, on_event, None)
        jobs = [scans.Job(1, Prompt("read", "Summarise it.", str(part))) for part in range(parts)]
        return [reply and reply.part for reply in scans.replies(jobs, Echo, "Reading", shelf, assistant)]

    return scan


def parts_sent(server):
    return sorted(int(call.data) for call in server.calls)


@pytest.mark.parametrize(("provider", "at_once"), [("openai", 4), ("anthropic", 4), ("ollama", 1)])
def test_several_parts_are_read_at_once(scan, server, provider, at_once):
    together, running, most = threading.Barrier(at_once, timeout=PATIENCE), set(), []

    def reply(call):
        running.add(call.data)
        most.append(len(running))
        together.wait()
        running.remove(call.data)
        return echo(call)

    server.script["summary"] = reply
    assert scan(8, provider) == list(range(8))
    assert max(most) == at_once


def test_a_slow_part_keeps_its_place_and_holds_up_no_other(scan, server):
    last_has_come = threading.Event()

    def reply(call):
        if call.data == "7":
            last_has_come.set()
        return echo(call) if call.data != "0" or last_has_come.wait(PATIENCE) else ""

    server.script["summary"] = reply
    assert scan(8) == list(range(8))


@pytest.mark.parametrize(
    "fault", [Reply(status=500), Reply(ending="error"), Reply("Not this", status=400), Reply(ending="content_filter")]
)
def test_a_failed_part_costs_only_itself_and_alone_is_asked_again(scan, server, fault):
    server.script["summary"] = lambda call: fault if call.data == "1" else echo(call)
    assert scan(8) == [0, None, *range(2, 8)]
    server.calls.clear()
    server.script["summary"] = echo
    assert (scan(8), parts_sent(server)) == (list(range(8)), [1])


def test_only_the_calling_thread_reports(scan, server):
    server.script["summary"], heard = [Reply(status=503), echo], []
    scan(3, on_event=lambda event: heard.append((threading.current_thread(), event.message)))
    threads, messages = zip(*heard)
    assert set(threads) == {threading.current_thread()}
    assert set(messages) == {"The language model is busy. Waiting 0 s", *(f"Reading: part {n} of 3" for n in (1, 2, 3))}


def test_an_interrupted_scan_starts_nothing_more_and_keeps_what_was_on_its_way(scan, server):
    interrupted = threading.Event()

    def reply(call):
        if call.data != "0":
            interrupted.wait(PATIENCE)
        return Reply(status=503, headers={"retry-after": "20"}) if call.data == "3" else echo(call)

    def interrupt(event):
        if event.fraction:
            interrupted.set()
            raise Interrupted

    server.script["summary"] = reply
    with pytest.raises(Interrupted):
        scan(8, on_event=interrupt)
    assert parts_sent(server) == [0, 1, 2, 3]
    server.calls.clear()
    server.script["summary"] = echo
    assert (scan(8), parts_sent(server)) == (list(range(8)), [3, 4, 5, 6, 7])
