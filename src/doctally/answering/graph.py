"""The question graph, in LangGraph: an outer graph for the user's turn, and an inner one for each of its parts.

rewrite -> split -> ask_parts: route -> scan | summarise | search -> grade -> read -> validate
                                 ^------------------ repair <----------+--------+
"""

import logging
import time
from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import Any

import langsmith
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from doctally.answer import Answer
from doctally.answering import combining, followups, repairs, scope, splitting, steps
from doctally.answering.state import Request, State, Turn, added
from doctally.events import Event
from doctally.store.corpus import Corpus
from doctally.tally.occurrences import parse_occurrences
from doctally.tally.question import parse_tally

log = logging.getLogger(__name__)
LIMITS = {"recursion_limit": 40}  # three retries take 27 steps


def run_graph(question: str, history: Sequence[Answer], corpus: Corpus, request: Request) -> Answer:
    start: Turn = {"asked": question, "previous": history[-1] if history else None, "corpus": corpus}
    # An inherited LANGSMITH_TRACING would upload the documents' text.
    with langsmith.tracing_context(enabled=False):
        turn = _turn_graph().invoke(start, LIMITS, context=request)
    answer: Answer = turn["answer"]
    answer.question = turn["standalone"]
    del turn["seconds"]["ask_parts"]  # its steps are timed one by one
    answer.trace |= {
        "mode": answer.mode,
        "filter": [document.name for document in turn["corpus"].documents.values()],
        "seconds": added(turn["seconds"], answer.trace["seconds"]),
    }
    log.info("mode=%s k=%s status=%s", answer.mode, answer.trace["k"] or "all", answer.status)
    return answer


def rewrite(turn: Turn, request: Request) -> Turn:
    question, named = scope.named_files(turn["asked"], request.names)
    standalone, previous = turn["asked"], turn["previous"]
    if previous and previous.question:
        before, named_before = scope.named_files(previous.question, request.names)
        rewritten = followups.standalone(question, before, previous, turn["corpus"], request.models)
        if rewritten != question:
            selected = {document.name for document in turn["corpus"].documents.values()}
            question, named = rewritten, named or [name for name in named_before if name in selected]
            standalone = f"{question.rstrip('?')} in {' and '.join(named)}?" if named else question
    corpus = scope.narrow(question, named, turn["corpus"])
    question = question if any(map(str.isalnum, question)) else "Describe the document"
    return {"standalone": standalone, "question": question, "corpus": corpus, "previous": None}


def split(turn: Turn, request: Request) -> Turn:
    return {"split": splitting.split(turn["question"], turn["corpus"], request.models)}


def ask_parts(turn: Turn, request: Request) -> Turn:
    (parts, sides), corpus = turn["split"], turn["corpus"]
    if len(parts) == 1:
        return {"answer": _ask_whole(parts[0], corpus, request)}
    answers: list[Answer] = []
    for part in parts:
        if answers and not sides:  # "…, and what is its budget?"
            part = followups.standalone(part, answers[-1].question, answers[-1], corpus, request.models)
        answers.append(_ask(part, corpus, request, compares=bool(sides)))
    answer = combining.of_sides(sides, answers) if sides else combining.of_parts(answers)
    return {"answer": _with_traces(answer, answers, sides=list(sides))}


def _ask_whole(question: str, corpus: Corpus, request: Request) -> Answer:
    single = splitting.for_one_document(question) if len(corpus.documents) > 1 else None
    if not single:
        return _ask(question, corpus, request)
    # "Each contract" means the rows of a register where there is one, and otherwise the files.
    if parse_tally(question) and (tally := _ask(question, corpus, request)).counted and tally.confidence >= 0.5:
        return tally
    answers = {}
    for done, document in enumerate(corpus.documents.values()):
        request.on_event(Event(f"Reading {document.name}", done / len(corpus.documents)))
        answers[document.name] = _ask(single, corpus.narrowed([document]), request, compares=True)
    return _with_traces(combining.of_documents(answers), list(answers.values()))


