"""A tally with a language model. It writes a plan over stored sets, or reads the text for the things; code counts."""

from collections.abc import Sequence
from typing import Literal

from doctally.answer import Answer, Caveat
from doctally.errors import DoctallyError
from doctally.llm import confirming, extracting, judging, planning, prompts
from doctally.llm.assistant import Assistant
from doctally.llm.drafts import Draft
from doctally.llm.pieces import Piece
from doctally.llm.writing import DOUBTED
from doctally.question import Question, Things
from doctally.store.corpus import Corpus
from doctally.tally import Result, answer_from, plan_from, run

# Why there is no tally: the model was of no use; the text gives the figure itself; or it does not tell.
NoTally = Literal["failed", "stated", "not told"]
CONFIRMED = 0.95  # confidences; neither is fitted
UNCONFIRMED = 0.6
SHORT = 2  # pieces: about twenty pages, in a usual context
CALLS_IF_SHORT = 3


def counted(question: Question, built_in: Answer | None, corpus: Corpus, assistant: Assistant) -> Answer | NoTally:
    """Raises `scans.NotAgreed` before a long scan."""
    things, calls_before = question.things, len(assistant.model.calls)
    assert things
    witness = run(plan_from(built_in.plan), corpus) if built_in and built_in.plan else None
    pieces = extracting.pieces_for(question.text, things, corpus, assistant)
    is_short = len(pieces) <= SHORT
    draft: Draft | NoTally | None = None
    if not _is_cheap_to_read(pieces, corpus, assistant):
        draft = planning.planned(question.text, things, witness.sheets if witness else [], corpus, assistant)
    draft = draft or _read(question.text, things, pieces, corpus, assistant)
    if isinstance(draft, Draft) and draft.judge:
        draft = judging.judged(draft, question.text, corpus, assistant) or "failed"
    if not isinstance(draft, Draft):
        return draft
    result = run(draft.plan, corpus)
    answer = answer_from(result, is_minimum=bool(draft.gaps))
    doubts = [*draft.doubts, *draft.gaps, *_stated_otherwise(draft, result)]
    if not doubts and not _is_confirmed(question, draft, result, built_in, witness):
        # The call that understood the question is one of them.
        has_a_call_left = not is_short or len(assistant.model.calls) - calls_before < CALLS_IF_SHORT - 1
        if has_a_call_left:
            doubts = confirming.second_look(question.text, things.description, result, witness, corpus, assistant)
        else:
            doubts = [confirming.UNCONFIRMED]
    if doubts and not result.considered and built_in and built_in.items:
        return "not told"
    answer.warnings[:0] = doubts
    answer.confidence = DOUBTED if draft.gaps else UNCONFIRMED if doubts else CONFIRMED
    return answer


def _is_cheap_to_read(pieces: Sequence[Piece], corpus: Corpus, assistant: Assistant) -> bool:
    """Then reading is the surer way, and hardly dearer than a look at the catalogue."""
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
        return "failed" if gathered.unread else "stated" if gathered.stated else "not told"
    try:
        draft = extracting.draft_from(gathered, question, things, corpus, assistant)
        run(draft.plan, corpus)
    except DoctallyError as error:
        assistant.model.reject(empty, f"its steps could not be run ({str(error).rstrip('.')})")
        return "failed"
    return draft


def _stated_otherwise(draft: Draft, result: Result) -> list[Caveat]:
    is_of_all = len(result.sheets) == 1 and not (draft.plan.group_by or draft.plan.limit)
    if not is_of_all or not draft.stated or any(confirming.is_stated(result, figure) for figure in draft.stated):
        return []
    source = draft.stated[0].source
    return [Caveat("stated_total_differs", f"The result differs from what {source.place} says: “{source.quote[:200]}”")]


def _is_confirmed(
    question: Question, draft: Draft, result: Result, built_in: Answer | None, witness: Result | None
) -> bool:
    """By the built-in planner, or by the document's own total or numbering."""
    is_whole = built_in and not any(warning.code == "condition_not_applied" for warning in built_in.warnings)
    if witness and is_whole and confirming.agree(result, witness):
        return True
    if len(result.considered) > 2 and any(confirming.is_stated(result, figure) for figure in draft.stated):
        return True
    tally = question.tally
    asks_for_all = tally and not (tally.telling or tally.comparisons or tally.aggregate)
    return bool(asks_for_all) and confirming.is_numbered_through(result)
