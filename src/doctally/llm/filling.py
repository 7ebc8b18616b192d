"""The language model reads a document for the cells of its row. Only what stands in the block that it cites is kept."""

from collections.abc import Iterator, Mapping, Sequence

from doctally.llm import prompts, scans
from doctally.llm.assistant import Assistant
from doctally.llm.pieces import pieces_of
from doctally.llm.replies import Filled
from doctally.llm.sightings import printed
from doctally.records import Tree
from doctally.store.corpus import Corpus
from doctally.store.grids import Cell
from doctally.text.words import plural


def rows(wanted: Mapping[int, Sequence[str]], corpus: Corpus, assistant: Assistant) -> Iterator[list[Cell]]:
    """Yield for each document the cells that the model has settled. Raises NotAgreed before any reading starts."""
    jobs = {document: _jobs(document, columns, corpus, assistant) for document, columns in wanted.items()}
    every = [job for of_document in jobs.values() for job in of_document]
    scans.agree_on(every, f"read {plural(sum(map(bool, jobs.values())), 'document')} for this table", corpus, assistant)
    replies = scans.replies(every, Filled, "Reading for the table", corpus, assistant)
    return (_cells([next(replies) for _ in jobs[one]], one, columns, corpus) for one, columns in wanted.items())


def _jobs(document: int, columns: Sequence[str], corpus: Corpus, assistant: Assistant) -> list[scans.Job]:
    name = corpus.documents[document].name
    pieces = (
        pieces_of(document, corpus, assistant.model.room_beside(prompts.fill(columns, name, ""))) if columns else []
    )
    return [scans.Job(document, prompts.fill(columns, name, piece.text)) for piece in pieces]


def _cells(replies: Sequence[Filled | None], document: int, columns: Sequence[str], corpus: Corpus) -> list[Cell]:
    """Take the first value that was found for each column. A cell is "not found" only if every piece was read."""
    if not replies:
        return []
    tree, found = Tree(corpus.blocks(document)), dict[str, Cell]()
    for value in (value for reply in replies if reply for value in reply.values):
        if 0 < value.id <= len(columns) and (on_the_page := printed(value, tree)):
            (text, place), column = on_the_page, columns[value.id - 1]
            text = value.verdict.capitalize() if value.verdict else text
            quote = corpus.catalogue(document).cite(place).quote
            found.setdefault(column, Cell(column, text, place, quote, found_by="model"))
    return [found.get(column, Cell(column, found_by="model")) for column in columns if column in found or all(replies)]
