"""The sentences and rows that may hold the answer, and what the models and the question's words say of each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from doctally.indexing.chunks import Sentence
from doctally.lookup.cells import Cell, find_cell, headers_over, labelled_value
from doctally.lookup.hybrid import Passage
from doctally.lookup.labels import ASKED_BY, alike_in_sense, edge_in
from doctally.lookup.query import Query
from doctally.models.loading import Models
from doctally.models.neural import Marks
from doctally.reading.blocks import ROWS, Block, ancestors, enclosing
from doctally.store.corpus import Corpus
from doctally.text.labels import SYNONYMS
from doctally.text.terms import terms
from doctally.text.words import words

SHORTLIST = 4  # of each document: this many by the reader's margin, and as many by the question's words
SURE_FROM = 13.0  # logits of the reader and the reranker, from which a document's other passages are left unread
FAR_AHEAD = 10.0  # the same, for one passage
WORDS_WORTH = 5.0  # reranker logits, for a sentence with all of the question's words
OPENING_BLOCKS = 12
NO_MARGIN = -12.0


@dataclass(eq=False)
class Finding:
    query: Query
    passage: Passage
    sentence: Sentence
    offset: int  # in the passage's text
    blocks: Sequence[Block]
    extract: str = ""  # the reader's
    margin: float = NO_MARGIN
    relevance: float = 0  # the reranker's score for the sentence alone
    implied: frozenset[str] = frozenset()  # the terms of its headers that the question has in other words

    @property
    def document(self) -> int:
        return self.passage.chunk.document

    @property
    def block(self) -> Block:
        return self.blocks[self.sentence.block]

    @property
    def is_opening(self) -> bool:
        return self.block.page in (1, None) and self.sentence.block < OPENING_BLOCKS

    @cached_property
    def titles(self) -> list[str]:
        """The titles of what encloses it, nearest first."""
        titles = (b.label if b.kind == "table" else b.body for b in ancestors(self.blocks, self.block))
        return [title[:200] for title in titles if title]

    @cached_property
    def section(self) -> str:
        return section_of(self.blocks, self.sentence.block)

    @cached_property
    def sentence_terms(self) -> set[str]:
        return set(terms(self.sentence.text))

    @cached_property
    def titled_terms(self) -> set[str]:
        return self.sentence_terms | set(terms(" . ".join([self.block.label, *self.titles])))

    @cached_property
    def coverage(self) -> float:
        return self.query.share_in(self.titled_terms)

    @cached_property
    def cell(self) -> Cell | None:
        is_row = self.block.kind in ("row", "total") and not self.block.continues
        return find_cell(self.query, self.blocks, self.sentence.block, self.extract, self.implied) if is_row else None

    @cached_property
    def label(self) -> str:
        """What the document calls its value, where that is a field's or a cell's."""
        if not self.cell:
            return self.block.label if self.block.kind == "field" else ""
        of_a_form = labelled_value(self.blocks, self.block)
        return of_a_form[0] if of_a_form else headers_over(self.blocks, self.sentence.block)[self.cell.column]


def section_of(blocks: Sequence[Block], position: int) -> str:
    """The title of the block's section, which for a heading is its own."""
    block = blocks[position]
    return next((above.body for above in (block, *ancestors(blocks, block)) if above.kind == "heading"), "")


def sentences_in(query: Query, passage: Passage, corpus: Corpus, page: int | None) -> Iterator[Finding]:
    """Yield a finding for each of the passage's sentences, and for each heading that it starts with."""
    chunk, blocks = passage.chunk, corpus.blocks(passage.chunk.document)
    placed = list(zip(chunk.sentences, chunk.offsets()))
    for position in enclosing(blocks, blocks[chunk.sentences[0].block]):
        text = blocks[position].text
        if text and text in chunk.heading:
            placed.append((Sentence(position, 0, len(text), text), chunk.heading.index(text)))
    for sentence, offset in placed:
        if page in (None, blocks[sentence.block].page):
            yield Finding(query, passage, sentence, offset, blocks)


