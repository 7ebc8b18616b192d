"""What the page quotes under an answer's sources."""

from doctally.answer import Answer, Citation
from doctally.lookup import row_in_brief
from doctally.store.chats import Turn
from doctally.store.corpus import Corpus
from doctally.text.words import shortened
from doctally.workspace.editing import question_in
from doctally.workspace.workspace import Workspace

MAX_QUOTE = 300


def quotes_of(turn: Turn, answer: Answer, workspace: Workspace) -> list[str]:
    """Return the quote to show for each citation.

    It is empty if the answer's text has it already. Of a row, only the cells that matter are quoted.
    """
    if answer.table or not answer.citations:
        return [""] * len(answer.citations)
    with workspace.corpus({citation.document for citation in answer.citations}) as corpus:
        quotes = [_of_a_row(citation, turn, answer, corpus) or citation.quote for citation in answer.citations]
    return ["" if _is_in(answer.text, quote) else shortened(quote, MAX_QUOTE) for quote in quotes]


def _is_in(text: str, quote: str) -> bool:
    return all(part in text for part in quote.split("; ") if part != "…")


def _of_a_row(citation: Citation, turn: Turn, answer: Answer, corpus: Corpus) -> str:
    digest = turn.digests.get(citation.document)
    number = next((number for number, document in corpus.documents.items() if document.digest == digest), None)
    if number is None or citation.position is None:
        return ""
    catalogue = corpus.catalogue(number)
    if citation.position >= catalogue.overview.block_count:  # it has been read again, and differently
        return ""
    row = table = catalogue.block(citation.position)
    if row.kind not in ("row", "total") or row.continues or " ".join(row.text.split()) != citation.quote:
        return ""
    while table.kind != "table" and table.parent is not None:
        table = catalogue.block(table.parent)
    return row_in_brief(table.cells, row.cells, question_in(answer), answer.text.partition("\n")[0])
