"""The graph that answers one part of a question. The steps in brackets need a language model.

route -> scan -> second_opinion -> [help_tally] -> [extract] -+-> validate
  |  `-> summarise -> [write_summary] ------------------------+
  `----> search -> grade -> read -> [write] ------------------+
  ^----- repair <----+---------+-------+-> decline -----------+
"""

from dataclasses import replace

from doctally.answer import Answer
from doctally.answering import lookup_steps, model_steps, repair_steps, tally_steps, validation
from doctally.answering.state import Request, State
from doctally.answering.wiring import END, Graph
from doctally.llm import understanding
from doctally.lookup import WARNED_BELOW, Repairs, routing
from doctally.question import Question, parse
from doctally.store.corpus import Corpus
from doctally.trace import Signal, completed, merged


def ask_part(question: Question, corpus: Corpus, request: Request, compares: bool = False) -> Answer:
    start: State = {
        "parsed": question,
        "compares": compares,
        "corpus": corpus,
        "repairs": Repairs(question, corpus, request.models),
        "relaxed": None,
        "found": [],
        "context": [],
        "nearest": [],
        "wants_scan": False,
        "scanned": False,
        "trace": completed(),
    }
    state = _GRAPH.run(start, request)
    answer: Answer = state["answer"]
    answer.question, answer.trace = question.text, merged(state["trace"], answer.trace)
    answer.trace["is_tally"] = _is_tally(state) or bool(question.occurrences)
    answer.trace["queries"] = list(dict.fromkeys(state["queries"]))
    return answer


def route(state: State, request: Request) -> State:
    question = state["parsed"]
    chosen = routing.route(question, request.settings, state["compares"])
    asks_model = request.has_model and "intent" not in state and question.is_unfamiliar
    intent = understanding.intent_of(question.text, request.assistant) if asks_model else state.get("intent")
    if intent:
        chosen = routing.reclassified(chosen, intent.intent, request.settings)
    tally = question.tally if chosen.form != "summary" else None
    if intent and intent.intent in ("count", "list") and (english := parse(intent.english).tally):
        tally = replace(english, text=question.text)
    signals: list[Signal] = ["D5_information"] if repair_steps.is_misspelt(state, request) else []
    return {
        "question": question.text,
        "route": chosen,
        "intent": intent,
        "tally": tally,
        "trace": {"intent": chosen.intent, "k": None, "signals": signals},
    }


def _after_route(state: State, request: Request) -> str:
    if repair_steps.is_misspelt(state, request):
        return "repair"
    return "summarise" if state["route"].form == "summary" else "scan"


def _after_scan(state: State, request: Request) -> str:
    return "second_opinion" if tally_steps.is_doubtful(state, request) else _after_counting(state, request)


def _after_counting(state: State, request: Request) -> str:
    answer = state["answer"]
    if request.has_model and not request.reading and not state["parsed"].occurrences:
        if state["context"] and state["tally"]:  # the second opinion looked it up
            return "write"
        if _is_tally(state) and not state["scanned"]:
            return "help_tally"
    return "validate" if answer else "search"


def _after_help(state: State, request: Request) -> str:
    if state["wants_scan"] and request.has_model:
        return "extract"
    return "validate" if state["answer"] else "search"


def _after_extract(state: State, request: Request) -> str:
    if state["answer"]:
        return "validate"
    has_searched = bool(state["queries"])
    return "decline" if has_searched else "search"


def _after_summarise(state: State, request: Request) -> str:
    if not state["answer"]:
        return "decline"
    return "write_summary" if request.has_model and state["answer"].status == "answered" else "validate"


def _after_grade(state: State, request: Request) -> str:
    return "read" if state["context"] else _after_failure(state, request)


def _after_read(state: State, request: Request) -> str:
    if state["is_cut_short"] and state["answer"] and state["answer"].confidence < WARNED_BELOW:
        return "search"  # which now ranks the rest
    is_whole_list = state["answer"] and state["answer"].trace.get("lists_a_set")  # a few passages would lose items
    return "write" if request.has_model and not is_whole_list else _after_write(state, request)


def _after_write(state: State, request: Request) -> str:
    return "validate" if state["answer"] else _after_failure(state, request)


def _after_failure(state: State, request: Request) -> str:
    if repair_steps.can_repair(state, request):
        return "repair"
    tally = state["tally"]
    may_be_in_prose = tally and _is_tally(state) and not tally.aggregate and not state["scanned"]
    return "extract" if request.has_model and may_be_in_prose else "decline"


def _is_tally(state: State) -> bool:
    return state["tally"] is not None and state["tally"].cue != "open"


_GRAPH = Graph(
    State,
    {
        route: _after_route,
        tally_steps.scan: _after_scan,
        tally_steps.second_opinion: _after_counting,
        model_steps.help_tally: _after_help,
        model_steps.extract: _after_extract,
        lookup_steps.summarise: _after_summarise,
        model_steps.write_summary: "validate",
        lookup_steps.search: "grade",
        lookup_steps.grade: _after_grade,
        lookup_steps.read: _after_read,
        model_steps.write: _after_write,
        repair_steps.repair: "route",
        lookup_steps.decline: "validate",
        validation.validate: END,
    },
)
