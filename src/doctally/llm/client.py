"""Calls to the language model. A call that fails gives None, and leaves a warning that names the cause."""

import hashlib
import json
import logging
import re
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel

from doctally.answer import Caveat
from doctally.events import Event, OnEvent
from doctally.llm import failures
from doctally.llm.budget import least_tokens, most_tokens
from doctally.llm.endpoint import endpoint_of
from doctally.llm.failures import Failure, Refusal
from doctally.llm.prompts import Prompt
from doctally.llm.providers import Connection, connect
from doctally.settings import Settings
from doctally.trace import Call

log = logging.getLogger(__name__)
Reply = TypeVar("Reply", bound=BaseModel)
OnText = Callable[[str], None]
MAX_ATTEMPTS = 3
MAX_WAIT = 20  # seconds; the built-in answer is better than a longer wait
TEMPLATE_TOKENS = 64  # that the server puts around the messages
SMALLEST_CONTEXT = 500  # a server that reports fewer tokens read has not counted them
_THINKING = re.compile(r"(?s)\A.*</think(?:ing)?>|<think(?:ing)?>.*")


class LanguageModel:
    """One question's use of the model. After a lasting failure it is not called again."""

    def __init__(self, settings: Settings, on_event: OnEvent) -> None:
        self.endpoint = endpoint_of(settings)
        self.calls: list[Call] = []
        self.failures: list[tuple[str, Failure]] = []  # each with its task
        self._settings, self._on_event = settings, on_event
        self._plain = False  # once the server has refused a request's options

    @cached_property
    def connection(self) -> Connection:
        return connect(self.endpoint, self._settings.llm_context, self._settings.llm_timeout)

    @property
    def is_down(self) -> bool:
        return any(failure.lasting for _, failure in self.failures)

    @property
    def warnings(self) -> list[Caveat]:
        firsts = {failure.cause: (task, failure) for task, failure in reversed(self.failures)}
        return [
            Caveat(
                "model_failed",
                f"The language model failed to {task}: {one.cause}. Doctally went on without it. {one.advice}".strip(),
            )
            for task, one in reversed(firsts.values())
        ]

    def room_beside(self, prompt: Prompt) -> int:
        """The tokens that could still be added to it."""
        used = most_tokens(prompt.instructions) + most_tokens(prompt.data) + TEMPLATE_TOKENS
        return self.connection.context - self.connection.reply_tokens - used

    def fingerprint(self, prompt: Prompt) -> str:
        return hashlib.sha256(json.dumps([self.endpoint.name, self.endpoint.url, *prompt]).encode()).hexdigest()

    def write(self, prompt: Prompt, on_text: OnText = lambda _: None) -> str | None:
        """`on_text` gets all of the reply so far, whenever it grows."""
        return self._call(prompt, None, on_text)

    def decide(self, prompt: Prompt, shape: type[Reply]) -> Reply | None:
        if (text := self._call(prompt, shape.model_json_schema(), lambda _: None)) is None:
            return None
        for start in re.finditer(r"\{", text):  # it may stand in a code block, or among remarks
            with suppress(ValueError, RecursionError):
                return shape.model_validate(json.JSONDecoder().raw_decode(text, start.start())[0])
        self.reject(prompt, "its reply was malformed JSON")
        return None

    def reject(self, prompt: Prompt, cause: str) -> None:
        """For a reply that came whole, and is of no use."""
        self.failures.append((prompt.task, Failure(cause, failures.STRONGER_MODEL)))

    def _call(self, prompt: Prompt, schema: dict[str, Any] | None, on_text: OnText) -> str | None:
        if self.is_down:
            return None
        started, text = time.perf_counter(), None
        try:
            if self.room_beside(prompt) < 0:
                raise Failure("the prompt does not fit its context", failures.MORE_CONTEXT)
            text = self._retrying(prompt, schema, on_text)
        except Failure as failure:
            log.info("%s failed to %s: %s", self.endpoint.name, prompt.task, failure.cause)
            self.failures.append((prompt.task, failure))
        self.calls.append({"task": prompt.task, "seconds": round(time.perf_counter() - started, 2), "ok": bool(text)})
        return text

    def _retrying(self, prompt: Prompt, schema: dict[str, Any] | None, on_text: OnText) -> str:
        for _ in range(MAX_ATTEMPTS - 1):
            try:
                return self._reply(prompt, schema, on_text)
            except Failure as failure:
                if isinstance(failure, Refusal) and not self._plain:
                    self._plain = True
                elif failure.wait is not None and failure.wait <= MAX_WAIT:
                    self._on_event(Event(f"The language model is busy. Waiting {failure.wait:.0f} s"))
                    time.sleep(failure.wait)
                else:
                    raise
        return self._reply(prompt, schema, on_text)

    def _reply(self, prompt: Prompt, schema: dict[str, Any] | None, on_text: OnText) -> str:
        import langsmith  # slow to import

        raw, ending, tokens_read, thought = "", None, 0, False
        # An inherited LANGSMITH_TRACING would upload the prompt.
        with langsmith.tracing_context(enabled=False), closing(self._chunks(prompt, schema)) as chunks:
            for chunk in chunks:
                facts = chunk.response_metadata
                ending = facts.get("done_reason") or facts.get("finish_reason") or facts.get("stop_reason") or ending
                ending = ending or ("stop" if facts.get("done") else None)
                tokens_read = max(tokens_read, (chunk.usage_metadata or {}).get("input_tokens", 0))
                thought = thought or any(block["type"] == "reasoning" for block in chunk.content_blocks)
                raw += chunk.text
                if len(raw) > 8 * self.connection.reply_tokens:  # the server ignores the limit
                    ending = "length"
                    break
                if chunk.text:
                    on_text(_THINKING.sub("", raw).lstrip())
        text = _THINKING.sub("", raw).strip()
        _check_whole(text, ending, thought or text != raw.strip())
        if SMALLEST_CONTEXT < tokens_read < least_tokens(prompt.data) or tokens_read >= self.connection.context:
            cause = f"the server read only {tokens_read:,} tokens of the prompt"
            raise Failure(cause, failures.LESS_CONTEXT, lasting=True)
        return text

    def _chunks(self, prompt: Prompt, schema: dict[str, Any] | None) -> Any:
        """A generator of its own, so that an error in a listener is not taken for the model's."""
        messages = [("system", prompt.instructions), ("human", prompt.data)]
        try:
            yield from self.connection.chat.stream(messages, **self.connection.options(schema, self._plain))
        except Exception as error:
            raise failures.explained(error, self.endpoint, self._settings.llm_timeout) from None


def _check_whole(text: str, ending: str | None, thought: bool) -> None:
    is_cut = ending in ("length", "max_tokens", "model_context_window_exceeded")
    if not ending:
        raise failures.broken_off()
    if ending in ("content_filter", "refusal"):
        raise Failure("the provider's content filter withheld the reply")
    if not text and (thought or is_cut):
        raise Failure("its reply held only thinking", "Choose a model whose thinking can be turned off.")
    if is_cut:
        raise Failure("its reply was cut off for length", failures.MORE_CONTEXT)
    if not text:
        raise Failure("its reply was empty", failures.STRONGER_MODEL)
