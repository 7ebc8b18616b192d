"""The steps that look an answer up in a few passages, or decline the question."""

import re

from doctally.answer import Answer
from doctally.answering import topics
from doctally.answering.state import Request, State
from doctally.events import Event
from doctally.llm import understanding
from doctally.lookup import (
    SURE_ANSWER,
    KeywordSearch,
    Query,
    Vocabulary,
    cascade,
    fields,
    findings,
    foreign,
    grading,
    hybrid,
    parse_query,
    reader,
    skimming,
    summary,
    totals,
    variations,
)
from doctally.text.words import is_english, keywords
from doctally.trace import Grade, Signal

_ASKS = re.compile(r"(?i)\b(?:who|whom|whose|what|when|where|which|how)\b")


def search(state: State, request: Request) -> State:
    request.on_event(Event("Searching"))
    chosen, corpus, models, settings = state["route"], state["corpus"], request.models, request.settings
    wording = state["relaxed"] or chosen.question
    queries = [wording, *variations.variations(wording, Vocabulary(corpus))]
    if english := state["parsed"].english:
        queries.append(english)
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
    rerank = cascade.rerank_until_sure if is_one_fact and not known else hybrid.rerank
    # The reranker knows only English, which a language model's rewrite may be in.
    in_english = chosen.question if is_english(chosen.question) else wording
    unranked = [chunk for chunk in chunks if chunk.id not in known]
    fresh = rerank(in_english, unranked, models)
    found = sorted(state["found"] + fresh, key=lambda passage: -passage.score)
    return {"found": found, "is_cut_short": len(fresh) < len(unranked), "queries": queries, "trace": {"k": chosen.k}}


def grade(state: State, request: Request) -> State:
    """Keep the passages that bear on the question.

    A relaxed retry drops nothing: what is left to find by then is a paraphrase, which grades badly.
    """
    chosen, corpus, settings, query = state["route"], state["corpus"], request.settings, _query(state, request)
    found = hybrid.without_duplicates(state["found"])[: settings.rerank_top_k]
    grades = [grading.keyword_grade(chosen.topic, passage.chunk.text) for passage in found]
    can_be_declined = chosen.form != "overview" and is_english(chosen.question)  # by the reader
    drops_none = not settings.grading or chosen.page or (state["relaxed"] and can_be_declined)
    relevant = [
        p for p, g in zip(found, grades) if drops_none or grading.is_relevant(p, g, found[0].score, settings.min_grade)
    ]
    if request.has_model and settings.llm_grading and settings.grading:
        by_model = understanding.relevant(chosen.question, found, corpus, request.assistant)
        relevant = by_model or relevant  # where it keeps none, the reader and the writer can still decline
    context = hybrid.spread(
        {p: findings.promise(query, p, corpus, chosen.page) for p in relevant}, settings.final_context_docs
    )
    if query.is_about_the_document and len(corpus.documents) == 1 and not chosen.page and can_be_declined:
        context += _opening(context, state, request)
    nearest = state["nearest"] or reader.nearest_citations(query, context or found, corpus)
    signals: list[Signal] = [] if context else ["D5_information"]
    if state["relaxed"] and all(passage.is_weighed for passage in context):  # the retry brought nothing new
        context, signals = [], ["D3_flow"]
    graded = [Grade(keywords=round(grade, 2), reranker=round(p.score, 2)) for p, grade in zip(found, grades)]
    return {"context": context, "nearest": nearest, "trace": {"grades": graded, "signals": signals}}


