"""Read only the few sentences that stand out by the question's words. That often settles it, and far sooner."""

from collections.abc import Sequence
from dataclasses import replace

from doctally.lookup.findings import WORDS_WORTH, Finding, sentences_in, shortlist, with_extract
from doctally.lookup.hybrid import Passage
from doctally.lookup.query import Query
from doctally.models.loading import Models
from doctally.reading.blocks import ROWS, enclosing
from doctally.store.corpus import Corpus

MIN_COVERAGE = 0.5  # of the question's words, in the likeliest sentence and its titles
WITHIN = 2.5  # reranker logits behind that sentence, up to which another is read too
MAX_CHARACTERS = 700  # more would save too little, against the times that the whole passages are read after all


def skim(query: Query, passages: Sequence[Passage], corpus: Corpus, models: Models) -> list[Finding]:
    """Return the likeliest findings in one document's passages, or none where no few sentences stand out."""
    sentences = [finding for passage in passages for finding in sentences_in(query, passage, corpus, None)]
    best = max((one for one in sentences if query.could_be(one.sentence.text)), key=_promise, default=None)
    if not best or best.coverage <= MIN_COVERAGE:
        return []
    likely = [one for one in sentences if _promise(one) >= _promise(best) - WITHIN]
    cuts = {one.passage: _cut_to(likely, one.passage) for one in likely}
    if sum(len(cut.chunk.text) for cut in cuts.values()) > MAX_CHARACTERS:
        return []
    findings = []
    for whole, cut in cuts.items():
        marks = models.reader.read(query.text, cut.chunk.text)
        # What speaks for a finding is judged in its whole passage.
        findings += [replace(with_extract(one, marks), passage=whole) for one in sentences_in(query, cut, corpus, None)]
    return shortlist(query, findings, models)


def _promise(finding: Finding) -> float:
    return finding.passage.score + 2 * WORDS_WORTH * finding.coverage


def _cut_to(likely: Sequence[Finding], passage: Passage) -> Passage:
    """Keep those sentences, their headings, and their neighbours, which may name the subject or give the answer."""
    sentences, kept = passage.chunk.sentences, set[int]()
    for finding in (one for one in likely if one.passage is passage):
        at = sentences.index(finding.sentence) if finding.sentence in sentences else -1  # the heading comes before all
        kept.update([at] if at >= 0 and finding.block.kind in ROWS else [at - 1, at, at + 1])
        over = set(enclosing(finding.blocks, finding.block))
        kept.update(index for index, sentence in enumerate(sentences) if sentence.block in over)
    chunk = replace(passage.chunk, sentences=[sentence for at, sentence in enumerate(sentences) if at in kept])
    return Passage(chunk, passage.score)
