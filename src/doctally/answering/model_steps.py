"""The graph's steps that need a language model. Each starts from the built-in answer, and falls back on it."""

from collections.abc import Callable
from functools import wraps

from doctally.answer import Answer, Caveat
from doctally.answering.lookup_steps import absent_names
from doctally.answering.state import Request, State
from doctally.llm import claims, extracting, judging, picking, scans, source_of, summarising, text_among, writing
from doctally.lookup import LIKELY_ANSWER, SURE_ANSWER
from doctally.tally import (
    MAX_ALTERNATIVES,
    as_alternative,
    choose,
    tally_answer,
)
from doctally.text.words import keywords

Step = Callable[[State, Request], State]


def _asking_first(step: Step) -> Step:
    @wraps(step)
    def asking(state: State, request: Request) -> State:
        try:
            return step(state, request)
        except scans.NotAgreed as long:
            return {"offers": [long.offer], "wants_scan": False, "scanned": True}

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
    return {"answer": answer, "trace": {"signals": signals}}


def _without_model(built_in: Answer, has_declined: bool) -> Answer | None:
    """The built-in answer, where it is good enough to stand against a model that gave none."""
    if built_in.counted or (not has_declined and claims.has_figure(built_in.extract)):
        return built_in
    message = "The language model found no answer, so this is the built-in reader's. Check the source."
    built_in.warnings.append(Caveat("model_disagrees", message))
    return built_in if built_in.confidence >= SURE_ANSWER else None


def _compare(answer: Answer, built_in: Answer, request: Request) -> None:
    """The built-in reader is a second witness."""
    extract, text = built_in.extract, text_among(answer, [])
    terms = set(keywords(extract))
    if claims.has_figure(extract):
        agrees = not claims.unsupported(extract, text, request.models) or terms <= set(keywords(text))
    else:
        agrees = len(terms & set(keywords(text))) > len(terms) / 2
    differing = [warning for warning in built_in.warnings if warning.code == "conflicting_values"]
    if differing:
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
def help_tally(state: State, request: Request) -> State:
    question, choices, corpus, built_in = state["tally"], state["choices"], state["corpus"], state["answer"]
    assert question
    if choices and (words := judging.needing_meaning(question, choices[0])):
        bare, condition = judging.taken_out(question, words)
        sets = choose(bare, corpus, request.on_event)
        if sets and sets[0].is_meant(bare) and (sets := picking.picked(bare, sets, corpus, request.assistant)):
            if answer := judging.judged(bare, condition, sets, corpus, request.assistant):
                return {"answer": _beside(answer, built_in, state)}
            undecided = Caveat("condition_not_applied", f"The language model could not tell which are “{condition}”.")
            return {"caveats": [undecided] if request.has_model else []}
    is_stated = not built_in and not state["uncounted"]
    if not is_stated and (picked := picking.picked(question, choices, corpus, request.assistant)):
        answer = tally_answer(question, picked, corpus, None)
        if not built_in or any(pick.best is not choice.best for pick, choice in zip(picked, choices)):
            answer.counted = f"{answer.counted}, as chosen by the language model"
            doubt = Caveat("uncertain_choice", "These may not be the items that you mean. Check what was counted.")
            if all(warning.code != doubt.code for warning in answer.warnings):
                answer.warnings.append(doubt)
        return {"answer": answer}
    return {"wants_scan": not question.aggregate and (bool(built_in) or question.cue == "list")}


@_asking_first
def extract(state: State, request: Request) -> State:
    assert state["tally"]
    answer, built_in = extracting.extracted(state["tally"], state["corpus"], request.assistant), state["answer"]
    done: State = {"wants_scan": False, "scanned": True}
    if answer and answer.counted:
        return done | {"answer": _beside(answer, built_in, state)}
    return done | {"caveats": [Caveat("no_match", answer.text)] if answer else []}


def _beside(answer: Answer, built_in: Answer | None, state: State) -> Answer:
    """What code alone would have counted stays one click away."""
    answer.alternatives = []
    if built_in and state["tally"]:
        first = as_alternative(state["tally"], state["choices"][0].best, len(built_in.items))
        answer.alternatives = [first, *built_in.alternatives][:MAX_ALTERNATIVES]
    return answer
