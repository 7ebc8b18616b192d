"""Whole documents, or one page, in their own words."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import TypeVar

from doctally.answer import Answer
from doctally.indexing.chunks import Chunk, Sentence
from doctally.lookup.findings import section_of
from doctally.lookup.overview import as_points, statements
from doctally.store.corpus import Corpus
from doctally.text.words import keywords

MAX_POINTS = 12
MAX_LINES = 24  # of a page
MIN_POINTS = 3  # of each document: from its start, middle and end
MAX_DOCUMENTS = 20
Point = tuple[Chunk, Sentence]
T = TypeVar("T")


def of_documents(corpus: Corpus) -> Answer | None:
    share = max(MAX_POINTS // len(corpus.documents), MIN_POINTS)
    points = {
        number: _telling(_points(corpus.chunks_of(number), corpus), share, corpus)
        for number in list(corpus.documents)[:MAX_DOCUMENTS]
    }
    return _by_document(points, corpus)


def of_page(page: int, corpus: Corpus) -> Answer:
    points: dict[int, list[Point]] = {}
    for chunk, sentence in _points(corpus.chunks_on(page), corpus, page):
        points.setdefault(chunk.document, []).append((chunk, sentence))
    shown = {number: _evenly(on_page, MAX_LINES) for number, on_page in list(points.items())[:MAX_DOCUMENTS]}
    if answer := _by_document(shown, corpus):
        return answer
    longest = max(document.pages or 0 for document in corpus.documents.values())
    if 0 < page <= longest:
        return Answer("not_found", f"Page {page} has no text.")
    reach = f"The last page is {longest}." if longest else "Only PDFs have pages."
    return Answer("not_found", f"There is no page {page}. {reach}")


def _points(chunks: Sequence[Chunk], corpus: Corpus, page: int | None = None) -> list[Point]:
    """Return the chunks' statements, or all their lines where they have none, as on slides and title pages."""
    every = [(c, s) for c in chunks for s in c.sentences if page in (None, corpus.blocks(c.document)[s.block].page)]
    stated = {sentence for chunk in chunks for sentence in statements(chunk, corpus)}
    return [point for point in every if point[1] in stated] or every


def _telling(points: Sequence[Point], limit: int, corpus: Corpus) -> list[Point]:
    """Pick one point for each section, or for each stretch where the sections are too many or too few."""
    blocks = corpus.blocks(points[0][0].document) if points else []
    groups = sections = [
        list(section) for _, section in groupby(points, lambda point: section_of(blocks, point[1].block))
    ]
    if not MIN_POINTS <= len(groups) <= limit:
        count = min(limit if len(groups) > limit else max(limit // 2, MIN_POINTS), len(points))
        groups = [list(points[len(points) * at // count : len(points) * (at + 1) // count]) for at in range(count)]
    frequency = Counter(term for _, sentence in points for term in set(keywords(sentence.text)))
    openers = {section[0][1] for section in sections}

    def is_prose(sentence: Sentence) -> bool:
        return blocks[sentence.block].kind == "paragraph" and sentence.text.endswith(".") and sentence.text[0].isupper()

    first = next((sentence for _, sentence in points if is_prose(sentence)), None)  # which says what it is all for

    def weight(point: Point) -> float:
        """A whole sentence that opens a section, in the words that the document keeps using."""
        sentence, terms = point[1], set(keywords(point[1].text))
        usual = sum(frequency[term] > 1 for term in terms if term.isalpha()) / (len(terms) + 4)
        placed = 0.4 * (sentence in openers) + 0.2 * (not sentence.start) + 0.4 * (sentence == first)
        return usual + is_prose(sentence) + placed - (len(sentence.text) > 350)

    return [max(group, key=weight) for group in groups]


def _evenly(items: Sequence[T], limit: int) -> list[T]:
    """Pick up to `limit` items at even steps, with the first and the last among them."""
    last = len(items) - 1
    return [items[round(at * last / (limit - 1))] for at in range(limit)] if last >= limit else list(items)


def _by_document(points: dict[int, list[Point]], corpus: Corpus) -> Answer | None:
    answers = {corpus.documents[number].name: as_points(chosen, corpus) for number, chosen in points.items()}
    found = {name: answer for name, answer in answers.items() if answer}
    if len(corpus.documents) == 1 or not found:
        return next(iter(found.values()), None)
    texts = [f"{name}\n{answer.text}" for name, answer in found.items()]
    if len(points) == MAX_DOCUMENTS < len(corpus.documents):
        texts.append(f"These are the first {MAX_DOCUMENTS} documents. Select fewer to see others.")
    citations = [citation for answer in found.values() for citation in answer.citations]
    return Answer("answered", "\n\n".join(texts), citations=citations, confidence=0.7)
