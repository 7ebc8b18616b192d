"""The steps that answer one part of a question."""

import re
from dataclasses import replace

from doctally.answer import Answer, Caveat
from doctally.answering import findings, foreign, overview, reader, repairs, routing, summary, validation, variations
from doctally.answering.assisted import understanding
from doctally.answering.query import Query, parse_query
from doctally.answering.state import Request, State
from doctally.errors import DoctallyError
from doctally.events import Event
from doctally.language import is_english, keywords, plural
from doctally.retrieval import cascade, grading, hybrid
from doctally.retrieval.keyword import keyword_search
from doctally.retrieval.vocabulary import Vocabulary
from doctally.tally.joining import choose
from doctally.tally.occurrences import count_occurrences, parse_occurrences
from doctally.tally.prospects import is_wide
from doctally.tally.question import TallyQuestion, parse_tally
from doctally.tally.report import tally_answer
from doctally.tally.terms import terms

PLAINLY_STATED = 0.9  # the probability that no series is meant, from which "how many" is simply a look-up
DOUBTFUL_TALLY = 0.55  # these three are confidences
LIKELY_ANSWER = 0.75
SURE_ANSWER = 0.9


def route(state: State, request: Request) -> State:
    question = state["question"]
    chosen, misspelt = routing.route(question, request.settings, state["compares"]), repairs.is_misspelt(state, request)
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
    if tally.names_no_set and is_wide(tally, corpus):
        doubt = "Too many documents have these words to go through them all. Name what to count, or select fewer."
        return {"answer": None, "choices": [], "caveats": [Caveat("not_counted", doubt)], "trace": {}}
    choices = choose(tally, corpus, request.on_event)
    if choices and (request.reading or choices[0].is_meant(tally)):
        return {"answer": tally_answer(tally, choices, corpus, request.reading), "choices": choices, "trace": trace}
    is_stated = tally.cue == "count" and not tally.aggregate and all(c.none_share > PLAINLY_STATED for c in choices)
    return {"answer": None, "uncounted": tally.cue != "open" and not is_stated, "choices": choices, "trace": trace}


def second_opinion(state: State, request: Request) -> State:
    """A doubtful tally gives way to an answer that the reader is sure of, such as a figure that the text states."""
    tally, counted, own = state["tally"], state["answer"], state.copy()
    assert tally and counted
    own.update(search(own, request))
    own.update(grade(own, request))
    found = read(own, request)["answer"] if own["context"] else None
    looked_up: State = {"queries": own["queries"], "trace": {"k": state["route"].k}}
    if request.has_model:  # which then writes the answer
        looked_up |= {"context": own["context"], "nearest": own["nearest"]}
    if request.has_model and own["context"] and _is_loose(tally, counted):
        better = found if found and found.confidence >= LIKELY_ANSWER else counted
        return looked_up | {"answer": better, "uncounted": len(counted.items) > 3}
    wants_figure = tally.cue == "count" or (tally.aggregate is not None and tally.aggregate.operation == "total")
    if not found or found.confidence < (LIKELY_ANSWER if wants_figure or _is_loose(tally, counted) else SURE_ANSWER):
        return {}
    if wants_figure and terms(found.trace.get("extract", ""))[:1] in ([], [str(counted.count)]):
        return {}  # the tally says as much, and shows its items
    if len(counted.items) > 1 and all(item.name in found.trace.get("extract", "") for item in counted.items):
        return {}
    is_list = not wants_figure and tally.cue != "open" and (counted.count or 0) > 1
    uncounted = is_list or (wants_figure and found.confidence < SURE_ANSWER)
    return looked_up | {"answer": found, "uncounted": uncounted}


def is_doubtful(state: State, request: Request) -> bool:
    tally, answer = state["tally"], state["answer"]
    if not tally or not answer or request.reading or parse_occurrences(state["question"]):
        return False
    # No one passage knows how many there are in several documents.
    is_of_the_library = len(state["choices"]) > 2 and not (tally.telling or tally.aggregate or tally.names_no_set)
    may_be_a_fact = (tally.cue != "list" or tally.aggregate is not None) and not is_of_the_library
    return _is_loose(tally, answer) or (answer.confidence < DOUBTFUL_TALLY and may_be_a_fact)


def _is_loose(tally: TallyQuestion, answer: Answer) -> bool:
    """ "Who seconded it?" has listed some people, and "seconded" played no part."""
    return tally.cue == "open" and any(warning.code == "condition_not_applied" for warning in answer.warnings)


def summarise(state: State, request: Request) -> State:
    page, corpus = state["route"].page, state["corpus"]
    return {"answer": summary.of_documents(corpus) if page is None else summary.of_page(page, corpus)}


def search(state: State, request: Request) -> State:
    request.on_event(Event("Searching"))
    chosen, corpus, models, settings = state["route"], state["corpus"], request.models, request.settings
    wording = state["relaxed"] or chosen.question
    queries = [wording, *variations.variations(wording, Vocabulary(corpus))]
    queries += [intent.english] if (intent := state["intent"]) and intent.english.strip() else []
    if chosen.page is None:
        candidates = hybrid.search(queries, chosen.k, chosen.weights, corpus, models, settings)
        chunks = list(corpus.chunks(candidates).values())
    else:
        on_page = corpus.chunks_on(chosen.page)
        chunks = sorted(on_page, key=lambda chunk: -grading.keyword_grade(wording, chunk.text))[: chosen.k]
    known = {passage.chunk.id for passage in state["found"]}
    # Another document may contradict the first find, and a list or a written answer draws on several passages.
    wants_several = len(corpus.documents) > 1 or state.get("uncounted") or request.has_model
    is_one_fact = chosen.form in ("fact", "yes or no") and not wants_several
    # The reranker knows only English, which a language model's rewrite may be in.
    fresh = (cascade.rerank_until_sure if is_one_fact else hybrid.rerank)(
        chosen.question if is_english(chosen.question) else wording,
        [chunk for chunk in chunks if chunk.id not in known],
        models,
    )
    found = sorted(state["found"] + fresh, key=lambda passage: -passage.score)
    return {"found": found, "queries": queries, "trace": {"k": chosen.k}}


