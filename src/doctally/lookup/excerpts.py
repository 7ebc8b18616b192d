"""The documents' own text, for whoever wants to judge it: what `Library.search` and `Library.read` return."""

from dataclasses import dataclass

from doctally.indexing.chunks import Chunk
from doctally.lookup import hybrid
from doctally.lookup.variations import variations
from doctally.lookup.vocabulary import Vocabulary
from doctally.models.loading import Models
from doctally.reading.blocks import Kind
from doctally.settings import Settings
from doctally.store.corpus import Corpus
from doctally.store.records import Document

EVEN = hybrid.Weights(0.5, 0.5)  # a query may be a few words or a whole question


@dataclass(frozen=True)
class TextBlock:
    number: int  # from 0; a citation's `position`
    kind: Kind
    text: str
    page: int | None
    page_label: str | None  # what is printed on the page, where that differs
    part: str | None  # the sheet, slide or attached file
    parent: int | None  # the number of the heading, list item or table that it stands under
    cells: list[str]  # a row's values, or a table's headers


@dataclass(frozen=True)
class Excerpt:
    document: str
    text: str  # after the headings over it; a row's values stand behind their headers
    page: int | None
    last_page: int | None
    part: str | None
    block: int
    last_block: int


def text_of(document: Document, corpus: Corpus) -> list[TextBlock]:
    return [
        TextBlock(
            number,
            block.kind,
            block.text,
            block.page,
            document.page_labels.get(str(block.page)),
            block.part or None,
            block.parent,
            list(block.cells),
        )
        for number, block in enumerate(corpus.blocks(document.id))
    ]


def excerpts_for(query: str, limit: int, corpus: Corpus, models: Models, settings: Settings) -> list[Excerpt]:
    """Return the passages that best fit the query, the best first."""
    queries = [query, *variations(query, Vocabulary(corpus))]
    candidates = hybrid.search(queries, max(limit, settings.general_k), EVEN, corpus, models, settings)
    ranked = hybrid.rerank(query, list(corpus.chunks(candidates).values()), models)
    return [_excerpt_of(passage.chunk, corpus) for passage in ranked[:limit]]


def _excerpt_of(chunk: Chunk, corpus: Corpus) -> Excerpt:
    catalogue, numbers = corpus.catalogue(chunk.document), [sentence.block for sentence in chunk.sentences]
    first, last = catalogue.blocks([min(numbers), max(numbers)])
    name = catalogue.document.name
    return Excerpt(name, chunk.text, first.page, last.page, first.part or None, min(numbers), max(numbers))
