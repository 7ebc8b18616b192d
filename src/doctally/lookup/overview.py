"""An answer to a general question: a line from each of the best passages, in the documents' own words."""

from collections.abc import Sequence

from doctally.answer import Answer
from doctally.indexing.chunks import Chunk, Sentence
from doctally.lookup.findings import section_of
from doctally.lookup.hybrid import Passage
from doctally.models.loading import Models
from doctally.store.corpus import Corpus
from doctally.text.words import keywords

MAX_POINTS = 6
MIN_KEYWORDS = 3  # of a sentence worth quoting
BEHIND_THE_BEST = 4.0  # reranker logits


def of_passages(question: str, passages: Sequence[Passage], corpus: Corpus, models: Models) -> Answer | None:
    best = max(passage.score for passage in passages)
    chunks = [passage.chunk for passage in passages if passage.score > best - BEHIND_THE_BEST]
    candidates = [(chunk, s) for chunk in chunks for s in statements(chunk, corpus)]
    titles = [section_of(corpus.blocks(chunk.document), sentence.block) for chunk, sentence in candidates]
    scores = models.reranker.score(question, [f"{t}: {s.text}" for t, (_, s) in zip(titles, candidates)])
    ranked = sorted(range(len(candidates)), key=lambda i: -scores[i])[:MAX_POINTS]
    points = [candidates[i] for i in ranked if scores[i] > max(scores) - BEHIND_THE_BEST]
    documents = [chunk.document for chunk in chunks]
    return as_points(sorted(points, key=lambda point: (documents.index(point[0].document), point[1][:2])), corpus)


def as_points(points: Sequence[tuple[Chunk, Sentence]], corpus: Corpus) -> Answer | None:
    lines, last_title = [], ""
    for chunk, sentence in points:
        title = section_of(corpus.blocks(chunk.document), sentence.block)
        if title not in ("", last_title):
            lines.append(f"\n{title}")
        if corpus.blocks(chunk.document)[sentence.block].kind != "heading":
            lines.append("• " + " ".join(sentence.text.removeprefix("•").split()))
        last_title = title
    citations = [corpus.cite(chunk.document, *sentence[:3]) for chunk, sentence in points]
    return Answer("answered", "\n".join(lines).strip(), citations=citations, confidence=0.7) if lines else None


def statements(chunk: Chunk, corpus: Corpus) -> list[Sentence]:
    blocks = corpus.blocks(chunk.document)
    return [
        sentence
        for sentence in chunk.sentences
        if blocks[sentence.block].kind in ("field", "item", "row")
        or (blocks[sentence.block].kind == "paragraph" and len(keywords(sentence.text)) >= MIN_KEYWORDS)
    ]
