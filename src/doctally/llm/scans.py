"""Many requests for one question: ask first where they are many, show progress, and keep every reply."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from typing import Any, Generic, NamedTuple

from doctally.answer import Offer
from doctally.events import Event, OnEvent, ignore
from doctally.llm.assistant import Assistant
from doctally.llm.budget import most_tokens
from doctally.llm.client import LanguageModel, Reply, waiting
from doctally.llm.prompts import Prompt
from doctally.store.corpus import Corpus
from doctally.text.words import plural


class Job(NamedTuple):
    document: int
    prompt: Prompt
    is_answered_by: Callable[[Any], bool] = bool  # a partial reply is not kept, so that asking again can mend it
    kept_as: Prompt | None = None  # what its reply is kept under, where not all of the prompt matters

    def fingerprint(self, model: LanguageModel) -> str:
        return model.fingerprint(self.kept_as or self.prompt)


class NotAgreed(Exception):
    def __init__(self, offer: Offer) -> None:
        self.offer = offer


def offer(work: str, requests: int, assistant: Assistant, tokens: int = 0) -> Offer:
    size = plural(requests, "request") + (f" (up to {round(tokens, -2):,} tokens)" if tokens else "")
    return Offer("scan", f"The language model can {work}. That takes {size} to {assistant.model.endpoint.name}.")


def agree_on(jobs: Sequence[Job], work: str, corpus: Corpus, assistant: Assistant) -> None:
    """Raise NotAgreed if the jobs need more requests than the user allows unasked.

    A cached reply needs no request. The scans of a question's parts count together.
    """
    due = [job.prompt for job in jobs if corpus.reply(job.document, job.fingerprint(assistant.model)) is None]
    if due and assistant.scan_limit is not None and len(due) + len(assistant.scanned) > assistant.scan_limit:
        raise NotAgreed(offer(work, len(due), assistant, sum(most_tokens(p.instructions + p.data) for p in due)))
    assistant.scanned.extend(due)


def replies(
    jobs: Sequence[Job], shape: type[Reply], doing: str, corpus: Corpus, assistant: Assistant
) -> Iterator[Reply | None]:
    """Yield the replies in the order of the jobs, though several run at once.

    Only the calling thread reports progress and uses the library. If the caller is interrupted or stops early, no
    further job starts, and the replies on their way are still kept.
    """
    model = assistant.model
    fingerprints = [job.fingerprint(model) for job in jobs]
    ready: dict[int, Reply | None] = {
        at: shape.model_validate_json(kept)
        for at, job in enumerate(jobs)
        if (kept := corpus.reply(job.document, fingerprints[at]))
    }
    due = deque(at for at in range(len(jobs)) if at not in ready)
    calls = _Calls(model, shape)

    def take(at: int, reply: Reply | None) -> None:
        ready[at] = reply
        if reply and jobs[at].is_answered_by(reply):
            corpus.keep_reply(jobs[at].document, fingerprints[at], reply.model_dump_json())

    try:
        for wanted in range(len(jobs)):
            while wanted not in ready:
                assistant.on_event(Event(f"{doing}: part {len(ready) + 1} of {len(jobs)}", len(ready) / len(jobs)))
                while due and calls.running < model.endpoint.calls_at_once:
                    at = due.popleft()
                    calls.start(at, jobs[at].prompt)
                take(*calls.next_reply(assistant.on_event))
            yield ready[wanted]
    finally:
        calls.stop_retrying()
        while calls.running:
            take(*calls.next_reply(ignore))


class _Calls(Generic[Reply]):
    """Calls on threads of their own. They are daemons, as an executor's threads would hold up the program's end."""

    def __init__(self, model: LanguageModel, shape: type[Reply]) -> None:
        self.running = 0
        self._model, self._shape = model, shape
        self._news: SimpleQueue[Event | tuple[int, Reply | None] | Exception] = SimpleQueue()
        self._stopping = threading.Event()

    def start(self, number: int, prompt: Prompt) -> None:
        threading.Thread(target=self._run, args=(number, prompt), daemon=True).start()
        self.running += 1

    def next_reply(self, on_event: OnEvent) -> tuple[int, Reply | None]:
        """Wait for whichever call ends first, and return its number and its reply."""
        while isinstance(news := self._news.get(), Event):
            on_event(news)
        self.running -= 1
        if isinstance(news, Exception):
            raise news
        return news

    def stop_retrying(self) -> None:
        self._stopping.set()

    def _run(self, number: int, prompt: Prompt) -> None:
        try:
            self._news.put((number, self._model.decide(prompt, self._shape, self._pause)))
        except Exception as error:
            self._news.put(error)

    def _pause(self, seconds: float) -> bool:
        self._news.put(waiting(seconds))
        return not self._stopping.wait(seconds)
