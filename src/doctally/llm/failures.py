"""Why a call failed, in words for the user. Each provider's client raises errors of its own."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from doctally.llm.endpoint import Endpoint

MAX_WAIT = 20  # seconds; the built-in answer is better than a longer wait
MORE_CONTEXT = "Raise DOCTALLY_LLM_CONTEXT, or choose another model."
LESS_CONTEXT = "Set DOCTALLY_LLM_CONTEXT to what the server really allows."
STRONGER_MODEL = "If this is frequent, choose a stronger model."
_OVERFLOW = re.compile(r"(?i)context[ _](?:length|window|size)|prompt is too long|too many tokens")
_FILTERED = re.compile(r"(?i)content[ _](?:filter|management|policy)|usage polic|moderation")
_WHOLE = {"stop", "end_turn", "stop_sequence", "eos", "eos_token"}
_CUT = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}


class Failure(Exception):
    """One call failed. If the failure is `lasting`, the next call would fail as well."""

    def __init__(self, cause: str, advice: str = "", *, lasting: bool = False) -> None:
        super().__init__(cause)
        self.cause, self.advice, self.lasting = cause, advice, lasting


class ServerFailure(Failure):
    """The server gave no reply. That counts as lasting only when it happens several times in a row."""


class BadRequest(ServerFailure):
    """The server does not accept the request as it was put."""


class Hiccup(ServerFailure):
    """The same request is worth repeating, after `wait` seconds if the server names any."""

    def __init__(self, cause: str, advice: str = "Try again later.", *, wait: float | None = None) -> None:
        super().__init__(cause, advice, lasting=(wait or 0) > MAX_WAIT)
        self.wait = wait


def check_whole(text: str, ending: str | None, thought: bool) -> None:
    """Raise a Failure unless the reply is complete.

    Servers have many words for an ending that went wrong, so only the known words for a good one are trusted.
    """
    if not ending:
        raise _broken_off()
    if ending == "refusal":
        raise Failure("it refused to reply")
    if ending == "content_filter":
        raise _filtered()
    if ending not in _WHOLE | _CUT:
        raise Hiccup(f"the server ended the reply early (“{ending[:40]}”)")
    if not text and (thought or ending in _CUT):
        raise Failure("its reply held only thinking", "Choose a model whose thinking can be turned off.")
    if ending in _CUT:
        raise Failure("its reply was cut off for length", MORE_CONTEXT)
    if not text:
        raise Failure("its reply was empty", STRONGER_MODEL)


def _broken_off() -> Failure:
    return Hiccup("the connection broke off before the reply was complete", "Check that the server is running.")


def _filtered() -> Failure:
    return Failure("the provider's content filter withheld the reply")


def explained(error: Exception, endpoint: Endpoint, timeout: float) -> Failure:
    chain = list(_causes(error))
    kinds = " ".join(kind.__name__ for cause in chain for kind in type(cause).__mro__)
    response = next((cause.response for cause in chain if hasattr(getattr(cause, "response", 0), "headers")), None)
    said = _server_message(error, endpoint)
    if _FILTERED.search(said):
        return _filtered()
    if response is not None and response.status_code >= 300:
        return _for_status(response.status_code, said, _retry_after(response.headers), endpoint)
    if re.search("ConnectError|ConnectTimeout|ConnectionRefused", kinds):
        start = "Start it with `ollama serve`" if endpoint.provider == "ollama" else "Check the server and the network"
        why = " (its TLS certificate was not accepted)" if "SSLCertVerification" in kinds else ""
        return Failure(
            f"could not connect to {endpoint.host}{why}", f"{start}, or correct DOCTALLY_LLM_URL.", lasting=True
        )
    if "Timeout" in kinds:
        advice = "Raise DOCTALLY_LLM_TIMEOUT, or choose a faster model."
        return Failure(f"it timed out after {timeout:g} seconds without a word", advice, lasting=True)
    if re.search("ProtocolError|ReadError|WriteError|IncompleteStream", kinds):
        return _broken_off()
    if re.search("JSONDecodeError|ValidationError", kinds) or "No generation chunks" in said:
        advice = "Check that DOCTALLY_LLM_URL is a server of that provider."
        return Failure(f"{endpoint.host} sent an empty or malformed response", advice, lasting=True)
    return Hiccup(f"the server reported an error ({said})")  # within the stream, such as "overloaded"


def _for_status(status: int, said: str, wait: float | None, endpoint: Endpoint) -> Failure:
    if status in (401, 403):  # servers repeat part of the key, so their words are left out
        problem = "rejected the API key" if endpoint.key else "needs an API key"
        advice = "Put a valid one in DOCTALLY_LLM_KEY, and its server's address in DOCTALLY_LLM_URL."
        return Failure(f"{endpoint.host} {problem} (HTTP {status})", advice, lasting=True)
    if status == 404:
        advice = f"Run `ollama pull {endpoint.model}`, or correct" if endpoint.provider == "ollama" else "Correct"
        cause = f"the model “{endpoint.model}” was not found at {endpoint.host} (HTTP 404)"
        return Failure(cause, f"{advice} DOCTALLY_LLM or DOCTALLY_LLM_URL.", lasting=True)
    if status == 429:
        advice = f"Try again in {wait:.0f} seconds." if wait else "Try again later, or check your quota."
        return Hiccup("its rate limit was reached (HTTP 429)", advice, wait=wait)
    if status == 501:
        return Failure(f"the server cannot do this (HTTP 501: {said})", "Correct DOCTALLY_LLM_URL.", lasting=True)
    if status >= 500 or status == 408:
        return Hiccup(f"the server failed (HTTP {status}: {said})", wait=wait)
    if status < 400:
        return Failure(
            f"{endpoint.host} redirects elsewhere (HTTP {status})", "Correct DOCTALLY_LLM_URL.", lasting=True
        )
    if status == 413 or _OVERFLOW.search(said):
        return ServerFailure("the prompt was longer than its context", LESS_CONTEXT)
    return BadRequest(f"the server refused the request (HTTP {status}: {said})")


def _causes(error: BaseException | None) -> Iterator[Any]:
    """Yield an error and all its causes, even suppressed ones, as only there does Ollama's client keep the headers."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _server_message(error: Exception, endpoint: Endpoint) -> str:
    said = getattr(error, "body", None) or getattr(error, "error", None) or str(error) or type(error).__name__
    while isinstance(said, dict):
        said = said.get("message") or said.get("error") or str(said)
    text = str(said).replace(endpoint.key.get_secret_value(), "…") if endpoint.key else str(said)
    return " ".join(re.sub(r"\bsk-\S+", "…", text).split())[:160].rstrip(".")


def _retry_after(headers: Any) -> float | None:
    """Read the seconds to wait from the Retry-After header, which holds either seconds or a date."""
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d{1,9}(?:\.\d+)?", value):
        return float(value)
    with suppress(ValueError, TypeError):
        return max((parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds(), 0)
    return None