def grade(state: State, request: Request) -> State:
    """A relaxed retry drops nothing: what is left to find by then is a paraphrase, which grades badly."""
    chosen, corpus, settings, query = state["route"], state["corpus"], request.settings, _query(state, request)
    found = hybrid.without_duplicates(state["found"])[: settings.rerank_top_k]
    grades = [grading.keyword_grade(chosen.topic, passage.chunk.text) for passage in found]
    can_be_declined = chosen.form != "overview" and is_english(chosen.question)  # by the reader
    drops_none = not settings.grading or chosen.page or (state["relaxed"] and can_be_declined)
    relevant = [
        p for p, g in zip(found, grades) if drops_none or grading.is_relevant(p, g, found[0].score, settings.min_grade)
    ]
    if request.has_model and settings.llm_grading and settings.grading:
        by_model = understanding.relevant(chosen.question, found, corpus, request)
        relevant = by_model or relevant  # where it keeps none, the reader and the writer can still decline
    context = hybrid.spread(
        {p: findings.promise(query, p, corpus, chosen.page) for p in relevant}, settings.final_context_docs
    )
    if query.is_about_the_document and len(corpus.documents) == 1 and not chosen.page and can_be_declined:
        context += _opening(context, state, request)
    stalled = bool(state["relaxed"]) and all(passage.is_weighed for passage in context)
    graded = [{"keywords": round(own, 2), "reranker": round(p.score, 2)} for p, own in zip(found, grades)]
    return {
        "context": [] if stalled else context,
        "nearest": state["nearest"] or reader.nearest_citations(query, context or found, corpus),
        "signals": ["D3_flow"] if stalled else [] if context else ["D5_information"],
        "trace": {"grades": graded},
    }


def _opening(context: list[hybrid.Passage], state: State, request: Request) -> list[hybrid.Passage]:
    """A document's first lines give its date and author without those words, so no search finds them."""
    opening = state["corpus"].chunks_of(*state["corpus"].documents)[:1]
    known = [passage for passage in state["found"] if passage.chunk in opening]
    passages = known or hybrid.rerank(state["route"].question, opening, request.models)
    return [passage for passage in passages if passage not in context]


def read(state: State, request: Request) -> State:
    request.on_event(Event("Reading"))
    chosen, context, corpus, query = state["route"], state["context"], state["corpus"], _query(state, request)
    if not is_english(chosen.question) or not is_english(" ".join(passage.chunk.text for passage in context)):
        return {"answer": foreign.closest_sentence(chosen.question, context, corpus)}
    if chosen.form == "overview":
        is_known = all(map(keyword_search(corpus).holders, query.vital))
        answer = overview.of_topic(chosen, context, corpus, request) if is_known else None
        return {"answer": answer, "signals": [] if answer else ["D5_information"]}
    shortlists = findings.shortlists(query, context, corpus, request.models, chosen.page)
    verdicts = sorted((reader.verdict_on(own, corpus) for own in shortlists), key=lambda verdict: -verdict.standing)
    answer = reader.answer_from(verdicts, corpus, wants_several=state.get("uncounted", False))
    if answer.confidence >= request.settings.min_confidence:
        return {"answer": answer}
    # The reader saw an answer, which the passage does not bear out for this question: mostly a neighbour's value.
    is_unsupported = verdicts[0].findings[0].margin > 0
    return {
        "answer": None,
        "nearest": answer.citations,
        "signals": ["D1_instruction" if is_unsupported else "D5_information"],
    }


def decline(state: State, request: Request) -> State:
    absent = absent_names(state, request)
    text = "The documents do not seem to answer this." + f" They do not mention {absent}." * bool(absent)
    return {"answer": Answer("not_found", text, citations=state["nearest"])}


def absent_names(state: State, request: Request) -> str:
    """The question's names and numbers that no document in scope has."""
    query, index = _query(state, request), keyword_search(state["corpus"])
    absent = {term for term in query.vital | query.numbers if not index.holders(term)}
    names = [f"“{word}”" for word in re.findall(r"\w+", query.text) if absent & {*keywords(word)}]
    return " or ".join(dict.fromkeys(names)) if is_english(query.text) else ""


def validate(state: State, request: Request) -> State:
    answer = state["answer"]
    assert answer
    if request.reading and answer.counted is None:
        raise DoctallyError(f'This question has no reading "{request.reading}".')
    validation.validate(answer, state["corpus"], state["context"], state.get("uncounted", False))
    if answer.counted and (intent := state["intent"]) and intent.intent in ("count", "list"):
        answer.counted += f" (the language model took the question as “{intent.english}”)"
    is_moot = "context_cut" if answer.items else ""  # a look-up that gave way to a scan of everything
    answer.warnings += [own for own in state["caveats"][-1:] if own not in answer.warnings and own.code != is_moot]
    answer.offers = state["offers"][-1:]
    answer.searched_for = tried if (tried := state["relaxed"] or state["question"]) != state["original"] else None
    return {"answer": answer}


def _query(state: State, request: Request) -> Query:
    return parse_query(state["route"].question, state["route"].form, keyword_search(state["corpus"]), request.models)
