"""The readings that a user chose, which hold when the question is asked again."""

import sqlite3
from collections.abc import Sequence

from doctally.answer import Answer, Corrected
from doctally.answering.scope import named_files
from doctally.question import parse_tally
from doctally.store import corrections
from doctally.store.corrections import Anchor, Correction
from doctally.store.records import Document
from doctally.text.terms import terms
from doctally.text.words import words

# The words that only ask for the things, and say nothing of which are meant.
_ASKING = frozenset(
    """how many number count total list enumerate name names give show get find identify tell me us what which who s
    a an the all of in and that there here them they we i is are was were do does did have has
    listed mentioned named described included shown given""".split()  # noqa: SIM905
)
_FURTHER_WORDS = " | "


def chosen_for(question: str, made: Sequence[Correction]) -> Correction | None:
    key = _pick_key(question)
    return next((one for one in reversed(made) if one.action == "choose" and one.noun == key), None)


def remember(db: sqlite3.Connection, answer: Answer, reading: str, documents: Sequence[Document]) -> None:
    """Store the user's choice of a reading. It is a correction, so that it is listed, undone and deleted like one."""
    cited = {citation.document for citation in answer.citations}
    digests = [document.digest for document in documents if not cited or document.name in cited]
    earlier = chosen_for(answer.question, corrections.of_documents(db, digests))
    if earlier and earlier.name == reading:
        answer.corrections.append(Corrected(earlier.id, earlier.message))
        return
    without_files, _ = named_files(answer.question, [document.name for document in documents])
    keys = {question_key(answer.question), question_key(without_files)}
    if earlier:
        corrections.delete(db, earlier.id)
    for plan in (one for one in corrections.of_documents(db, digests) if one.action == "plan" and one.noun in keys):
        corrections.delete(db, plan.id)
    message = f"Chose to count {answer.counted} for “{answer.question}”"
    anchors = [Anchor(digest, [], None, "", is_only=True) for digest in digests]
    corrections.insert(db, Correction("choose", message, anchors, _pick_key(answer.question), [], [], reading))
    answer.corrections.append(Corrected(corrections.latest(db), message))


def forget_earlier(db: sqlite3.Connection, plan: Correction, question: str) -> None:
    """Delete what a new plan replaces: its question's chosen readings, and its plan for the same documents."""
    picks = {plan.noun.partition(_FURTHER_WORDS)[0], _pick_key(question)}
    for one in corrections.of_documents(db, plan.scope):
        is_its_plan = one.action == "plan" and (one.noun, one.scope) == (plan.noun, plan.scope)
        if is_its_plan or (one.action == "choose" and one.noun in picks):
            corrections.delete(db, one.id)


def question_key(question: str) -> str:
    """The same for "How many risks are there?" and "List all risks", and for no question with another answer.

    A plan is run without a look at its question, so small words count too: "or", "from", "different", "must".
    """
    if tally := parse_tally(question):
        said = {word for one in tally.words if not one.idle for word in words(one.text)} | _ASKING
        further = [word for word in words(tally.text) if word not in said] + sorted(tally.hints & {"in name"})
    else:
        further = words(question)
    return _FURTHER_WORDS.join(filter(None, [_pick_key(question), " ".join(further)]))


def _pick_key(question: str) -> str:
    """Return the key for a chosen reading. Keywords are enough, as it holds only where the planner offers it."""
    if not (tally := parse_tally(question)):
        return " ".join(terms(question))
    said = [f"{'not ' * word.negated}{word.term}" for word in tally.words if not word.idle]
    return " ".join([*said, *(one.text.casefold() for one in tally.comparisons), *map(str, tally.aggregate or ())])
