"""The graph's steps that need a language model. Each starts from the built-in answer, and falls back on it."""

from collections.abc import Callable
from functools import wraps

from doctally.answer import Alternative, Answer, Caveat
from doctally.answering.lookup_steps import absent_names
from doctally.answering.state import Request, State
from doctally.llm import StatedFigure, claims, counting, scans, source_of, summarising, text_among, writing
from doctally.lookup import LIKELY_ANSWER, SURE_ANSWER
from doctally.tally import MAX_ALTERNATIVES
from doctally.text.words import keywords
from doctally.trace import Trace

Step = Callable[[State, Request], State]


def _asking_first(step: Step) -> Step:
    @wraps(step)
    def asking(state: State, request: Request) -> State:
        try:
            return step(state, request)
        except scans.NotAgreed as long:
            return {"offers": [long.offer], "model_has_counted": True}

    return asking


def write(state: State, request: Request) -> State:
    built_in, corpus, tally = state["answer"], state["corpus"], state["tally"]
    if state["compares"] and built_in and built_in.extract and built_in.confidence >= SURE_ANSWER:
        return {}  # a table's cell needs no sentence
    sources = [source_of(passage.chunk, corpus, " ".join(state["queries"])) for passage in state["context"]]
    answer = writing.answer_from(state["route"].question, sources, request.assistant)
    signals = writing.signals_of(answer, request.llm)
    if not answer:
        return {"trace": {"signals": signals}}
    # A figure that the model counted itself comes from a few passages, and is the very fault that tallies avoid.
    wants_count = tally and tally.cue == "count" and not tally.aggregate
    is_own_count = wants_count and not any(
        claims.states_count(answer.text, citation.quote) for citation in answer.citations
    )
    if answer.status == "not_found" or is_own_count:
        writing.take_back(answer, request.on_event)
        caveats = [warning for warning in answer.warnings if warning.code == "context_cut"]
        kept = built_in and _without_model(built_in, has_declined=answer.status == "not_found")
        if not kept and not signals:
            signals = ["D5_information"]
        return {"answer": kept, "caveats": caveats, "trace": {"signals": signals}}
    if absent := absent_names(state, request):
        message = f"The documents do not mention {absent}, so this may be about something else."
        if not signals:  # or else it is warned of already
            answer.warnings.append(Caveat("unsupported_claim", message))
        answer.confidence, signals = writing.DOUBTED, ["D1_instruction"]
    if built_in:
        _compare(answer, built_in, request)
    is_stated = wants_count and state["parsed"].kind is not None
    return {
        "answer": answer,
        "trace": {"signals": signals},
        "uncounted": not is_stated and state.get("uncounted", False),
    }


def _without_model(built_in: Answer, has_declined: bool) -> Answer | None:
    """The built-in answer, where it is good enough to stand against a model that gave none."""
    if built_in.counted or (not has_declined and claims.has_figure(built_in.extract)):
        return built_in
    message = "The language model found no answer, so this is the built-in reader's. Check the source."
    built_in.warnings.append(Caveat("model_disagrees", message))
    return built_in if built_in.confidence >= SURE_ANSWER else None


def _compare(answer: Answer, built_in: Answer, request: Request) -> None:
    """Check the model's answer against the built-in one, and adjust its warnings and its confidence."""
    extract, text = built_in.extract, text_among(answer, [])
    terms = set(keywords(extract))
    if claims.has_figure(extract):
        agrees = not claims.unsupported(extract, text, request.models) or terms <= set(keywords(text))
    else:
        agrees = len(terms & set(keywords(text))) > len(terms) / 2
    differing = [warning for warning in built_in.warnings if warning.code == "conflicting_values"]
    if built_in.counted and not built_in.warnings:
        message = f"Without the language model, the answer is “{built_in.summary}”. Check the sources."
        answer.warnings.append(Caveat("model_disagrees", message))
    elif differing:
        uncited = [
            c for c in built_in.citations if c.document not in {citation.document for citation in answer.citations}
        ]
        answer.citations += uncited
        answer.warnings += differing if uncited else []
    elif extract and agrees:
        answer.trace["extract"] = extract
        answer.confidence = answer.confidence if answer.warnings else max(answer.confidence, built_in.confidence)
    elif extract and built_in.confidence >= LIKELY_ANSWER and claims.is_comparable(extract, text):
        message = f"The built-in reader finds “{extract}” instead ({built_in.citations[0].place}). Check the sources."
        answer.warnings.append(Caveat("model_disagrees", message))
        answer.citations += [citation for citation in built_in.citations[:1] if citation not in answer.citations]
        answer.confidence = writing.DOUBTED


@_asking_first
def write_summary(state: State, request: Request) -> State:
    corpus, page = state["corpus"], state["route"].page
    chunks = corpus.chunks_on(page) if page else [c for number in corpus.documents for c in corpus.chunks_of(number)]
    answer = summarising.summary_of(state["question"], chunks, corpus, request.assistant)
    return {"answer": answer or state["answer"], "trace": {"signals": writing.signals_of(answer, request.llm)}}


@_asking_first
def count(state: State, request: Request) -> State:
    built_in = state["answer"]
    outcome = counting.counted(state["parsed"], built_in, state["corpus"], request.assistant)
    done: State = {"model_has_counted": True}
    if isinstance(outcome, Answer):
        outcome.alternatives = _other_readings(outcome, built_in)
        outcome.trace["is_by_model"] = True
        return done | {"answer": outcome}
    if outcome == "failed":
        return done
    if isinstance(outcome, StatedFigure):  # the look-up words it, unless that has failed already
        return done | {"answer": _as_stated(outcome) if state["found"] else None, "uncounted": False}
    if not built_in:
        return done | {"answer": None, "uncounted": False}
    if not built_in.warnings:
        message = "The language model found no such items, so this is the built-in count. Check what was counted."
        return done | {"caveats": [Caveat("model_disagrees", message)]}
    message = f"The language model found no such items. Without it, the count is {built_in.count}: {built_in.counted}."
    return done | {"answer": None, "uncounted": False, "caveats": [Caveat("model_disagrees", message)]}


def _as_stated(figure: StatedFigure) -> Answer:
    doubt = Caveat("low_confidence", "Only a reading of the whole text led to this figure. Check the source.")
    text, trace = f"{figure.text}\n{figure.source.quote}", Trace(extract=figure.text, is_by_model=True)
    return Answer(
        "answered", text, citations=[figure.source], warnings=[doubt], confidence=writing.DOUBTED, trace=trace
    )


def _other_readings(answer: Answer, built_in: Answer | None) -> list[Alternative]:
    """Return the alternatives to offer beside the model's count, with the built-in count first where it differs."""
    if not built_in:
        return []
    if built_in.reading and built_in.count != answer.count:
        return [built_in.reading, *built_in.alternatives][:MAX_ALTERNATIVES]
    return built_in.alternatives
