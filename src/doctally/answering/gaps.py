"""Say where an answer cannot have seen everything."""

from collections.abc import Iterable

from doctally.answer import Answer, Caveat
from doctally.store.records import Document
from doctally.text.words import capitalised, first_few


def warn_of_unread_parts(answer: Answer, documents: Iterable[Document]) -> None:
    unread = [document for document in documents if document.unread]
    if unread and (answer.mode == "exhaustive" or answer.status == "not_found"):
        parts = first_few([f"{document.unread} of {document.name}" for document in unread], 5)
        message = f"{capitalised(parts)} could not be read. Anything there is missing here."
        answer.warnings.append(Caveat("unread_pages", message))
    if answer.mode == "exhaustive":
        answer.complete = not unread and answer.complete is not False
