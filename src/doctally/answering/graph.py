"""The question graph: compare -> rewrite -> recall -> split -> ask_parts -> ask_web. Parts run part.py's graph."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from doctally.answer import Answer, Caveat
from doctally.answering import (
    asking,
    combining,
    comparing,
    continuing,
    followups,
    grids,
    scope,
    splitting,
    steering,
    web,
)
from doctally.answering.part import ask_part
from doctally.answering.state import Request, Turn
from doctally.answering.wiring import END, Graph, Turning
from doctally.errors import DoctallyError
from doctally.events import Event
from doctally.llm import understanding, writing
from doctally.question import Question, parse, parse_grid
from doctally.store.corpus import Corpus
from doctally.text.terms import terms
from doctally.trace import merged, of_parts

log = logging.getLogger(__name__)


def run_graph(question: str, history: Sequence[Answer], corpus: Corpus, request: Request) -> Answer:
    start: Turn = {"asked": question, "history": history, "corpus": corpus}
    turn = _GRAPH.run(start, request)
    answer: Answer = turn["answer"]
    answer.question = turn["standalone"]
    if history:
        continuing.warn_of_dropped_words(answer, question, history[-1])
    turn["trace"]["seconds"].pop("ask_parts", None)  # its steps are timed one by one
    answer.trace = merged(turn["trace"], answer.trace)
    answer.trace |= {"mode": answer.mode, "filter": [document.name for document in turn["corpus"].documents.values()]}
    if request.llm:
        answer.warnings += request.llm.warnings
        answer.trace["llm"] = {"model": request.llm.endpoint.name, "calls": request.llm.calls}
    log.info("mode=%s k=%s status=%s", answer.mode, answer.trace["k"] or "all", answer.status)
    return asking.leading_with_the_choice(answer)


def compare(turn: Turn, request: Request) -> Turn:
    """Answers what changed, or which documents have an item. It comes first, as "new in Q2" needs Q1 in scope."""
    asked, corpus, history = turn["asked"], turn["corpus"], turn["history"]
    answer = None if request.reading else comparing.answer_across(asked, history[-1] if history else None, corpus)
    if not answer:
        return {}
    scope.narrow(*scope.named_files(asked, request.names), corpus)  # a file that is not there is still an error
    corpus = corpus.narrowed([one for one in corpus.documents.values() if one.name in answer.trace["compared"]])
    answer = steering.remembered(asked, corpus, answer, compares=True) or answer
    return {"standalone": asked, "corpus": corpus, "answer": answer}


def rewrite(turn: Turn, request: Request) -> Turn:
    """Makes a follow-up stand alone, and parses it. One that changes the last plan is answered here."""
    question, named = scope.named_files(turn["asked"], request.names)
    if not any(map(str.isalnum, question)):
        question = "Describe the document"
    history, selected = turn["history"] if turn["history"] and turn["history"][-1].question else [], turn["corpus"]
    before, named_before = scope.named_files(history[-1].question, request.names) if history else ("", [])
    named_before = history[-1].trace.get("compared", named_before) if history else []
    files = named or (_files_inherited(question, before, named_before, selected) if history else [])
    corpus = scope.narrow(question, files, selected)
    followed = _by_rules(question, before, history[-1], corpus, request) if history else question
    if isinstance(followed, Answer):
        return {"standalone": _in_files(followed.question, files), "corpus": corpus, "answer": followed}
    parts = _understood(question, history, corpus, request) or [parse(followed)]
    standalone, text = turn["asked"], " ".join(part.text for part in parts)
    if history and text != question:
        named = named or _files_inherited(text, before, named_before, selected)
        standalone = _in_files(text, named)
    if len(parts) == 1 and not parts[0].kind:
        parts = [_without_its_document(parts[0], selected)]
    return {"standalone": standalone, "parts": parts, "corpus": scope.narrow(text, named, selected), "history": []}


def _without_its_document(question: Question, selected: Corpus) -> Question:
    """Drop the words that only chose the document, if a question of the same kind is left.

    None is left of "What is in the Q1 report?".
    """
    text = scope.without_description(question.text, selected) if question.form == "fact" else question.text
    bare = parse(text) if text != question.text and terms(text) else question
    return bare if bare.form == question.form and (bare.tally or not question.tally) else question


def _understood(question: str, history: Sequence[Answer], corpus: Corpus, request: Request) -> list[Question] | None:
    """Let the language model parse the question. It is not asked for a chosen reading, or a count of words."""
    if not request.has_model or request.reading or (not history and parse(question).occurrences):
        return None
    if grids.is_evident(parse_grid(question), corpus):  # the model is asked for its cells
        return None
    earlier = [replace(turn, question=scope.named_files(turn.question, request.names)[0]) for turn in history]
    return understanding.understood(question, earlier, corpus, request.assistant)


def _files_inherited(question: str, before: str, named_before: Sequence[str], selected: Corpus) -> list[str]:
    """The selected files that the last question named or described, unless this one describes its own."""
    if scope.described(question, selected):
        return []
    names = {document.name for document in selected.documents.values()}
    return [name for name in named_before if name in names] or [one.name for one in scope.described(before, selected)]


def _in_files(question: str, names: Sequence[str]) -> str:
    return f"{question.rstrip('?')} in {' and '.join(names)}?" if names else question


def _by_rules(question: str, before: str, previous: Answer, corpus: Corpus, request: Request) -> Answer | str:
    """The answer, where the question changes the last plan. Otherwise the question in words that stand alone."""
    things, previous = "", grids.as_a_tally(previous, corpus)
    if continuing.may_continue(question, before, previous):
        ask_again = partial(ask_part, parse(before), corpus, replace(request, reading=None, llm=None))
        if last := continuing.last_tally(previous, corpus, ask_again):
            if answer := continuing.answer_to_change(question, before, last, corpus, request):
                return answer
            things = continuing.items_in_words(last, corpus)
    return followups.standalone(question, before, previous, things, corpus, request.models)


def recall(turn: Turn, request: Request) -> Turn:
    """A plan that the user wrote for the question takes the planner's place."""
    answer = _by_the_users_plan(turn, request)
    return {"answer": answer} if answer else {}


