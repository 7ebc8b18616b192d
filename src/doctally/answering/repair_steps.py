"""The step that tries a failed question again in other words."""

from dataclasses import replace

from doctally.answering.state import Request, State
from doctally.events import Event
from doctally.llm import understanding
from doctally.lookup import Attempt
from doctally.question import parse
from doctally.text.words import is_english


def is_misspelt(state: State, request: Request) -> bool:
    is_understood = state["parsed"].kind == "tally"  # a language model reads past a slip
    is_first_try = request.settings.max_retries > 0 and not state["trace"]["retries"]
    return is_first_try and not is_understood and state["repairs"].is_misspelt


def can_repair(state: State, request: Request) -> bool:
    retries = state["trace"]["retries"]
    is_futile = "D3_flow" in state["trace"]["signals"] or state["model_has_counted"]  # which saw all of the text
    may_retry = retries < request.settings.max_retries and not is_futile
    return may_retry and (_asks_model(state, request) or retries < len(state["repairs"].attempts))


def repair(state: State, request: Request) -> State:
    repairs, retries, last = state["repairs"], state["trace"]["retries"], state["parsed"]
    asks_model = _asks_model(state, request)
    rewritten = asks_model and understanding.better_search(repairs.original.text, state["corpus"], request.assistant)
    # Where the language model was the last hope and gave nothing, the same search ends the retries.
    untried = [Attempt(last.text, rewritten)] if rewritten else repairs.attempts[retries:]
    question, relaxed = untried[0] if untried else Attempt(last.text, last.text)
    request.on_event(Event(f"Trying a better search: “{relaxed or question}”"))
    is_ranked_alike = question == last.text and (is_english(question) or not rewritten)
    reworded = replace(parse(question), kind=last.kind, things=last.things, english=last.english)
    return {
        "parsed": last if question == last.text else reworded,
        "relaxed": relaxed,
        "found": state["found"] if is_ranked_alike else [],
        "context": [],
        "trace": {"retries": retries + 1, "signals": ["R2_rewrite_query", "RE3_auto"]},
    }


def _asks_model(state: State, request: Request) -> bool:
    """Whether to ask the language model for a better search: only once, and not for a mere typo."""
    return request.has_model and not state["relaxed"] and not is_misspelt(state, request)
