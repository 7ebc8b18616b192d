"""The graph that answers one part of a question. The steps in brackets need a language model.

route -> scan -> second_opinion -> [help_tally] -> [extract] -+-> validate
  |  `-> summarise -> [write_summary] ------------------------+
  `----> search -> grade -> read -> [write] ------------------+
  ^----- repair <----+---------+-------+-> decline -----------+
"""

from dataclasses import replace
from functools import cache, partial
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from doctally.answer import Answer
from doctally.answering import lookup_steps, repairs, routing, summary, tally_steps, validation
from doctally.answering.assisted import steps as assisted
from doctally.answering.assisted import understanding
from doctally.answering.reader import WARNED_BELOW
from doctally.answering.state import Request, State, timed
from doctally.question import parse_occurrences, parse_tally
from doctally.store.corpus import Corpus

LIMITS = {"recursion_limit": 50}  # three retries take up to 42 steps


def ask_part(question: str, corpus: Corpus, request: Request, compares: bool = False) -> Answer:
    start: State = {
        "original": question,
        "question": question,
        "compares": compares,
        "corpus": corpus,
        "attempts": cache(partial(repairs.attempts_at, question, corpus, request)),
        "relaxed": None,
        "retries": 0,
        "found": [],
        "context": [],
        "nearest": [],
        "wants_scan": False,
        "scanned": False,
    }
    state = _graph().invoke(start, LIMITS, context=request)
    answer: Answer = state["answer"]
    answer.question = question
    answer.trace = {
        "grades": [],
        **state["trace"],
        **answer.trace,
        "is_tally": _is_tally(state) or bool(parse_occurrences(question)),
        "queries": list(dict.fromkeys(state["queries"])),
        "signals": list(dict.fromkeys(state["signals"])) or ["D0_none"],
        "retries": state["retries"],
        "seconds": state["seconds"],
    }
    return answer


def route(state: State, request: Request) -> State:
    question = state["question"]
    chosen = routing.route(question, request.settings, state["compares"])
    misspelt = repairs.is_misspelt(state, request)
    asks_model = request.has_model and "intent" not in state and routing.is_open(question)
    intent = understanding.intent_of(question, request) if asks_model else state.get("intent")
    if intent:
        chosen = routing.reclassified(chosen, intent.intent, request.settings)
    tally = parse_tally(question) if chosen.form != "summary" else None
    if intent and intent.intent in ("count", "list") and (english := parse_tally(intent.english)):
        tally = replace(english, text=question)
    return {
        "route": chosen,
        "intent": intent,
        "tally": tally,
        "misspelt": misspelt,
        "signals": ["D5_information"] if misspelt else [],
        "trace": {"intent": chosen.intent, "k": None},
    }


@cache
def _graph() -> Any:
    following: dict[Any, Any] = {
        route: _after_route,
        tally_steps.scan: _after_scan,
        tally_steps.second_opinion: _after_counting,
        assisted.help_tally: _after_help,
        assisted.extract: _after_extract,
        summary.summarise: _after_summarise,
        assisted.write_summary: "validate",
        lookup_steps.search: "grade",
        lookup_steps.grade: _after_grade,
        lookup_steps.read: _after_read,
        assisted.write: _after_write,
        repairs.repair: "route",
        lookup_steps.decline: "validate",
        validation.validate: END,
    }
    graph = StateGraph(State, context_schema=Request).add_edge(START, "route")
    for step, after in following.items():
        graph.add_node(step.__name__, timed(step))
        if isinstance(after, str):
            graph.add_edge(step.__name__, after)
        else:
            graph.add_conditional_edges(step.__name__, after)
    return graph.compile()


def _after_route(state: State) -> str:
    if state["misspelt"]:
        return "repair"
    return "summarise" if state["route"].form == "summary" else "scan"


def _after_scan(state: State, runtime: Runtime[Request]) -> str:
    return "second_opinion" if tally_steps.is_doubtful(state, runtime.context) else _after_counting(state, runtime)


def _after_counting(state: State, runtime: Runtime[Request]) -> str:
    request, answer = runtime.context, state["answer"]
    if request.has_model and not request.reading and not parse_occurrences(state["question"]):
        if state["context"] and state["tally"]:  # the second opinion looked it up
            return "write"
        if _is_tally(state) and not state["scanned"]:
            return "help_tally"
    return "validate" if answer else "search"


def _after_help(state: State, runtime: Runtime[Request]) -> str:
    if state["wants_scan"] and runtime.context.has_model:
        return "extract"
    return "validate" if state["answer"] else "search"


def _after_extract(state: State) -> str:
    if state["answer"]:
        return "validate"
    has_searched = bool(state["queries"])
    return "decline" if has_searched else "search"


def _after_summarise(state: State, runtime: Runtime[Request]) -> str:
    if not state["answer"]:
        return "decline"
    return "write_summary" if runtime.context.has_model and state["answer"].status == "answered" else "validate"


def _after_grade(state: State, runtime: Runtime[Request]) -> str:
    return "read" if state["context"] else _after_failure(state, runtime.context)


def _after_read(state: State, runtime: Runtime[Request]) -> str:
    if state["is_cut_short"] and state["answer"] and state["answer"].confidence < WARNED_BELOW:
        return "search"  # which now ranks the rest
    is_whole_list = state["answer"] and state["answer"].trace.get("lists_a_set")  # a few passages would lose items
    return "write" if runtime.context.has_model and not is_whole_list else _after_write(state, runtime)


def _after_write(state: State, runtime: Runtime[Request]) -> str:
    return "validate" if state["answer"] else _after_failure(state, runtime.context)


def _after_failure(state: State, request: Request) -> str:
    if repairs.can_repair(state, request):
        return "repair"
    tally = state["tally"]
    may_be_in_prose = tally and _is_tally(state) and not tally.aggregate and not state["scanned"]
    return "extract" if request.has_model and may_be_in_prose else "decline"


def _is_tally(state: State) -> bool:
    return state["tally"] is not None and state["tally"].cue != "open"
