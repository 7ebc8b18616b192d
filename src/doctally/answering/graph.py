"""rewrite -> route -> scan or search -> grade -> read -> validate, as a LangGraph graph."""

import logging
import operator
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, TypedDict

import langsmith
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from doctally.answer import Answer, Caveat
from doctally.answering import followups, overview, reader, routing, scope, validation
from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent
from doctally.language import is_english, plural
from doctally.models.loading import Models
from doctally.retrieval import grading, hybrid
from doctally.settings import Settings
from doctally.store.corpus import Corpus
from doctally.tally.question import TallyQuestion, parse_tally
from doctally.tally.scan import scan as scan_mentions

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """What stays the same throughout one question."""

    names: Sequence[str]  # of all the library's documents, in scope or not
    reading: str | None
    models: Models
    settings: Settings
    on_event: OnEvent


class State(TypedDict, total=False):
    asked: str
    previous: Answer | None  # read by `rewrite` alone, which clears it
    standalone: str
    question: str  # without the file names
    corpus: Corpus
    route: routing.Route
    tally: TallyQuestion | None
    found: list[hybrid.Passage]
    context: list[hybrid.Passage]
    answer: Answer | None
    signals: Annotated[list[str], operator.add]
    trace: Annotated[dict[str, Any], operator.or_]
    seconds: Annotated[dict[str, float], operator.or_]


def rewrite(state: State, request: Request) -> State:
    question, named = scope.named_files(state["asked"], request.names)
    standalone, previous = state["asked"], state["previous"]
    if previous and previous.question:
        before, named_before = scope.named_files(previous.question, request.names)
        rewritten = followups.standalone(question, previous, before, request.models.nlp)
        if rewritten != question:
            selected = {document.name for document in state["corpus"].documents.values()}
            question, named = rewritten, named or [name for name in named_before if name in selected]
            standalone = f"{question.rstrip('?')} in {' and '.join(named)}?" if named else question
    corpus = scope.narrow(question, named, state["corpus"])
    return {
        "standalone": standalone,
        "question": question or "Describe the document",
        "corpus": corpus,
        "previous": None,
    }


def route(state: State, request: Request) -> State:
    chosen = routing.route(state["question"], request.settings)
    return {"route": chosen, "tally": parse_tally(state["question"]), "trace": {"intent": chosen.intent}}


def scan(state: State, request: Request) -> State:
    asked, corpus = state["tally"], state["corpus"]
    assert asked and asked.kind
    request.on_event(Event(f"Scanning for {asked.kind}"))
    tally = scan_mentions(corpus, asked.kind)
    if not tally.items:
        return {"answer": None, "signals": ["D5_information"]}
    names = "; ".join(item.name for item in tally.items[:12]) + ("; …" if len(tally.items) > 12 else "")
    answer = Answer("answered", f"{_headline(asked.kind, tally.items)}\n{names}", "exhaustive", confidence=0.8)
    answer.count, answer.items, answer.counted = len(tally.items), tally.items, tally.counted
    answer.citations = [item.evidence[0] for item in tally.items]
    if asked.condition:
        message = f"“{asked.condition}” was not applied: these are all the {asked.kind} found."
        answer.warnings.append(Caveat("condition_not_applied", message))
    if tally.guessed and tally.chunks < 2:
        answer.warnings.append(Caveat("limited_context", "This rests on one passage. Check the source."))
    return {"answer": answer, "trace": {"k": None, "chunks_scanned": tally.chunks}}


def _headline(kind: str, items: Sequence[Any]) -> str:
    names = list(dict.fromkeys(citation.document for item in items for citation in item.evidence))
    noun = plural(len(items), "person", "people") if kind == "people" else plural(len(items), kind[:-1])
    return f"{noun} in {names[0] if len(names) == 1 else plural(len(names), 'document')}"


def search(state: State, request: Request) -> State:
    request.on_event(Event("Searching"))
    question, (intent, k, *_) = state["question"], state["route"]
    found = hybrid.search(question, k, routing.WEIGHTS[intent], state["corpus"], request.models, request.settings)
    return {"found": found, "trace": {"k": k, "queries": [question]}}


def grade(state: State, request: Request) -> State:
    found = state["found"]
    grades = [grading.keyword_grade(state["route"].topic, passage.chunk.text) for passage in found]
    relevant = [p for p, g in zip(found, grades) if grading.is_relevant(p, g, found[0].score)]
    return {
        "context": hybrid.round_robin(relevant, request.settings.final_context_docs),
        "signals": [] if relevant else ["D5_information"],
        "trace": {"grades": [{"keywords": round(g, 2), "reranker": round(p.score, 2)} for p, g in zip(found, grades)]},
    }


def read(state: State, request: Request) -> State:
    request.on_event(Event("Reading"))
    question, context, corpus = state["question"], state["context"], state["corpus"]
    if not is_english(question) or not is_english(" ".join(passage.chunk.text for passage in context)):
        return {"answer": reader.closest_sentence(question, context, corpus)}
    if not state["route"].overview:
        return {"answer": reader.read_answer(question, context, corpus, request.models)}
    things = parse_tally(f"list {state['route'].topic}")
    if things and things.kind and not things.condition and (items := scan_mentions(corpus, things.kind).items):
        return {"answer": overview.overview_of_items(_headline(things.kind, items), items)}
    return {"answer": overview.overview_of_passages(question, context, corpus, request.models)}


def outline(state: State, request: Request) -> State:
    return {"answer": overview.overview_of_documents(state["corpus"]), "trace": {"k": None}}


def decline(state: State, request: Request) -> State:
    nearest = reader.nearest_citations(state["question"], state.get("context", []), state["corpus"])
    return {"answer": Answer("not_found", "The documents do not seem to answer this.", citations=nearest)}


def validate(state: State, request: Request) -> State:
    answer = state["answer"]
    assert answer
    validation.validate(answer, state["corpus"], state.get("context", []), state["tally"] is not None)
    return {"answer": answer}


def _after_route(state: State) -> str:
    if state["tally"] and state["tally"].kind:
        return "scan"
    return "outline" if state["route"].about_everything else "search"


@cache
def _graph() -> Any:
    graph = StateGraph(State, context_schema=Request)
    for step in (rewrite, route, scan, search, grade, read, outline, decline, validate):
        graph.add_node(step.__name__, _timed(step))
    graph.add_edge(START, "rewrite")
    graph.add_edge("rewrite", "route")
    graph.add_conditional_edges("route", _after_route)
    graph.add_conditional_edges("outline", lambda s: "validate" if s["answer"] else "decline")
    graph.add_conditional_edges("scan", lambda s: "validate" if s["answer"] else "search")
    graph.add_edge("search", "grade")
    graph.add_conditional_edges("grade", lambda s: "read" if s["context"] else "decline")
    graph.add_conditional_edges("read", lambda s: "validate" if s["answer"] else "decline")
    graph.add_edge("decline", "validate")
    graph.add_edge("validate", END)
    return graph.compile()


def _timed(step: Callable[[State, Request], State]) -> Any:
    def node(state: State, runtime: Runtime[Request]) -> State:
        started = time.perf_counter()
        update = step(state, runtime.context)
        update["seconds"] = {step.__name__: round(time.perf_counter() - started, 3)}
        return update

    return node


def run_graph(question: str, history: Sequence[Answer], corpus: Corpus, request: Request) -> Answer:
    if request.reading:
        raise DoctallyError(f'This question has no reading "{request.reading}".')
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
