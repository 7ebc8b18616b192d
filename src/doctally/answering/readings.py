"""The readings that a user chose, which hold when the question is asked again."""

import sqlite3
from collections.abc import Collection, Sequence

from doctally.answer import Answer, Corrected
from doctally.answering.scope import named_files
from doctally.question import parse_tally
from doctally.store import corrections
from doctally.store.corrections import Anchor, Correction
from doctally.store.records import Document
from doctally.text.terms import terms


def chosen_for(question: str, made: Sequence[Correction]) -> Correction | None:
    key = key_of(question)
    return next((one for one in reversed(made) if one.action == "choose" and one.noun == key), None)


def remember(db: sqlite3.Connection, answer: Answer, reading: str, documents: Sequence[Document]) -> None:
    """It is kept as a correction, so that it is listed, undone and deleted like one."""
    cited = {citation.document for citation in answer.citations}
    digests = [document.digest for document in documents if not cited or document.name in cited]
    earlier = chosen_for(answer.question, corrections.of_documents(db, digests))
    if earlier and earlier.name == reading:
        answer.corrections.append(Corrected(earlier.id, earlier.message))
        return
    without_files, _ = named_files(answer.question, [document.name for document in documents])
    keys = {key_of(answer.question), key_of(without_files)}
    if earlier:
        corrections.delete(db, earlier.id)
    for plan in (one for one in corrections.of_documents(db, digests) if one.action == "plan" and one.noun in keys):
        corrections.delete(db, plan.id)
    message = f"Chose to count {answer.counted} for “{answer.question}”"
    anchors = [Anchor(digest, [], None, "", is_only=True) for digest in digests]
    corrections.insert(db, Correction("choose", message, anchors, key_of(answer.question), [], [], reading))
    answer.corrections.append(Corrected(corrections.latest(db), message))


def forget_earlier(db: sqlite3.Connection, keys: Collection[str], digests: Collection[str]) -> None:
    """The picks for a question in these documents, and its plan for just these."""
    for one in corrections.of_documents(db, digests):
        if one.noun in keys and (one.action == "choose" or set(one.scope) == set(digests)):
            corrections.delete(db, one.id)


def key_of(question: str) -> str:
    """The same for "How many risks are there?" and "List all risks"."""
    if not (tally := parse_tally(question)):
        return " ".join(terms(question))
    words = [f"{'not ' * word.negated}{word.term}" for word in tally.words if not word.idle]
    return " ".join([*words, *(one.text.casefold() for one in tally.comparisons), *map(str, tally.aggregate or ())])
