"""Warnings about the documents themselves: parts that were not read or indexed, and pages stamped as withdrawn."""

import re
from collections.abc import Iterable

from doctally.answer import Answer, Caveat
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.text.words import capitalised, first_few

_WITHDRAWN = re.compile(r"(?i)Stamp: .*\b(?:void|cancell?ed|superseded|obsolete|expired|rejected|withdrawn|draft)\b.*")


def warn_of_stamps(answer: Answer, corpus: Corpus) -> None:
    """A page that is stamped "VOID" still says what it says, but nobody should act on that unawares."""
    cited = {(citation.document, citation.page) for citation in answer.citations if answer.status == "answered"}
    names = {name for name, _ in cited}
    for catalogue in (corpus.catalogue(number) for number, one in corpus.documents.items() if one.name in names):
        for block in catalogue.blocks(catalogue.postings("stamp").blocks):
            if (catalogue.document.name, block.page) in cited and _WITHDRAWN.fullmatch(block.text):
                place = f"Page {block.page} of {catalogue.document.name}"
                answer.warnings.append(Caveat("stamped", f"{place} is stamped “{block.text.partition(': ')[2]}”."))


def warn_of_missing_vectors(answer: Answer, documents: Iterable[Document]) -> None:
    if answer.mode != "exhaustive" and (names := [document.name for document in documents if document.lacks_vectors]):
        message = (
            f"Indexing has not finished for {first_few(names, 5)}, so only the question's own words were found there."
        )
        answer.warnings.append(Caveat("still_indexing", message))


def warn_of_unread_parts(answer: Answer, documents: Iterable[Document]) -> None:
    unread = [document for document in documents if document.unread]
    if unread and (answer.mode == "exhaustive" or answer.status == "not_found"):
        parts = first_few([f"{document.unread} of {document.name}" for document in unread], 5)
        message = f"{capitalised(parts)} could not be read. Anything there is missing here."
        answer.warnings.append(Caveat("unread_pages", message))
    if answer.mode == "exhaustive":
        answer.complete = not unread and answer.complete is not False
