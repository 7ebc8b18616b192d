"""Calls to the language model. A call that fails gives None, and leaves a warning that names the cause."""

import hashlib
import json
import logging
import re
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any, TypeVar

from pydantic import BaseModel

from doctally.answer import Caveat
from doctally.events import Event, OnEvent
from doctally.llm import failures, shapes
from doctally.llm.budget import least_tokens, most_tokens
from doctally.llm.endpoint import endpoint_of
from doctally.llm.failures import BadRequest, Failure, Hiccup, ServerFailure
from doctally.llm.prompts import Prompt
from doctally.llm.providers import Connection, connect
from doctally.settings import Settings
from doctally.trace import Call

log = logging.getLogger(__name__)
Reply = TypeVar("Reply", bound=BaseModel)
OnText = Callable[[str], None]
Pause = Callable[[float], bool]  # waits so many seconds, and says whether another attempt is still wanted
WAITS = (1, 3)  # seconds before each further attempt, unless the server names others
MAX_FAILED_IN_A_ROW = 5  # more than run at once, so that one bad moment does not end a scan
TEMPLATE_TOKENS = 64  # that the server puts around the messages
SMALLEST_CONTEXT = 500  # a server that reports fewer tokens read has not counted them
_THINKING = re.compile(r"(?s)\A.*</think(?:ing)?>|<think(?:ing)?>.*")


def waiting(seconds: float) -> Event:
    return Event(f"The language model is busy. Waiting {seconds:.0f} s")


class LanguageModel:
    """One question's use of the model, from any number of threads. After a lasting failure it is not called again."""

    def __init__(self, settings: Settings, on_event: OnEvent) -> None:
        self.endpoint = endpoint_of(settings)
        self.calls: list[Call] = []
        self.failures: list[tuple[str, Failure]] = []  # each with its task
        self._settings, self._on_event = settings, on_event
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._plain = False  # once the server has accepted a request only without its options
        self._failed_in_a_row = 0

    @property
    def connection(self) -> Connection:
        with self._lock:
            if not self._connection:
                self._connection = connect(self.endpoint, self._settings.llm_context, self._settings.llm_timeout)
            return self._connection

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
        """Return the number of tokens that could still be added to the prompt."""
        used = most_tokens(prompt.instructions) + most_tokens(prompt.data) + TEMPLATE_TOKENS
        return self.connection.context - self.connection.reply_tokens - used

    def fingerprint(self, prompt: Prompt) -> str:
        return hashlib.sha256(json.dumps([self.endpoint.name, self.endpoint.url, *prompt]).encode()).hexdigest()

    def write(self, prompt: Prompt, on_text: OnText = lambda _: None) -> str | None:
        """Ask for text. Whenever the reply grows, `on_text` gets all of it so far."""
        return self._call(prompt, None, on_text, self._pause)

    def decide(self, prompt: Prompt, shape: type[Reply], pause: Pause | None = None) -> Reply | None:
        """Ask for a reply in JSON of this shape. A thread that must not report events brings its own `pause`."""
        if (text := self._call(prompt, shapes.schema_of(shape), None, pause or self._pause)) is None:
            return None
        if (reply := shapes.found_in(text, shape)) is None:
            self.reject(prompt, "its reply was malformed JSON")
        return reply

    def reject(self, prompt: Prompt, cause: str) -> None:
        """Record as a failure a reply that came whole but is of no use."""
        with self._lock:
            self.failures.append((prompt.task, Failure(cause, failures.STRONGER_MODEL)))

    def _pause(self, seconds: float) -> bool:
        self._on_event(waiting(seconds))
        time.sleep(seconds)
        return True

    def _call(self, prompt: Prompt, schema: dict[str, Any] | None, on_text: OnText | None, pause: Pause) -> str | None:
        if self.is_down:
            return None
        started = time.perf_counter()
        try:
            if self.room_beside(prompt) < 0:
                raise Failure("the prompt does not fit its context", failures.MORE_CONTEXT)
            text = self._retrying(lambda plain: self._reply(prompt, schema, plain, on_text), pause)
        except Failure as failure:
            log.info("%s failed to %s: %s", self.endpoint.name, prompt.task, failure.cause)
            self._record(prompt, started, failure)
            return None
        self._record(prompt, started, None)
        return text

    def _record(self, prompt: Prompt, started: float, failure: Failure | None) -> None:
        seconds = round(time.perf_counter() - started, 2)
        with self._lock:
            self.calls.append({"task": prompt.task, "seconds": seconds, "ok": not failure})
            self._failed_in_a_row = self._failed_in_a_row + 1 if isinstance(failure, ServerFailure) else 0
            if failure:
                failure.lasting |= self._failed_in_a_row >= MAX_FAILED_IN_A_ROW
                self.failures.append((prompt.task, failure))

    def _retrying(self, attempt: Callable[[bool], str], pause: Pause) -> str:
        plain, waits = self._plain, list(WAITS)
        while True:
            try:
                text = attempt(plain)
            except BadRequest:
                if plain:
                    raise
                plain = True
            except Hiccup as hiccup:
                if hiccup.lasting or not waits or self.is_down:
                    raise
                usual_wait = waits.pop(0)
                if not pause(usual_wait if hiccup.wait is None else hiccup.wait):
                    raise
            else:
                if plain:
                    self._plain = True
                return text

    def _reply(self, prompt: Prompt, schema: dict[str, Any] | None, plain: bool, on_text: OnText | None) -> str:
        import langsmith  # slow to import

        raw, ending, tokens_read, thought = "", None, 0, False
        # An inherited LANGSMITH_TRACING would upload the prompt.
        with langsmith.tracing_context(enabled=False), closing(self._chunks(prompt, schema, plain)) as chunks:
            for chunk in chunks:
                ending = _ending_in(chunk.response_metadata) or ending
                tokens_read = max(tokens_read, (chunk.usage_metadata or {}).get("input_tokens", 0))
                thought = thought or any(block["type"] == "reasoning" for block in chunk.content_blocks)
                raw += chunk.text
                if len(raw) > 8 * self.connection.reply_tokens:  # the server ignores the limit
                    ending = "length"
                    break
                if on_text and chunk.text:
                    on_text(_THINKING.sub("", raw).lstrip())
        text = _THINKING.sub("", raw).strip()
        failures.check_whole(text, ending, thought or text != raw.strip())
        if SMALLEST_CONTEXT < tokens_read < least_tokens(prompt.data) or tokens_read >= self.connection.context:
            cause = f"the server read only {tokens_read:,} tokens of the prompt"
            raise Failure(cause, failures.LESS_CONTEXT, lasting=True)
        return text

    def _chunks(self, prompt: Prompt, schema: dict[str, Any] | None, plain: bool) -> Any:
        """Stream the reply. This is a separate generator, so that a listener's error is not taken for the model's."""
        messages = [("system", prompt.instructions), ("human", prompt.data)]
        try:
            yield from self.connection.chat.stream(messages, **self.connection.options(schema, plain))
        except Exception as error:
            raise failures.explained(error, self.endpoint, self._settings.llm_timeout) from None


def _ending_in(facts: dict[str, Any]) -> str:
    if facts.get("normalized_finish_reason") == "refusal":  # OpenAI ends a refusal with an ordinary "stop"
        return "refusal"
    return str(facts.get("done_reason") or facts.get("finish_reason") or facts.get("stop_reason") or "").lower()
