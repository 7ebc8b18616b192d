"""The steps that count or list, and that check a doubtful tally against a look-up."""

from collections.abc import Sequence
from dataclasses import replace

from doctally.answer import Alternative, Answer, Caveat
from doctally.answering import lookup_steps
from doctally.answering.state import Request, State
from doctally.events import Event
from doctally.lookup import LIKELY_ANSWER, SURE_ANSWER, totals
from doctally.question import TallyQuestion
from doctally.store.corpus import Corpus
from doctally.tally import (
    MAX_ALTERNATIVES,
    SURE,
    Choice,
    TableChoice,
    answer_from,
    choose,
    choose_in_tables,
    is_stray_figure,
    plan_for_occurrences,
    run,
    sets_to_offer,
    table_answer,
    tally_answer,
)
from doctally.text.amounts import amounts_in
from doctally.text.terms import MEASURES, terms
from doctally.text.words import plural

DOUBTFUL_TALLY = 0.55  # the confidence below which a tally is about as often wrong as right, and is looked up as well
_SETTLED_BY_A_STATED_TOTAL = ("uncertain_choice", "uncertain_column", "condition_not_applied", "missing_values")


def scan(state: State, request: Request) -> State:
    """Count or compute. Where the result is not the total that the table states, as with tax, that is looked up."""
    update = _planned(state, request)
    answer, route = update["answer"], state["route"]
    stated = totals.stated_total(route.question, state["corpus"]) if answer and not request.reading else None
    if not answer or not stated or any(warning.code == "stated_total_differs" for warning in answer.warnings):
        return update
    if not any(float(abs(amount.value)) in map(abs, answer.trace["figures"]) for amount in amounts_in(stated.extract)):
        return {"answer": None, "choices": []}
    warnings = [one for one in answer.warnings if one.code not in _SETTLED_BY_A_STATED_TOTAL]
    return update | {"answer": replace(answer, warnings=warnings, confidence=max(answer.confidence, stated.confidence))}


def _planned(state: State, request: Request) -> State:
    """Of the planner for sets and the one for tables, the surer one answers. Without either, it is looked up."""
    corpus, reading = state["corpus"], request.reading
    if occurrences := state["parsed"].occurrences:
        return {"answer": answer_from(run(plan_for_occurrences(occurrences, corpus), corpus))}
    table = _table_choice(state, request)
    if table and reading and table.has(reading):
        return {"answer": table_answer(table, corpus, reading), "choices": []}
    by_sets = _scan_sets(state, request)
    other = by_sets["answer"]
    if reading or not table:
        return by_sets
    answer = table_answer(table, corpus, None)
    if other and state["tally"]:
        if _gist(other) == _gist(answer):
            return by_sets | {"answer": _confirmed(other, table)}
        if not (_covers(table, other, by_sets["choices"]) and table.outweighs(other.confidence)):
            return by_sets | {"answer": _disputed(other, table, answer, by_sets["choices"])}
        if other.count != answer.count and other.reading:
            answer.alternatives[MAX_ALTERNATIVES - 1 :] = [other.reading]
    return {"answer": answer, "choices": []}


def _table_choice(state: State, request: Request) -> TableChoice | None:
    """A language model is better at a doubtful question, and as good at one cell."""
    route = state["route"]
    table = choose_in_tables(route.question, state["corpus"]) if route.form == "fact" and not route.page else None
    if not table or request.reading:
        return table
    is_too_unsure = table.confidence < request.settings.min_confidence
    if table.is_a_lookup and (request.has_model or state["compares"] or is_too_unsure):
        return None
    if request.has_model:
        return table if table.is_sure and table.uses_every_word else None
    return table if table.confidence >= table.confidence_needed else None


def _covers(table: TableChoice, by_sets: Answer, choices: Sequence[Choice]) -> bool:
    """Whether the table can stand in for the sets that the other planner chose.

    It cannot for other documents than its own, or for the documents themselves. Nor can it for a likely set of coded
    things, since those are a set only where no table holds them all.
    """
    sheets = [choice.best.sheet for choice in choices]
    wider = ("document", "coded") if by_sets.confidence >= DOUBTFUL_TALLY else ("document",)
    return all(sheet.set.shape not in wider and sheet.document in table.documents for sheet in sheets)


def _confirmed(answer: Answer, table: TableChoice) -> Answer:
    """Raise the confidence of an answer that both planners give. That settles only a doubt about the choice."""
    warnings = [one for one in answer.warnings if one.code != "uncertain_choice" or not table.is_sure]
    warnings = warnings or table.shortcomings
    return replace(answer, warnings=warnings, confidence=max(answer.confidence, round(table.confidence, 3)))


def _disputed(answer: Answer, table: TableChoice, other: Answer, choices: Sequence[Choice]) -> Answer:
    """In a document that is one table, another result from the planner for tables is a real doubt."""
    differs = other.count != answer.count or table.computes
    if table.is_the_document and _covers(table, answer, choices) and differs and other.reading:
        answer.alternatives[MAX_ALTERNATIVES - 1 :] = [other.reading]
        if not answer.warnings:
            answer.warnings.append(Caveat("uncertain_choice", f"Another reading is: {other.counted}."))
    return answer


def _gist(answer: Answer) -> object:
    return [item.name for item in answer.items], answer.headline and answer.headline.figure, answer.table


