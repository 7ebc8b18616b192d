"""The step that tries a failed question again in other words."""

from doctally.answering.state import Request, State
from doctally.events import Event
from doctally.llm import understanding
from doctally.lookup import repairs
from doctally.text.words import is_english


def is_misspelt(state: State, request: Request) -> bool:
    may_mend = request.settings.max_retries > 0 and not state["retries"]
    return may_mend and repairs.is_misspelt(state["original"], state["corpus"], request.models)


def can_repair(state: State, request: Request) -> bool:
    may_retry = state["retries"] < request.settings.max_retries and "D3_flow" not in state["signals"]
    return may_retry and (_asks_model(state, request) or state["retries"] < len(state["attempts"]()))


def repair(state: State, request: Request) -> State:
    rewritten = _asks_model(state, request) and understanding.better_search(
        state["original"], state["corpus"], request.assistant
    )
    if rewritten:
        attempt = repairs.Attempt(state["question"], rewritten)
    elif untried := state["attempts"]()[state["retries"] :]:
        attempt = untried[0]
    else:  # the language model was the last hope, and gave nothing
        attempt = repairs.Attempt(state["question"], state["question"])
    question, relaxed = attempt
    request.on_event(Event(f"Trying a better search: “{relaxed or question}”"))
    is_ranked_alike = question == state["question"] and (is_english(question) or not rewritten)
    return {
        "question": question,
        "relaxed": relaxed,
        "retries": state["retries"] + 1,
        "found": state["found"] if is_ranked_alike else [],
        "context": [],
        "signals": ["R2_rewrite_query", "RE3_auto"],
    }


def _asks_model(state: State, request: Request) -> bool:
    """Once, and not for a slip of the keyboard, which the documents' own words mend."""
    return request.has_model and not state["misspelt"] and not state["relaxed"]
