"""rewrite -> route -> scan or search -> grade -> read -> validate, as a LangGraph graph."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import langsmith
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from doctally.answer import Answer
from doctally.answering import steps
from doctally.answering.each_document import for_one_document
from doctally.answering.steps import Request, State
from doctally.store.corpus import Corpus
from doctally.tally.occurrences import parse_occurrences

log = logging.getLogger(__name__)


def run_graph(question: str, history: Sequence[Answer], corpus: Corpus, request: Request) -> Answer:
    start: State = {"asked": question, "previous": history[-1] if history else None, "corpus": corpus}
    # An inherited LANGSMITH_TRACING would upload the documents' text.
    with langsmith.tracing_context(enabled=False):
        state = _graph().invoke(start, {"recursion_limit": 25}, context=request)
    answer: Answer = state["answer"]
    answer.question = state["standalone"]
    answer.trace = {
        "mode": answer.mode,
        "filter": [document.name for document in state["corpus"].documents.values()],
        "queries": [],
        "grades": [],
        **state["trace"],
        **answer.trace,
        "signals": list(dict.fromkeys(state["signals"])) or ["D0_none"],
        "seconds": state["seconds"],
    }
    log.info("mode=%s k=%s status=%s", answer.mode, answer.trace["k"] or "all", answer.status)
    return answer


@cache
def _graph() -> Any:
    graph = StateGraph(State, context_schema=Request)
    lookup = steps.search, steps.grade, steps.read, steps.decline
    for step in (steps.rewrite, steps.route, steps.scan, steps.ask_each, steps.outline, *lookup, steps.validate):
        graph.add_node(step.__name__, _timed(step))
    graph.add_edge(START, "rewrite")
    graph.add_edge("rewrite", "route")
    graph.add_conditional_edges("route", _after_route)
    graph.add_conditional_edges("scan", _after_scan)
    graph.add_edge("search", "grade")
    graph.add_edge("grade", "read")
    for name in ("read", "outline"):
        graph.add_conditional_edges(name, lambda state: "validate" if state["answer"] else "decline")
    graph.add_edge("ask_each", "validate")
    graph.add_edge("decline", "validate")
    graph.add_edge("validate", END)
    return graph.compile()


def _after_route(state: State) -> str:
    if state["tally"] or parse_occurrences(state["question"]):
        return "scan"
    return "outline" if state["route"].about_everything else _look_up(state)


def _after_scan(state: State) -> str:
    """ "Each contract" means the rows of a register where there is one, and otherwise the files."""
    answer = state["answer"]
    if not answer or (_look_up(state) == "ask_each" and answer.confidence < 0.5):
        return _look_up(state)
    return "validate"


def _look_up(state: State) -> str:
    return "ask_each" if len(state["corpus"].documents) > 1 and for_one_document(state["question"]) else "search"


def _timed(step: Callable[[State, Request], State]) -> Any:
    def node(state: State, runtime: Runtime[Request]) -> State:
        started = time.perf_counter()
        update = step(state, runtime.context)
        update["seconds"] = {step.__name__: round(time.perf_counter() - started, 3)}
        return update

    return node