def _ask(question: str, corpus: Corpus, request: Request, compares: bool = False) -> Answer:
    start: State = {"original": question, "question": question, "compares": compares, "corpus": corpus}
    start |= {"relaxed": None, "retries": 0, "found": [], "nearest": []}
    state = _part_graph().invoke(start, LIMITS, context=request)
    answer: Answer = state["answer"]
    answer.question = question
    answer.trace = {
        "grades": [],
        **state["trace"],
        **answer.trace,
        "queries": state["queries"],
        "signals": list(dict.fromkeys(state["signals"])) or ["D0_none"],
        "retries": state["retries"],
        "seconds": state["seconds"],
    }
    return answer


def _with_traces(answer: Answer, parts: Sequence[Answer], **more: object) -> Answer:
    traces = [part.trace for part in parts]
    signals = dict.fromkeys(signal for trace in traces for signal in trace["signals"] if signal != "D0_none")
    if all(part.mode == "exhaustive" for part in parts):
        answer.mode, more["chunks_scanned"] = "exhaustive", sum(trace["chunks_scanned"] for trace in traces)
    answer.trace = {
        "intent": traces[0]["intent"],
        "k": max((trace["k"] for trace in traces if trace["k"]), default=None),
        "parts": [part.question for part in parts],
        "queries": [query for trace in traces for query in trace["queries"]],
        "grades": [grade for trace in traces for grade in trace["grades"]],
        "signals": list(signals) or ["D0_none"],
        "retries": sum(trace["retries"] for trace in traces),
        "seconds": reduce(added, (trace["seconds"] for trace in traces)),
        **more,
    }
    return answer


@cache
def _turn_graph() -> Any:
    graph = StateGraph(Turn, context_schema=Request)
    graph.add_sequence([(step.__name__, _timed(step)) for step in (rewrite, split, ask_parts)])
    return graph.add_edge(START, "rewrite").add_edge("ask_parts", END).compile()


@cache
def _part_graph() -> Any:
    graph = StateGraph(State, context_schema=Request)
    lookup = steps.search, steps.grade, steps.read, repairs.repair, steps.decline
    for step in (steps.route, steps.scan, steps.second_opinion, steps.summarise, *lookup, steps.validate):
        graph.add_node(step.__name__, _timed(step))
    graph.add_edge(START, "route")
    graph.add_conditional_edges("route", _after_route)
    graph.add_conditional_edges("scan", _after_scan)
    graph.add_edge("second_opinion", "validate")
    graph.add_conditional_edges("summarise", lambda state: "validate" if state["answer"] else "decline")
    graph.add_edge("search", "grade")
    graph.add_conditional_edges("grade", _after_grade)
    graph.add_conditional_edges("read", _after_read)
    graph.add_edge("repair", "route")
    graph.add_edge("decline", "validate")
    graph.add_edge("validate", END)
    return graph.compile()


def _after_route(state: State) -> str:
    if state["misspelt"]:
        return "repair"
    if state["tally"] or parse_occurrences(state["question"]):
        return "scan"
    return "summarise" if state["route"].form == "summary" else "search"


def _after_scan(state: State, runtime: Runtime[Request]) -> str:
    if not state["answer"]:
        return "search"
    return "second_opinion" if steps.is_doubtful(state, runtime.context) else "validate"


def _after_grade(state: State, runtime: Runtime[Request]) -> str:
    return "read" if state["context"] else _after_failure(state, runtime.context)


def _after_read(state: State, runtime: Runtime[Request]) -> str:
    return "validate" if state["answer"] else _after_failure(state, runtime.context)


def _after_failure(state: State, request: Request) -> str:
    return "repair" if repairs.can_repair(state, request) else "decline"


def _timed(step: Callable[[Any, Request], Any]) -> Any:
    def node(state: Any, runtime: Runtime[Request]) -> Any:
        started = time.perf_counter()
        update = step(state, runtime.context)
        return update | {"seconds": {step.__name__: round(time.perf_counter() - started, 3)}}

    return node
