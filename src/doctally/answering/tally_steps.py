"""The steps that count or list, and that check a doubtful tally against a look-up."""

from doctally.answer import Answer
from doctally.answering import lookup_steps
from doctally.answering.state import Request, State
from doctally.events import Event
from doctally.lookup import LIKELY_ANSWER, SURE_ANSWER
from doctally.question import TallyQuestion, parse_occurrences
from doctally.tally import answer_from, choose, plan_for_occurrences, run, tally_answer
from doctally.text.terms import terms
from doctally.text.words import plural

PLAINLY_STATED = 0.9  # the probability that no series is meant, from which "how many" is simply a look-up
DOUBTFUL_TALLY = 0.55  # a confidence


def scan(state: State, request: Request) -> State:
    corpus, tally = state["corpus"], state["tally"]
    if occurrences := parse_occurrences(state["question"]):
        return {"answer": answer_from(run(plan_for_occurrences(occurrences, corpus), corpus))}
    if not tally:
        return {"answer": None, "choices": []}
    request.on_event(Event(f"Scanning {plural(len(corpus.documents), 'document')}"))
    choices = choose(tally, corpus, request.on_event)
    if choices and (request.reading or choices[0].is_meant(tally)):
        return {"answer": tally_answer(tally, choices, corpus, request.reading), "choices": choices}
    is_stated = tally.cue == "count" and not tally.aggregate
    is_stated = is_stated and all((choice.none_share or 0) > PLAINLY_STATED for choice in choices)
    return {"answer": None, "uncounted": tally.cue != "open" and not is_stated, "choices": choices}


def is_doubtful(state: State, request: Request) -> bool:
    tally, answer = state["tally"], state["answer"]
    if not tally or not answer or request.reading or parse_occurrences(state["question"]):
        return False
    # No one passage knows how many there are in several documents.
    is_of_the_library = len(state["choices"]) > 2 and not (tally.telling or tally.aggregate or tally.names_no_set)
    may_be_a_fact = (tally.cue != "list" or tally.aggregate is not None) and not is_of_the_library
    return _is_loose(tally, answer) or (answer.confidence < DOUBTFUL_TALLY and may_be_a_fact)


def second_opinion(state: State, request: Request) -> State:
    """A doubtful tally gives way to an answer that the reader is sure of, such as a figure that the text states."""
    tally, counted = state["tally"], state["answer"]
    assert tally and counted
    lookup = state | lookup_steps.search(state, request)
    lookup |= lookup_steps.grade(lookup, request)
    found = lookup_steps.read(lookup, request)["answer"] if lookup["context"] else None
    update: State = {"queries": lookup["queries"], "trace": {"k": state["route"].k}}
    if request.has_model:  # which then writes the answer
        update |= {"context": lookup["context"], "nearest": lookup["nearest"]}
        if lookup["context"] and _is_loose(tally, counted):
            better = found if found and found.confidence >= LIKELY_ANSWER else counted
            return update | {"answer": better, "uncounted": len(counted.items) > 3}
    if not found or not _outweighs(found, counted, tally):
        return {}
    if _wants_figure(tally):
        uncounted = found.confidence < SURE_ANSWER
    else:
        uncounted = tally.cue != "open" and (counted.count or 0) > 1
    return update | {"answer": found, "uncounted": uncounted}


def _outweighs(found: Answer, counted: Answer, tally: TallyQuestion) -> bool:
    """Not where the tally says as much, since it also shows its items."""
    extract, wants_figure = found.trace.get("extract", ""), _wants_figure(tally)
    needed = LIKELY_ANSWER if wants_figure or _is_loose(tally, counted) else SURE_ANSWER
    has_no_other_figure = wants_figure and terms(extract)[:1] in ([], [str(counted.count)])
    names_the_items = len(counted.items) > 1 and all(item.name in extract for item in counted.items)
    return found.confidence >= needed and not has_no_other_figure and not names_the_items


def _wants_figure(tally: TallyQuestion) -> bool:
    return tally.cue == "count" or (tally.aggregate is not None and tally.aggregate.operation == "total")


def _is_loose(tally: TallyQuestion, answer: Answer) -> bool:
    """ "Who seconded it?" has listed some people, and "seconded" played no part."""
    return tally.cue == "open" and any(warning.code == "condition_not_applied" for warning in answer.warnings)
