"""A web search for one question, through the user's SearXNG server. No result's page is ever fetched."""

import re
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

import httpx
from pydantic import BaseModel, ValidationError

from doctally.answer import Answer, Caveat, Citation, Offer
from doctally.answering.state import Request
from doctally.errors import DoctallyError
from doctally.events import Event
from doctally.llm import Line, Source, writing
from doctally.network import is_loopback

TIMEOUT = 20  # seconds
MAX_RESULTS = 5
QUOTED_RESULTS = 3  # without a language model
MAX_SNIPPET = 600  # characters
_ADVICE = {
    403: "Add json to search.formats in its settings.yml.",
    429: "Its limiter turns programs away: set server.limiter to false in its settings.yml.",
}


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Results(BaseModel):
    results: list[_Result]
    unresponsive_engines: list[list[str]] = []  # each with its name and the cause


def may_serve(answer: Answer) -> bool:
    """Whether the web may be searched. Never for a tally, as a count from the web would pass for the documents'."""
    return answer.status == "not_found" and not answer.trace["is_tally"]


def offer(question: str, address: str) -> Offer:
    host = urlsplit(address).netloc
    return Offer(
        "web", f"The web can be searched instead. Only “{question}” is sent, to {host} and its search engines."
    )


def answer_from_web(question: str, request: Request) -> Answer:
    assert request.settings.searxng_url
    request.on_event(Event("Searching the web"))
    results = search(question, request.settings.searxng_url)
    sources = [
        Source(result.document, result.quote, [Line(result.quote, partial(replace, result))]) for result in results
    ]
    answer = writing.answer_from(question, sources, request.assistant) if request.llm and results else None
    if not results or (answer and answer.status == "not_found"):
        return Answer("not_found", "Neither the documents nor the web seem to answer this.", "web", citations=results)
    if not answer:
        quoted = results[:QUOTED_RESULTS]
        answer = Answer(
            "answered", "\n".join(f"• {result.quote} ({result.document})" for result in quoted), citations=quoted
        )
    answer.mode, answer.text, answer.confidence = "web", f"From the web: {answer.text}", writing.DOUBTED
    answer.warnings.insert(0, Caveat("from_web", "This comes from search results, and not from your documents."))
    return answer


def search(question: str, address: str) -> list[Citation]:
    host, query = urlsplit(address).netloc, re.sub(r"(?<!\S)[!:<]+", "", question)  # these would be commands
    try:
        response = httpx.get(
            f"{address.removesuffix('/search')}/search",
            params={"q": query, "format": "json"},
            timeout=TIMEOUT,
            trust_env=not is_loopback(address),
        )
        found = _Results.model_validate_json(response.raise_for_status().content)
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        advice = _ADVICE.get(status, "Check DOCTALLY_SEARXNG_URL.")
        raise DoctallyError(f"The SearXNG server at {host} answered HTTP {status}. {advice}") from None
    except (httpx.HTTPError, ValidationError) as error:
        cause = "sent no search results" if isinstance(error, ValidationError) else "did not answer"
        raise DoctallyError(f"The SearXNG server at {host} {cause}. Check DOCTALLY_SEARXNG_URL.") from None
    citations = _citations(found.results)
    if not citations and found.unresponsive_engines:  # an outage comes with HTTP 200
        engines = "; ".join(": ".join(engine)[:60] for engine in found.unresponsive_engines[:3])
        raise DoctallyError(f"The SearXNG server at {host} could not reach its engines ({engines}). Try again later.")
    return citations


def _citations(results: list[_Result]) -> list[Citation]:
    return [
        Citation(" ".join((result.title or result.url).split())[:120], None, snippet[:MAX_SNIPPET], url=result.url)
        for result in results
        if result.url
        and re.fullmatch(r"https?://[^\s\x00-\x1f]+", result.url)
        and (snippet := " ".join((result.content or "").split()))
    ][:MAX_RESULTS]
