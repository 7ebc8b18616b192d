"""A tally with a language model. It writes a plan over stored sets, or reads the text for the things; code counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from doctally.answer import Answer, Caveat
from doctally.errors import DoctallyError
from doctally.llm import confirming, extracting, judging, planning, prompts
from doctally.llm.assistant import Assistant
from doctally.llm.drafts import Draft, StatedFigure
from doctally.llm.pieces import Piece
from doctally.llm.writing import DOUBTED
from doctally.question import Question, Things
from doctally.store.corpus import Corpus
from doctally.tally import Result, answer_from, plan_from, run

# Why there is no tally: the text gives the figure itself; the model was of no use; or the text does not tell.
NoTally = StatedFigure | Literal["failed", "not told"]
CONFIRMED = 0.95  # confidences; neither is fitted
UNCONFIRMED = 0.6
SHORT = 2  # pieces; so many are read without a look at the catalogue
SHORT_PAGES = 20
CALLS_IF_SHORT = 3  # with the one that understood the question


@dataclass
class _Task:
    question: Question
    things: Things
    built_in: Answer | None
    built_in_result: Result | None  # what the built-in answer was made from
    last_call: float  # once the model has been called this often, it gets no call for a second look


def counted(question: Question, built_in: Answer | None, corpus: Corpus, assistant: Assistant) -> Answer | NoTally:
    """Answer a count with the model's help, or say why not. Raises `scans.NotAgreed` before a long scan."""
    things = question.things
    assert things
    built_in_result = run(plan_from(built_in.plan), corpus) if built_in and built_in.plan else None
    pieces = extracting.pieces_for(question.text, things, corpus, assistant)
    is_short = len(pieces) <= SHORT and sum(one.pages or 0 for one in corpus.documents.values()) <= SHORT_PAGES
    last_call = len(assistant.model.calls) + CALLS_IF_SHORT - 1 if is_short else math.inf
    task = _Task(question, things, built_in, built_in_result, last_call)
    if not _is_cheap_to_read(pieces, corpus):
        draft = planning.planned(
            question.text, things, built_in_result.sheets if built_in_result else [], corpus, assistant
        )
        if draft:
            answer = _answer_from(draft, task, corpus, assistant)
            if is_short or not _calls_for_reading(answer, pieces, assistant):
                return answer
    read = _read(question.text, things, pieces, corpus, assistant)
    return _answer_from(read, task, corpus, assistant) if isinstance(read, Draft) else read


def _calls_for_reading(planned: Answer | NoTally, pieces: Sequence[Piece], assistant: Assistant) -> bool:
    """Whether the second look found fault with a plan's items, and reading the text would not cost too much."""
    if not isinstance(planned, Answer) or planned.trace["read"]["records"] >= planning.LARGE_TABLE:
        return False
    is_disputed = any(one.code == "model_judged" and one != confirming.UNCONFIRMED for one in planned.warnings)
    return is_disputed and len(pieces) <= (math.inf if assistant.scan_limit is None else assistant.scan_limit)


def _answer_from(draft: Draft, task: _Task, corpus: Corpus, assistant: Assistant) -> Answer | NoTally:
    if draft.judge:
        if not (decided := judging.judged(draft, task.question.text, corpus, assistant)):
            return "failed"
        draft = decided
    result = run(draft.plan, corpus)
    doubts = [*draft.doubts, *draft.gaps, *_stated_otherwise(draft, result)]
    if not doubts and not _is_confirmed(task, draft, result):
        doubts = [confirming.UNCONFIRMED]
        if len(assistant.model.calls) < task.last_call:
            asked, description = task.question.text, task.things.description
            doubts = confirming.second_look(asked, description, result, task.built_in_result, corpus, assistant)
    if doubts and not (result.considered or draft.judge) and task.built_in and task.built_in.items:
        return "not told"
    answer = answer_from(result, is_minimum=bool(draft.gaps))
    answer.warnings = doubts + [one for one in answer.warnings if one.code != "incomplete_scan"]  # the gaps say more
    answer.confidence = DOUBTED if draft.gaps else UNCONFIRMED if doubts else CONFIRMED
    return answer


def _is_cheap_to_read(pieces: Sequence[Piece], corpus: Corpus) -> bool:
    """Whether the text is so short that reading it, which is surer, costs hardly more than writing a plan."""
    is_few = len(pieces) <= max(SHORT, len(corpus.documents) + 1) and len(corpus.documents) <= 10
    return is_few and not planning.has_a_large_table(corpus)


def _read(
    question: str, things: Things, pieces: Sequence[Piece], corpus: Corpus, assistant: Assistant
) -> Draft | NoTally:
    gathered, empty = extracting.harvest(question, things, pieces, corpus, assistant), prompts.find("", "", [], "", "")
    if len(gathered.false_names) > len(gathered.finds):
        assistant.model.reject(empty, "most of the names that it gave are not in the text that it cited")
        return "failed"
    if not gathered.finds and (gathered.unread or gathered.stated or not gathered.tells):
        return "failed" if gathered.unread else gathered.stated[0] if gathered.stated else "not told"
    totals = [confirming.count_in(figure) for figure in gathered.stated if not things.compute]
    if totals and min(totals) > 3 * len(gathered.finds) and not gathered.unread:  # the text names only examples
        return gathered.stated[0]
    try:
        draft = extracting.draft_from(gathered, question, things, corpus, assistant)
        run(draft.plan, corpus)
    except DoctallyError as error:
        assistant.model.reject(empty, f"its steps could not be run ({str(error).rstrip('.')})")
        return "failed"
    return draft


def _stated_otherwise(draft: Draft, result: Result) -> list[Caveat]:
    is_of_all = len(result.sheets) == 1 and not (draft.plan.group_by or draft.plan.limit)
    stated = [figure for figure in draft.stated if draft.plan.compute or confirming.count_in(figure)]
    if not is_of_all or not stated or any(confirming.is_stated(result, figure) for figure in stated):
        return []
    source = stated[0].source
    return [Caveat("stated_total_differs", f"The result differs from what {source.place} says: “{source.quote[:200]}”")]


def _is_confirmed(task: _Task, draft: Draft, result: Result) -> bool:
    """Whether the built-in planner, or the document's own total or numbering, bears the result out."""
    is_whole = task.built_in and all(warning.code != "condition_not_applied" for warning in task.built_in.warnings)
    if task.built_in_result and is_whole and confirming.agree(result, task.built_in_result):
        return True
    stated = [figure for figure in draft.stated if confirming.is_stated(result, figure)]
    if result.plan.compute:
        return bool(stated) and len(result.considered) > 1
    # A total or a numbering is of the whole list, and so says nothing of a condition.
    asks_for_all = not any(sheet.set.conditions for sheet in result.sheets) and not (draft.judge or result.plan.where)
    is_a_total = len(result.considered) > 2 and any(map(confirming.is_a_count, stated))
    is_read = all(sheet.set.shape == "extracted" for sheet in result.sheets)
    return is_read and asks_for_all and (is_a_total or confirming.is_numbered_through(result))