def _opening(context: list[hybrid.Passage], state: State, request: Request) -> list[hybrid.Passage]:
    """Return the document's first passage. It gives the date and author without those words, so search misses it."""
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
        is_known = all(map(KeywordSearch(corpus).holders, query.vital))
        answer = topics.of_topic(chosen, context, corpus, request) if is_known else None
        return {"answer": answer, "trace": {"signals": [] if answer else ["D5_information"]}}
    if not chosen.page and (stated := totals.stated_total(chosen.question, corpus)):
        return {"answer": stated, "uncounted": False}
    asked_for = _fields_asked_for(query, state, request)
    field = fields.answer_from(asked_for, query, corpus)
    if field and len({passage.chunk.document for passage in context}) == 1:
        return {"answer": field}
    if not asked_for and (skimmed := _sure_from_skimming(query, state, request)):
        return {"answer": skimmed}
    shortlists = findings.shortlists(query, context, corpus, request.models, chosen.page)
    verdicts = [reader.verdict_on(shortlist, corpus, request.models) for shortlist in shortlists]
    verdicts.sort(key=lambda verdict: -verdict.standing)
    answer = reader.answer_from(verdicts, corpus, wants_several=state.get("uncounted", False))
    if field and all(warning.code != "conflicting_values" for warning in answer.warnings):
        return {"answer": field}
    answer.warnings = answer.warnings or fields.doubts_about(asked_for)
    if answer.confidence >= request.settings.min_confidence:
        return {"answer": answer}
    # The reader saw an answer, which the passage does not bear out for this question: mostly a neighbour's value.
    is_unsupported = verdicts[0].findings[0].margin > 0
    return {
        "answer": None,
        "nearest": answer.citations,
        "trace": {"signals": ["D1_instruction" if is_unsupported else "D5_information"]},
    }


def _sure_from_skimming(query: Query, state: State, request: Request) -> Answer | None:
    """Only for one fact in one document: a list or a contradiction may stand in any sentence."""
    context, corpus = state["context"], state["corpus"]
    is_of_one_document = len({passage.chunk.document for passage in context}) == 1
    if query.form != "fact" or not is_of_one_document or state["route"].page or state.get("uncounted"):
        return None
    if not _ASKS.search(query.text):  # bare keywords, such as "round 1 themes", may ask for several things
        return None
    if not (found := skimming.skim(query, context, corpus, request.models)):
        return None
    answer = reader.answer_from([reader.verdict_on(found, corpus, request.models)], corpus, wants_several=False)
    is_sure = answer.confidence >= max(SURE_ANSWER, request.settings.min_confidence)
    return answer if is_sure and not answer.warnings else None


def _fields_asked_for(query: Query, state: State, request: Request) -> list[fields.Field]:
    chosen, documents = state["route"], dict.fromkeys(passage.chunk.document for passage in state["found"])
    asks_for_more = chosen.form == "yes or no" or query.text.startswith("Why") or state.get("uncounted")
    if chosen.page or asks_for_more or request.settings.min_confidence > fields.CONFIDENCE:
        return []
    return fields.asked_for(query, documents, state["corpus"])


def summarise(state: State, request: Request) -> State:
    page, corpus = state["route"].page, state["corpus"]
    if meant := topics.documents_meant(state["route"].topic, corpus):
        corpus = corpus.narrowed(meant)
    return {"answer": summary.of_documents(corpus) if page is None else summary.of_page(page, corpus), "corpus": corpus}


def decline(state: State, request: Request) -> State:
    text = "The documents do not seem to answer this."
    if absent := absent_names(state, request):
        text += f" They do not mention {absent}."
    return {"answer": Answer("not_found", text, citations=state["nearest"])}


def absent_names(state: State, request: Request) -> str:
    """The question's names and numbers that no document in scope has."""
    query, index = _query(state, request), KeywordSearch(state["corpus"])
    absent = {term for term in query.vital | query.numbers if not index.holders(term)}
    names = [f"“{word}”" for word in re.findall(r"\w+", query.text) if absent & {*keywords(word)}]
    return " or ".join(dict.fromkeys(names)) if is_english(query.text) else ""


def _query(state: State, request: Request) -> Query:
    return parse_query(state["route"].question, state["route"].form, KeywordSearch(state["corpus"]), request.models)
