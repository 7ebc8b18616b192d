"""An answer to a general question: a line from each of the best passages, in the documents' own words."""

from collections.abc import Sequence

from doctally.answer import Answer
from doctally.indexing.chunks import Chunk, Sentence
from doctally.language import keywords
from doctally.models.loading import Models
from doctally.reading.blocks import ancestors
from doctally.retrieval.hybrid import Passage
from doctally.store.corpus import Corpus

MAX_POINTS = 6
MAX_ITEMS = 25
MIN_KEYWORDS = 3  # of a sentence worth quoting
BEHIND_THE_BEST = 4.0  # reranker logits


def overview_of_passages(question: str, passages: Sequence[Passage], corpus: Corpus, models: Models) -> Answer | None:
    best = max(passage.score for passage in passages)
    chunks = [passage.chunk for passage in passages if passage.score > best - BEHIND_THE_BEST]
    candidates = [(chunk, s) for chunk in chunks for s in _statements(chunk, corpus)]
    titles = [_title(chunk, sentence, corpus) for chunk, sentence in candidates]
    scores = models.reranker.score(question, [f"{t}: {s.text}" for t, (_, s) in zip(titles, candidates)])
    ranked = sorted(range(len(candidates)), key=lambda i: -scores[i])[:MAX_POINTS]
    return _points([candidates[i] for i in sorted(ranked) if scores[i] > max(scores) - BEHIND_THE_BEST], corpus)


def overview_of_documents(corpus: Corpus) -> Answer | None:
    """How the sections open, evenly from the start to the end of each document."""
    points: list[tuple[Chunk, Sentence]] = []
    share = max(2 * MAX_POINTS // len(corpus.documents), 1)
    for document in corpus.documents:
        chunks, blocks = corpus.chunks(corpus.chunk_keywords(document)).values(), corpus.blocks(document)
        statements = [(chunk, sentence) for chunk in chunks for sentence in _statements(chunk, corpus)]
        prose = [(c, s) for c, s in statements if blocks[s.block].kind == "paragraph" and s.text.endswith(".")]
        openers = list({(_title(c, s, corpus) or c.id): (c, s) for c, s in reversed(prose or statements)}.values())
        openers.sort(key=lambda point: point[1].block)
        points += openers[:: -(-len(openers) // share) or 1]
    return _points(points, corpus)


def _points(points: Sequence[tuple[Chunk, Sentence]], corpus: Corpus) -> Answer | None:
    lines, last_title = [], ""
    for chunk, sentence in points:
        title = _title(chunk, sentence, corpus)
        lines += [f"\n{title}"] if title not in ("", last_title) else []
        lines.append("• " + " ".join(sentence.text.removeprefix("•").split()))
        last_title = title
    citations = [corpus.cite(chunk.document, *sentence[:3]) for chunk, sentence in points]
    return Answer("answered", "\n".join(lines).strip(), citations=citations, confidence=0.7) if lines else None


def overview_of_items(tally: Answer) -> Answer:
    lines = [tally.text.partition("\n")[0]]
    for item in tally.items[:MAX_ITEMS]:
        details = "; ".join(f"{label}: {value.rstrip('.')}" for label, value in item.fields.items())
        lines.append(f"• {item.name} ({item.evidence[0].page_name or item.evidence[0].document})")
        lines += [f"  {details}."] if details else []
    if len(tally.items) > MAX_ITEMS:
        lines.append(f"…and {len(tally.items) - MAX_ITEMS} more. Ask to list them all.")
    return Answer("answered", "\n".join(lines), citations=tally.citations[:MAX_ITEMS], confidence=tally.confidence)


def _statements(chunk: Chunk, corpus: Corpus) -> list[Sentence]:
    blocks = corpus.blocks(chunk.document)
    return [
        sentence
        for sentence in chunk.sentences
        if blocks[sentence.block].kind in ("field", "item", "row")
        or (blocks[sentence.block].kind == "paragraph" and len(keywords(sentence.text)) >= MIN_KEYWORDS)
    ]


def _title(chunk: Chunk, sentence: Sentence, corpus: Corpus) -> str:
    blocks = corpus.blocks(chunk.document)
    return next((b.body for b in ancestors(blocks, blocks[sentence.block]) if b.kind == "heading"), "")
