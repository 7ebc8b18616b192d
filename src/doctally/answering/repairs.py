"""What to try when a question fails, drawn from the documents' own words."""

from doctally.answering import routing, variations
from doctally.answering.assisted import understanding
from doctally.answering.state import Attempt, Request, State
from doctally.events import Event
from doctally.question import parse_occurrences
from doctally.retrieval.spelling import Speller
from doctally.retrieval.vocabulary import Vocabulary
from doctally.store.corpus import Corpus
from doctally.text.words import is_english


def is_misspelt(state: State, request: Request) -> bool:
    """A word that matches nothing, and nearly matches something, would mislead a scan or a search."""
    if state["retries"] or not request.settings.max_retries:
        return False
    speller = _speller(state["original"], state["corpus"], request)
    return speller is not None and speller.plainly_mended() != state["original"]


def can_repair(state: State, request: Request) -> bool:
    may_retry = state["retries"] < request.settings.max_retries and "D3_flow" not in state["signals"]
    return may_retry and (_asks_model(state, request) or state["retries"] < len(state["attempts"]()))


def repair(state: State, request: Request) -> State:
    rewritten = _asks_model(state, request) and understanding.better_search(state["original"], state["corpus"], request)
    if rewritten:
        attempt = Attempt(state["question"], rewritten)
    elif untried := state["attempts"]()[state["retries"] :]:
        attempt = untried[0]
    else:  # the language model was the last hope, and gave nothing
        attempt = Attempt(state["question"], state["question"])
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


def attempts_at(original: str, corpus: Corpus, request: Request) -> list[Attempt]:
    """In the order in which they are tried."""
    vocabulary, speller = Vocabulary(corpus), _speller(original, corpus, request)
    mended = speller.boldly_mended() if speller else original
    questions = dict.fromkeys([mended, variations.spelt_in_full(mended, vocabulary)])
    relaxed = variations.relaxed(routing.route(mended, request.settings).topic, vocabulary)
    reworded = [Attempt(question, None) for question in questions if question != original]
    return reworded + [Attempt(mended, words) for words in dict.fromkeys(relaxed)]


def _speller(question: str, corpus: Corpus, request: Request) -> Speller | None:
    if not is_english(question) or parse_occurrences(question):  # a word that is counted is meant as it is typed
        return None
    return Speller(question, Vocabulary(corpus), request.models.dictionary)
