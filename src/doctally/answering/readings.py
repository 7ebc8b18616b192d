"""The readings that a user chose, which hold when the question is asked again."""

import sqlite3
from collections.abc import Sequence

from doctally.answer import Answer, Corrected
from doctally.question import parse_tally
from doctally.store import corrections
from doctally.store.corrections import Anchor, Correction
from doctally.store.records import Document
from doctally.text.terms import terms


def chosen_for(question: str, made: Sequence[Correction]) -> Correction | None:
    key = _key_of(question)
    return next((one for one in reversed(made) if one.action == "choose" and one.noun == key), None)


def remember(db: sqlite3.Connection, answer: Answer, reading: str, documents: Sequence[Document]) -> None:
    """It is kept as a correction, so that it is listed, undone and deleted like one."""
    cited = {citation.document for citation in answer.citations}
    digests = [document.digest for document in documents if not cited or document.name in cited]
    earlier = chosen_for(answer.question, corrections.of_documents(db, digests))
    if earlier and earlier.name == reading:
        answer.corrections.append(Corrected(earlier.id, earlier.message))
        return
    if earlier:
        corrections.delete(db, earlier.id)
    message = f"Chose to count {answer.counted} for “{answer.question}”"
    anchors = [Anchor(digest, [], None, "", is_only=True) for digest in digests]
    corrections.insert(db, Correction("choose", message, anchors, _key_of(answer.question), [], [], reading))
    answer.corrections.append(Corrected(corrections.latest(db), message))


def _key_of(question: str) -> str:
    """The same for "How many risks are there?" and "List all risks"."""
    if not (tally := parse_tally(question)):
        return " ".join(terms(question))
    words = [f"{'not ' * word.negated}{word.term}" for word in tally.words if not word.idle]
    return " ".join([*words, *(one.text.casefold() for one in tally.comparisons), *map(str, tally.aggregate or ())])
