"""The last look at an answer: the doubts that its reader should hear of."""

from collections.abc import Sequence

from doctally.answer import Answer, Caveat
from doctally.language import page_list
from doctally.retrieval.hybrid import Passage
from doctally.store.corpus import Corpus

ENOUGH_PASSAGES = 3
CLEAR_ANSWER = 0.7  # the confidence from which one passage is enough


def validate(answer: Answer, corpus: Corpus, context: Sequence[Passage], uncounted: bool) -> None:
    unread = [document for document in corpus.documents.values() if document.unread_pages]
    if answer.mode == "exhaustive" or answer.status == "not_found":
        for document in unread:
            message = f"{page_list(document.unread_pages).capitalize()} of {document.name} could not be read."
            answer.warnings.append(Caveat("unread_pages", f"{message} Anything there is missing here."))
    if answer.mode == "exhaustive":
        answer.complete = not unread and answer.complete is not False
    elif answer.status == "answered":
        thin = 0 < len(context) < ENOUGH_PASSAGES <= corpus.chunk_count()
        if thin and answer.confidence < CLEAR_ANSWER and not answer.warnings:
            answer.warnings.append(Caveat("limited_context", "Few passages bear on this. Check the source."))
        if uncounted and not answer.table:
            answer.warnings.append(
                Caveat("not_counted", "This was looked up and not counted, so it may be incomplete.")
            )
