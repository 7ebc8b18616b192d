"""An answer to a general question: a line from each of the best passages, in the documents' own words."""

from collections.abc import Sequence

from doctally.answer import Answer
from doctally.answering.findings import section_of
from doctally.answering.routing import Route
from doctally.answering.state import Request
from doctally.indexing.chunks import Chunk, Sentence
from doctally.models.loading import Models
from doctally.question import parse_tally
from doctally.retrieval.hybrid import Passage
from doctally.store.corpus import Corpus
from doctally.tally import (
    choose,
    tally_answer,
)
from doctally.text.words import keywords

MAX_POINTS = 6
MAX_ITEMS = 25
MIN_KEYWORDS = 3  # of a sentence worth quoting
BEHIND_THE_BEST = 4.0  # reranker logits


def of_topic(route: Route, passages: Sequence[Passage], corpus: Corpus, request: Request) -> Answer | None:
    """ "Tell me about the projects" is best answered by the list of them."""
    things = parse_tally(f"What are the {route.topic}")
    if things and (choices := choose(things, corpus, request.on_event)):
        listed = tally_answer(things, choices, corpus, None)
        if len(listed.items) > 1 and not listed.warnings:
            return _of_items(listed)
    return _of_passages(route.question, passages, corpus, request.models)


def _of_passages(question: str, passages: Sequence[Passage], corpus: Corpus, models: Models) -> Answer | None:
    best = max(passage.score for passage in passages)
    chunks = [passage.chunk for passage in passages if passage.score > best - BEHIND_THE_BEST]
    candidates = [(chunk, s) for chunk in chunks for s in statements(chunk, corpus)]
    titles = [section_of(corpus.blocks(chunk.document), sentence.block) for chunk, sentence in candidates]
    scores = models.reranker.score(question, [f"{t}: {s.text}" for t, (_, s) in zip(titles, candidates)])
    ranked = sorted(range(len(candidates)), key=lambda i: -scores[i])[:MAX_POINTS]
    return as_points([candidates[i] for i in sorted(ranked) if scores[i] > max(scores) - BEHIND_THE_BEST], corpus)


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


def _of_items(tally: Answer) -> Answer:
    lines = [tally.summary]
    for item in tally.items[:MAX_ITEMS]:
        details = "; ".join(f"{label}: {value.rstrip('.')}" for label, value in item.fields.items())
        lines.append(f"• {item.name} ({item.evidence[0].page_name or item.evidence[0].document})")
        if details:
            lines.append(f"  {details}.")
    if len(tally.items) > MAX_ITEMS:
        lines.append(f"…and {len(tally.items) - MAX_ITEMS} more. Ask to list them all.")
    answer = Answer("answered", "\n".join(lines), citations=tally.citations[:MAX_ITEMS], confidence=tally.confidence)
    answer.corrections = tally.corrections
    answer.trace["lists_a_set"] = True
    return answer


def statements(chunk: Chunk, corpus: Corpus) -> list[Sentence]:
    blocks = corpus.blocks(chunk.document)
    return [
        sentence
        for sentence in chunk.sentences
        if blocks[sentence.block].kind in ("field", "item", "row")
        or (blocks[sentence.block].kind == "paragraph" and len(keywords(sentence.text)) >= MIN_KEYWORDS)
    ]