def _scan_sets(state: State, request: Request) -> State:
    corpus, tally = state["corpus"], state["tally"]
    if not tally:
        return {"answer": None, "choices": []}
    request.on_event(Event(f"Scanning {plural(len(corpus.documents), 'document')}"))
    choices = choose(tally, corpus, request.on_event)
    is_of_projects = tally.is_bare and tally.kind == "projects"  # which a document may call by their names alone
    if choices and (request.reading or is_of_projects or choices[0].is_meant(tally)):
        return {"answer": tally_answer(tally, choices, corpus, request.reading), "choices": choices}
    is_stated = tally.cue == "count" and not tally.aggregate and not any(choice.is_plausible for choice in choices)
    update: State = {"answer": None, "uncounted": tally.cue != "open" and not is_stated, "choices": choices}
    # A reading is picked for the question as it was asked, so those of a repaired one are of no use.
    return update if "passed_over" in state else update | {"passed_over": (tally, choices[:1])}


def sets_passed_over(state: State) -> list[Alternative]:
    """Return the sets to offer for a plain count or list that nothing answered."""
    tally, choices = state.get("passed_over", (None, []))
    if not tally or tally.cue not in ("count", "list") or tally.head in MEASURES:
        return []
    return [one for choice in choices for one in sets_to_offer(tally, choice, state["corpus"])]


def is_doubtful(state: State, request: Request) -> bool:
    tally, answer = state["tally"], state["answer"]
    if not answer or request.reading or state["parsed"].occurrences:
        return False
    if not tally or not state["choices"]:  # the planner for tables answered
        return answer.confidence < SURE or answer.trace["is_a_lookup"]
    # No one passage knows how many there are in several documents.
    is_of_the_library = len(state["choices"]) > 2 and not (tally.telling or tally.aggregate or tally.names_no_set)
    may_be_a_fact = (tally.cue != "list" or tally.aggregate is not None) and not is_of_the_library
    return _is_loose(tally, answer) or (answer.confidence < DOUBTFUL_TALLY and may_be_a_fact)


def second_opinion(state: State, request: Request) -> State:
    """A doubtful tally gives way to an answer that the reader is sure of, such as a figure that the text states."""
    tally, counted = state["tally"], state["answer"]
    assert counted
    lookup = state | lookup_steps.search(state, request)
    lookup |= lookup_steps.grade(lookup, request)
    found = lookup_steps.read(lookup, request)["answer"] if lookup["context"] else None
    found = None if found and is_stray(found, state) else found
    update: State = {"queries": lookup["queries"], "trace": {"k": state["route"].k}}
    if not tally or not state["choices"]:
        if not found or not _is_as_good(found, counted, state["corpus"]):
            return {}
        is_stated = found.confidence >= SURE_ANSWER and not _is_from_a_table(found, state["corpus"])
        is_one_value = counted.count == 1 and "show" in (counted.plan or {})  # as two versions may both give it
        return update | {"answer": found, "uncounted": not (is_stated or is_one_value or counted.trace["is_a_lookup"])}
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


def is_stray(found: Answer, state: State) -> bool:
    """Whether the reader has taken some other figure for the count."""
    tally, is_sure = state["tally"], found.confidence >= SURE_ANSWER
    return bool(tally and not found.written_by and is_stray_figure(tally, found, state["corpus"], is_sure))


def _is_as_good(found: Answer, from_table: Answer, corpus: Corpus) -> bool:
    """Whether to prefer the reader's answer to the table planner's.

    Where both give the same cell, the reader's has its unit too. Otherwise the reader is trusted most in prose.
    """
    assert from_table.headline
    asked_for = terms((from_table.headline.figure or from_table.headline.after).partition(" = ")[0])  # as printed
    if from_table.trace["is_a_lookup"] and set(asked_for) <= set(terms(found.text.partition("\n")[0])):
        return True
    if found.warnings and not from_table.trace["is_a_lookup"]:
        return False
    needed = DOUBTFUL_TALLY if _is_from_a_table(found, corpus) else SURE
    return from_table.confidence < needed and found.confidence >= LIKELY_ANSWER


def _is_from_a_table(found: Answer, corpus: Corpus) -> bool:
    numbers = {document.name: number for number, document in corpus.documents.items()}
    cited = [(numbers[one.document], one.position) for one in found.citations[:1]]
    return any(at is not None and corpus.catalogue(number).block(at).cells for number, at in cited)


def _outweighs(found: Answer, counted: Answer, tally: TallyQuestion) -> bool:
    """Whether the reader's answer replaces the tally. It does not where both say the same, as a tally shows items."""
    extract, wants_figure = found.trace.get("extract", ""), _wants_figure(tally)
    needed = LIKELY_ANSWER if wants_figure or _is_loose(tally, counted) else SURE_ANSWER
    has_no_other_figure = wants_figure and terms(extract)[:1] in ([], [str(counted.count)])
    names_the_items = len(counted.items) > 1 and all(item.name in extract for item in counted.items)
    is_their_number = tally.cue != "count" and not tally.aggregate and extract.isdigit() and len(counted.items) > 1
    return found.confidence >= needed and not (has_no_other_figure or names_the_items or is_their_number)


def _wants_figure(tally: TallyQuestion) -> bool:
    return tally.cue == "count" or (tally.aggregate is not None and tally.aggregate.operation == "total")


def _is_loose(tally: TallyQuestion, answer: Answer) -> bool:
    """Whether an open question's list ignores a word, as when "Who seconded it?" merely lists some people."""
    return tally.cue == "open" and any(warning.code == "condition_not_applied" for warning in answer.warnings)
