"""The steps of the question graph, and the state that they hand on."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

from doctally.answer import Answer
from doctally.answering import each_document, followups, overview, reader, routing, scope, validation
from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent
from doctally.language import is_english, plural
from doctally.models.loading import Models
from doctally.retrieval import grading, hybrid
from doctally.settings import Settings
from doctally.store.corpus import Corpus
from doctally.tally.choice import choose
from doctally.tally.occurrences import count_occurrences, parse_occurrences
from doctally.tally.question import TallyQuestion, parse_tally
from doctally.tally.report import tally_answer

PLAINLY_STATED = 0.9  # the probability that no series is meant, from which "how many" is simply a look-up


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
    uncounted: bool  # a tally may have been meant, and none was found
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
    question = question if any(map(str.isalnum, question)) else "Describe the document"
    return {"standalone": standalone, "question": question, "corpus": corpus, "previous": None}


def route(state: State, request: Request) -> State:
    chosen = routing.route(state["question"], request.settings)
    return {"route": chosen, "tally": parse_tally(state["question"]), "trace": {"intent": chosen.intent, "k": None}}


def scan(state: State, request: Request) -> State:
    corpus, tally = state["corpus"], state["tally"]
    size = corpus.chunk_count()
    request.on_event(Event(f"Scanning {plural(size, 'passage')}"))
    trace = {"chunks_scanned": size}
    if occurrences := parse_occurrences(state["question"]):
        return {"answer": count_occurrences(occurrences, corpus), "trace": trace}
    assert tally
    choices = choose(tally, corpus)
    if choices and (request.reading or choices[0].is_meant(tally)):
        return {"answer": tally_answer(tally, choices, corpus, request.reading), "trace": trace}
    is_stated = tally.cue == "count" and not tally.aggregate and all(c.none_share > PLAINLY_STATED for c in choices)
    return {"answer": None, "uncounted": tally.cue != "open" and not is_stated, "trace": trace}


def ask_each(state: State, request: Request) -> State:
    question, corpus = each_document.for_one_document(state["question"]) or "", state["corpus"]
    answers = {}
    for done, document in enumerate(corpus.documents.values()):
        request.on_event(Event(f"Reading {document.name}", done / len(corpus.documents)))
        own: State = {"question": question, "corpus": corpus.narrowed([document]), "route": state["route"]}
        for step in (search, grade, read):
            own.update(step(own, request))
        own.update({} if own["answer"] else decline(own, request))
        answers[document.name] = validate(own, request)["answer"]
    return {
        "answer": each_document.tabulate({name: a for name, a in answers.items() if a}),
        "trace": {"k": state["route"].k},
    }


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
    question, context, corpus = state["question"], state["context"], state["corpus"]
    if not context:
        return {"answer": None}
    request.on_event(Event("Reading"))
    if not is_english(question) or not is_english(" ".join(passage.chunk.text for passage in context)):
        return {"answer": reader.closest_sentence(question, context, corpus)}
    if not state["route"].overview:
        return {"answer": reader.read_answer(question, context, corpus, request.models)}
    things = parse_tally(f"What are the {state['route'].topic}")
    choices = choose(things, corpus) if things else []
    if things and choices and (listed := tally_answer(things, choices, corpus, None)).items and not listed.warnings:
        return {"answer": overview.overview_of_items(listed)}
    return {"answer": overview.overview_of_passages(question, context, corpus, request.models)}


def outline(state: State, request: Request) -> State:
    return {"answer": overview.overview_of_documents(state["corpus"])}


def decline(state: State, request: Request) -> State:
    nearest = reader.nearest_citations(state["question"], state.get("context", []), state["corpus"])
    return {"answer": Answer("not_found", "The documents do not seem to answer this.", citations=nearest)}


def validate(state: State, request: Request) -> State:
    answer = state["answer"]
    assert answer
    if request.reading and answer.counted is None:
        raise DoctallyError(f'This question has no reading "{request.reading}".')
    validation.validate(answer, state["corpus"], state.get("context", []), state.get("uncounted", False))
    return {"answer": answer}
