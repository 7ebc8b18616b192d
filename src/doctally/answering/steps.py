"""The steps that answer one part of a question."""

from doctally.answer import Answer
from doctally.answering import findings, foreign, overview, reader, routing, summary, validation, variations
from doctally.answering.query import Query, parse_query
from doctally.answering.state import Request, State
from doctally.errors import DoctallyError
from doctally.events import Event
from doctally.language import is_english, plural
from doctally.retrieval import grading, hybrid
from doctally.retrieval.keyword import keyword_search
from doctally.retrieval.spelling import respelt
from doctally.retrieval.vocabulary import Vocabulary
from doctally.tally.choice import choose
from doctally.tally.occurrences import count_occurrences, parse_occurrences
from doctally.tally.question import parse_tally
from doctally.tally.report import tally_answer

PLAINLY_STATED = 0.9  # the probability that no series is meant, from which "how many" is simply a look-up
WORDS_WORTH = 5.0  # the reranker logits that a sentence with all of the question's words adds to its passage


def route(state: State, request: Request) -> State:
    """A word that matches nothing, and nearly matches something, is mended before it misleads a scan or a search."""
    question = state["question"]
    chosen = routing.route(question, request.settings, state["compares"])
    misspelt = (
        not state["retries"]
        and _may_retry(state, request)
        and _respelt(question, state, request, boldly=False) != question
    )
    return {
        "route": chosen,
        "tally": parse_tally(question) if chosen.form != "summary" else None,
        "misspelt": misspelt,
        "signals": ["D5_information"] * misspelt,
        "trace": {"intent": chosen.intent, "k": None},
    }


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


def summarise(state: State, request: Request) -> State:
    page, corpus = state["route"].page, state["corpus"]
    return {"answer": summary.of_documents(corpus) if page is None else summary.of_page(page, corpus)}


def search(state: State, request: Request) -> State:
    request.on_event(Event("Searching"))
    chosen, corpus, models, settings = state["route"], state["corpus"], request.models, request.settings
    wording = state["relaxed"] or chosen.question
    queries = [wording, *variations.variations(wording, Vocabulary(corpus))]
    if chosen.page is None:
        chunks = list(
            corpus.chunks(hybrid.search(queries, chosen.k, chosen.weights, corpus, models, settings)).values()
        )
    else:
        chunks = corpus.chunks_on(chosen.page)
    seen = state["seen"]
    fresh = [chunk for chunk in chunks if (chosen.question, chunk.id) not in seen]
    found = hybrid.without_duplicates(hybrid.rerank(chosen.question, fresh, models))[: settings.rerank_top_k]
    return {
        "found": found,
        "seen": seen | {(chosen.question, chunk.id) for chunk in fresh},
        "queries": queries,
        "trace": {"k": chosen.k},
    }


def grade(state: State, request: Request) -> State:
    found, chosen, settings = state["found"], state["route"], request.settings
    grades = [grading.keyword_grade(chosen.topic, passage.chunk.text) for passage in found]
    best = max(state["best_score"], found[0].score) if found else state["best_score"]
    relevant = [
        passage
        for passage, own in zip(found, grades)
        if not settings.grading or chosen.page or grading.is_relevant(passage, own, best, settings.min_grade)
    ]
    query, corpus = _query(state), state["corpus"]

    def promise(passage: hybrid.Passage) -> float:
        sentences = findings.sentences_in(query, passage, corpus, chosen.page)
        return passage.score + WORDS_WORTH * max(finding.coverage for finding in sentences)

    context = hybrid.spread({passage: promise(passage) for passage in relevant}, settings.final_context_docs)
    graded = [{"keywords": round(own, 2), "reranker": round(p.score, 2)} for p, own in zip(found, grades)]
    return {
        "context": context,
        "best_score": best,
        "nearest": state["nearest"] or reader.nearest_citations(query, context or found, corpus),
        "signals": [] if context else ["D3_flow" if state["retries"] and not found else "D5_information"],
        "stalled": bool(state["retries"]) and not found,
        "trace": {"grades": graded} if graded else {},
    }


def read(state: State, request: Request) -> State:
    request.on_event(Event("Reading"))
    chosen, context, corpus = state["route"], state["context"], state["corpus"]
    if not is_english(chosen.question) or not is_english(" ".join(passage.chunk.text for passage in context)):
        return {"answer": foreign.closest_sentence(chosen.question, context, corpus)}
    if chosen.form == "overview":
        return {"answer": overview.of_topic(chosen, context, corpus, request.models)}
    shortlists = findings.shortlists(_query(state), context, corpus, request.models, chosen.page)
    verdicts = sorted((reader.verdict_on(own, corpus) for own in shortlists), key=lambda verdict: -verdict.odds)
    answer = reader.answer_from(verdicts, corpus)
    if answer.confidence >= request.settings.min_confidence:
        return {"answer": answer}
    # The reader saw an answer, which the passage does not bear out for this question: mostly a neighbour's value.
    is_unsupported = verdicts[0].findings[0].margin > 0
    return {
        "answer": None,
        "nearest": answer.citations if state["relaxed"] is None else state["nearest"],
        "signals": ["D1_instruction" if is_unsupported else "D5_information"],
    }


def repair(state: State, request: Request) -> State:
    question, relaxed = repairs(state, request)[state["retries"]]
    request.on_event(Event(f"Trying “{relaxed or question}” instead"))
    return {
        "question": question,
        "relaxed": relaxed,
        "retries": state["retries"] + 1,
        "best_score": state["best_score"] if question == state["question"] else grading.NO_SCORE,
        "signals": ["R2_rewrite_query", "RE3_auto"],
    }


def repairs(state: State, request: Request) -> list[tuple[str, str | None]]:
    """What to try, in order: a question, and the words to search for instead of it. All come from the original."""
    original, vocabulary = state["original"], Vocabulary(state["corpus"])
    mended = _respelt(original, state, request, boldly=True)
    questions = dict.fromkeys([original, mended, variations.spelt_in_full(mended, vocabulary)])
    relaxed = variations.relaxed(routing.route(mended, request.settings).topic, vocabulary)
    return [(question, None) for question in questions][1:] + [(mended, words) for words in dict.fromkeys(relaxed)]


def can_repair(state: State, request: Request) -> bool:
    return _may_retry(state, request) and not state["stalled"] and state["retries"] < len(repairs(state, request))


def decline(state: State, request: Request) -> State:
    return {"answer": Answer("not_found", "The documents do not seem to answer this.", citations=state["nearest"])}


def validate(state: State, request: Request) -> State:
    answer = state["answer"]
    assert answer
    if request.reading and answer.counted is None:
        raise DoctallyError(f'This question has no reading "{request.reading}".')
    validation.validate(answer, state["corpus"], state.get("context", []), state.get("uncounted", False))
    answer.searched_for = (state["relaxed"] or state["question"]) if state["retries"] else None
    return {"answer": answer}


def _may_retry(state: State, request: Request) -> bool:
    return state["retries"] < request.settings.max_retries


def _respelt(question: str, state: State, request: Request, boldly: bool) -> str:
    if not is_english(question) or parse_occurrences(question):  # a word that is counted is meant as it is typed
        return question
    return respelt(question, Vocabulary(state["corpus"]), request.models.dictionary, boldly)


def _query(state: State) -> Query:
    return parse_query(state["route"].question, state["route"].form, keyword_search(state["corpus"]))
