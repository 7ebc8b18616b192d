"""Many requests for one question: ask first where they are many, show progress, and keep every reply."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from doctally.answer import Offer
from doctally.events import Event
from doctally.llm.assistant import Assistant
from doctally.llm.budget import most_tokens
from doctally.llm.client import Reply
from doctally.llm.prompts import Prompt
from doctally.store.corpus import Corpus
from doctally.text.words import plural

BATCH_TOKENS = 2500  # a model overlooks more in a longer prompt


class Job(NamedTuple):
    document: int
    prompt: Prompt
    is_answered_by: Callable[[Any], bool] = bool  # a partial reply is not kept, so that asking again can mend it


class NotAgreed(Exception):
    def __init__(self, offer: Offer) -> None:
        self.offer = offer


def room_for_a_batch(empty: Prompt, assistant: Assistant) -> int:
    return min(assistant.model.room_beside(empty), BATCH_TOKENS)


def offer(work: str, requests: int, assistant: Assistant, tokens: int = 0) -> Offer:
    size = plural(requests, "request") + (f" (up to {round(tokens, -2):,} tokens)" if tokens else "")
    return Offer("scan", f"The language model can {work}. That takes {size} to {assistant.model.endpoint.name}.")


def agree_on(jobs: Sequence[Job], work: str, corpus: Corpus, assistant: Assistant) -> None:
    """Raises NotAgreed. What is cached costs nothing, and the scans of a question's parts add up."""
    due = [job.prompt for job in jobs if corpus.reply(job.document, assistant.model.fingerprint(job.prompt)) is None]
    if due and assistant.scan_limit is not None and len(due) + len(assistant.scanned) > assistant.scan_limit:
        raise NotAgreed(offer(work, len(due), assistant, sum(most_tokens(p.instructions + p.data) for p in due)))
    assistant.scanned.extend(due)


def replies(
    jobs: Sequence[Job], shape: type[Reply], doing: str, corpus: Corpus, assistant: Assistant
) -> Iterator[Reply | None]:
    for done, job in enumerate(jobs):
        assistant.on_event(Event(f"{doing}: part {done + 1} of {len(jobs)}", done / len(jobs)))
        yield _reply_to(job, shape, corpus, assistant)


def _reply_to(job: Job, shape: type[Reply], corpus: Corpus, assistant: Assistant) -> Reply | None:
    fingerprint = assistant.model.fingerprint(job.prompt)
    if kept := corpus.reply(job.document, fingerprint):
        return shape.model_validate_json(kept)
    reply = assistant.model.decide(job.prompt, shape)
    if reply and job.is_answered_by(reply):
        corpus.keep_reply(job.document, fingerprint, reply.model_dump_json())
    return reply