def _by_the_users_plan(turn: Turn, request: Request, built_in: Answer | None = None) -> Answer | None:
    question, _ = scope.named_files(turn["standalone"], request.names)
    return None if request.reading else steering.remembered(question, turn["corpus"], built_in)


def split(turn: Turn, request: Request) -> Turn:
    first, *others = turn["parts"]
    if others or _is_for_the_model(first) or grids.is_evident(parse_grid(first.text), turn["corpus"]):
        return {"split": splitting.Split(turn["parts"])}
    return {"split": splitting.split(first, turn["corpus"], request.models)}


def _is_for_the_model(question: Question) -> bool:
    return question.kind == "tally" and question.things is not None


def ask_parts(turn: Turn, request: Request) -> Turn:
    (parts, sides), corpus = turn["split"], turn["corpus"]
    if len(parts) == 1:
        built_in = _ask_whole(parts[0], corpus, request)
        return {"answer": _by_the_users_plan(turn, request, built_in) or built_in}
    answers: list[Answer] = []
    for part in parts:
        if answers and not sides and not part.kind:  # "…, and what is its budget?"
            followed = _by_rules(part.text, answers[-1].question, answers[-1], corpus, request)
            answers.append(followed if isinstance(followed, Answer) else ask_part(parse(followed), corpus, request))
        else:
            answers.append(ask_part(part, corpus, request, compares=bool(sides)))
        _end_paragraph(answers[-1], request)
    answer = combining.of_sides(sides, answers) if sides else combining.of_parts(answers)
    return {"answer": _with_traces(answer, answers, sides)}


def _ask_whole(question: Question, corpus: Corpus, request: Request) -> Answer:
    is_for_each = len(corpus.documents) > 1 and not _is_for_the_model(question) and not request.reading
    grid = parse_grid(question.text) if is_for_each else None
    if not grid:
        return ask_part(question, corpus, request)
    # "Each contract" means the rows of a register where there is one, and otherwise the files.
    if question.tally and not grids.is_evident(grid, corpus):
        whole = ask_part(question, corpus, request)
        if whole.counted and whole.confidence >= 0.5:
            return whole
        writing.take_back(whole, request.on_event)
    table = grids.grid_answer(grid, corpus, request)
    is_empty = table.status == "not_found" and not table.offers
    if is_empty and table.grid and (len(table.grid.rows) == 1 or not grid.wants_rows):
        return ask_part(question, corpus, request)  # the answer may be no single value
    return table


def _end_paragraph(part: Answer, request: Request) -> None:
    if part.written_by:
        request.on_event(Event("\n\n", kind="text"))


def ask_web(turn: Turn, request: Request) -> Turn:
    answer, address = turn["answer"], request.settings.searxng_url
    assert address
    if not request.web:
        answer.offers.append(web.offer(scope.named_files(turn["standalone"], request.names)[0], address))
        return {}
    try:
        # As it was typed: a rewritten follow-up may hold words from the documents.
        found = web.answer_from_web(scope.named_files(turn["asked"], request.names)[0], request)
    except DoctallyError as error:
        answer.warnings.append(Caveat("web_failed", str(error)))
        return {}
    found.trace = merged(answer.trace, {"signals": writing.signals_of(found, request.llm)})
    return {"answer": found}


def _with_traces(answer: Answer, parts: Sequence[Answer], sides: Sequence[str] = ()) -> Answer:
    if all(part.mode == "exhaustive" for part in parts):
        answer.mode = "exhaustive"
    answer.trace = of_parts([part.trace for part in parts])
    answer.trace |= {"parts": [part.question for part in parts], "sides": list(sides)}
    return answer


def _unless_answered(following: str) -> Turning:
    return lambda turn, request: END if "answer" in turn else following


def _after_parts(turn: Turn, request: Request) -> str:
    return "ask_web" if request.settings.searxng_url and web.may_serve(turn["answer"]) else END


_GRAPH = Graph(
    Turn,
    {
        compare: _unless_answered("rewrite"),
        rewrite: _unless_answered("recall"),
        recall: _unless_answered("split"),
        split: "ask_parts",
        ask_parts: _after_parts,
        ask_web: END,
    },
)
