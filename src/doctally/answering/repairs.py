"""What to try when a question fails, drawn from the documents' own words."""

from doctally.answering import routing, variations
from doctally.answering.assisted import understanding
from doctally.answering.state import Request, State
from doctally.events import Event
from doctally.language import is_english
from doctally.retrieval.spelling import Speller
from doctally.retrieval.vocabulary import Vocabulary
from doctally.tally.occurrences import parse_occurrences


def is_misspelt(state: State, request: Request) -> bool:
    """A word that matches nothing, and nearly matches something, would mislead a scan or a search."""
    speller = _speller(state, request) if request.settings.max_retries and not state["retries"] else None
    return speller is not None and speller.plainly_mended() != state["original"]


def can_repair(state: State, request: Request) -> bool:
    may_retry = state["retries"] < request.settings.max_retries and "D3_flow" not in state["signals"]
    return may_retry and (_asks_model(state, request) or state["retries"] < len(_attempts(state, request)))


def repair(state: State, request: Request) -> State:
    attempts, question = _attempts(state, request), state["question"]
    rewritten = _asks_model(state, request) and understanding.better_search(state["original"], state["corpus"], request)
    if rewritten:
        relaxed: str | None = rewritten
    else:
        question, relaxed = attempts[state["retries"]] if state["retries"] < len(attempts) else (question, question)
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


def _attempts(state: State, request: Request) -> list[tuple[str, str | None]]:
    """What to try, in order: a question, and the words to search for instead of it. All come from the original."""
    original, vocabulary = state["original"], Vocabulary(state["corpus"])
    speller = _speller(state, request)
    mended = speller.boldly_mended() if speller else original
    questions = dict.fromkeys([original, mended, variations.spelt_in_full(mended, vocabulary)])
    relaxed = variations.relaxed(routing.route(mended, request.settings).topic, vocabulary)
    return [(question, None) for question in questions][1:] + [(mended, words) for words in dict.fromkeys(relaxed)]


def _speller(state: State, request: Request) -> Speller | None:
    question = state["original"]
    if not is_english(question) or parse_occurrences(question):  # a word that is counted is meant as it is typed
        return None
    return Speller(question, Vocabulary(state["corpus"]), request.models.dictionary)