def promise(query: Query, passage: Passage, corpus: Corpus, page: int | None) -> float:
    """Score a passage. The reranker overlooks one fitting row among many, so the best sentence's words count too."""
    return passage.score + WORDS_WORTH * max(finding.coverage for finding in sentences_in(query, passage, corpus, page))


def shortlists(
    query: Query, passages: Sequence[Passage], corpus: Corpus, models: Models, page: int | None
) -> list[list[Finding]]:
    """The likeliest findings of each document."""
    by_document: dict[int, list[Finding]] = {}
    for passage in passages:
        findings = by_document.setdefault(passage.chunk.document, [])
        passage.is_weighed = True
        unread = list(sentences_in(query, passage, corpus, page))
        if not any(_outdoes(finding, unread) for finding in findings):
            marks = passage.marks = passage.marks or models.reader.read(query.text, passage.chunk.text)
            findings += [with_extract(finding, marks) for finding in unread]
    return [shortlist(query, findings, models) for findings in by_document.values() if findings]


def _outdoes(finding: Finding, unread: Sequence[Finding]) -> bool:
    """Whether it is so sure, or so far ahead of another passage's sentences, that reading those is wasted time."""
    if finding.coverage <= 0.5 or finding.margin <= 0:
        return False
    lead = min(
        finding.passage.score - f.passage.score + 2 * WORDS_WORTH * (finding.coverage - f.coverage) for f in unread
    )
    return finding.margin + 0.6 * finding.passage.score >= SURE_FROM or finding.margin + lead >= FAR_AHEAD


def with_extract(finding: Finding, marks: Marks) -> Finding:
    if extract := marks.best(finding.offset, finding.offset + len(finding.sentence.text)):
        finding.extract = " ".join(finding.passage.chunk.text[extract.start : extract.end].split()).strip(" ,;:")
        finding.extract = re.sub(r"(?<=[\d%)])\.$", "", finding.extract)
        finding.extract = _with_its_brackets(finding.extract, finding.sentence.text)
        finding.margin = max(extract.margin, NO_MARGIN)
    return finding


def _with_its_brackets(extract: str, sentence: str) -> str:
    """An extract that opens a bracket goes on to where that closes."""
    if not re.search(r"[(\[][^)\]]*$", extract):
        return extract
    whole = re.search(rf"{re.escape(extract)}[^)\]]{{0,60}}[)\]]", " ".join(sentence.split()))
    return whole[0] if whole else extract


def shortlist(query: Query, findings: Sequence[Finding], models: Models) -> list[Finding]:
    # Several passages may share a sentence or a heading. The finding with the best margin stands for it.
    distinct = {f.sentence: f for f in sorted(findings, key=lambda f: f.margin)}
    by_margin = sorted(distinct.values(), key=lambda f: -f.margin - 0.3 * f.passage.score)
    by_words = sorted(
        by_margin, key=lambda f: -f.coverage - 0.3 * query.share_in(f.sentence_terms) - 0.01 * f.passage.score
    )
    opening = [f for f in by_margin if query.is_about_the_document and f.is_opening and query.could_be(f.sentence.text)]
    chosen = list(dict.fromkeys([*by_margin[:SHORTLIST], *by_words[:SHORTLIST], *opening[:2]]))
    texts = [": ".join([*finding.titles[:1], finding.sentence.text]) for finding in chosen]
    for finding, score in zip(chosen, models.reranker.score(query.text, texts)):
        finding.relevance = score
        if finding.block.kind in ROWS:
            finding.implied = _implied_headers(finding, models)
    return chosen


def _implied_headers(finding: Finding, models: Models) -> frozenset[str]:
    """Return the headers' terms that the question implies: "where" implies "Location", and "food" "Meals"."""
    query, headers = finding.query, " ".join(headers_over(finding.blocks, finding.sentence.block))
    if query.text.startswith("Where"):
        return ASKED_BY["where"]
    if query.wanted == "date" and (edge := edge_in(query.weights)):
        return SYNONYMS[edge]
    missing = query.missing_from(finding.titled_terms, query.weights) - query.names
    unmatched = [word for word in words(query.text) if word.isalpha() and not missing.isdisjoint(terms(word))]
    return frozenset(terms(" ".join(alike_in_sense(unmatched, headers, models))))
