"""The built-in reader: the words that answer, the sentence that holds them, and its page."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from doctally.answer import Answer, Caveat, Citation
from doctally.indexing.chunks import Chunk, Sentence
from doctally.language import FOREIGN_WORDS, keywords, stem, words
from doctally.models.loading import Models
from doctally.models.neural import Extract
from doctally.retrieval.hybrid import Passage
from doctally.retrieval.keyword import keyword_search
from doctally.store.corpus import Corpus

# Logits. A finding's score is the reader's margin over "no answer" plus a share of the reranker's score.
RERANKER_SHARE = 0.6
DECLINE_BELOW = -2.0  # the margin
DOUBT_BELOW = 1.0
SURE_FROM = 14.0  # the score at which the remaining passages are left unread
MAX_CITATIONS = 3
MAX_SUPPORT = 600  # characters
_QUANTITY = re.compile(
    r"(?i)\d|\b(?:no|none|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|single|half)\b|teen|ty\b"
    r"|dozen|hundred|thousand|illion"
)


class Finding(NamedTuple):
    passage: Passage
    extract: Extract

    @property
    def score(self) -> float:
        return self.extract.margin + RERANKER_SHARE * self.passage.score

    @property
    def text(self) -> str:
        return " ".join(self.passage.chunk.text[self.extract.start : self.extract.end].split()).strip(" ,;:")


def read_answer(question: str, passages: Sequence[Passage], corpus: Corpus, models: Models) -> Answer | None:
    asked = question[0].upper() + question[1:].rstrip("?. ") + "?"  # the reader is cased, and knows tidy questions
    findings: list[Finding] = []
    for passage in passages:
        finding = Finding(passage, models.reader.read(asked, text := passage.chunk.text).best(0, len(text)))
        says_more = not set(words(finding.text)) <= set(words(question))
        fits = not re.search(r"(?i)\bhow many\b", question) or _QUANTITY.search(finding.text)
        if finding.extract.margin > DECLINE_BELOW and says_more and fits:
            findings.append(finding)
            if finding.score >= SURE_FROM:
                break
    if not findings:
        return None
    best, *others = sorted(findings, key=lambda finding: -finding.score)
    support = _sentences_of(best, corpus)
    citations = [_cite(corpus, best.passage.chunk, sentence) for sentence in support[:1]]
    citations += [
        _cite(corpus, f.passage.chunk, _sentences_of(f, corpus)[0]) for f in others if f.score > best.score - 8
    ]
    answer = Answer("answered", _worded(best, support), citations=citations[:MAX_CITATIONS])
    answer.confidence = round(1 / (1 + math.exp(-(best.score + 1) / 3.5)), 3)
    answer.trace["extract"] = best.text
    if best.extract.margin < DOUBT_BELOW:
        answer.warnings.append(Caveat("low_confidence", "The passage may not answer this. Check the source."))
    return answer


def closest_sentence(question: str, passages: Sequence[Passage], corpus: Corpus) -> Answer | None:
    """For other languages than the reader's English: the sentence or row with the question's rarest words."""
    index, wanted = keyword_search(corpus), set(keywords(question)) - set(map(stem, FOREIGN_WORDS))
    candidates = [(p.chunk, position) for p in passages for position in range(len(p.chunk.sentences))]
    terms = [wanted & set(keywords(chunk.sentences[position].text)) for chunk, position in candidates]
    holders = Counter(term for found in terms for term in found)

    def weight(found: set[str]) -> float:
        return sum((index.idf(term) + 1) / holders[term] ** 0.5 for term in found)

    # A title may match most of the question and say nothing, so what it leaves open gets a sentence too.
    best, covered = [], set[str]()
    for _ in range(MAX_CITATIONS):
        gains = [weight(found - covered) for found in terms]
        if max(gains) > 0.2 * weight(covered):
            best.append(candidates[gains.index(max(gains))])
            covered |= terms[gains.index(max(gains))]
    if not best:
        return None
    # What follows a label or a short line is usually its value.
    shown = [s for chunk, at in best for s in chunk.sentences[at : at + 1 + (len(chunk.sentences[at].text) < 60)]]
    text = "\n".join(dict.fromkeys(" ".join(sentence.text.split())[:MAX_SUPPORT] for sentence in shown))
    citations = [_cite(corpus, chunk, chunk.sentences[at]) for chunk, at in best]
    message = (
        "The built-in reader knows only English, so this is the text that matches best, and may not be the answer."
    )
    return Answer("answered", text, citations=citations, warnings=[Caveat("not_english", message)], confidence=0.4)


def nearest_citations(question: str, passages: Sequence[Passage], corpus: Corpus) -> list[Citation]:
    return [_cite(corpus, p.chunk, best_sentence(question, p.chunk)) for p in passages[:MAX_CITATIONS]]


def best_sentence(question: str, chunk: Chunk) -> Sentence:
    wanted = set(keywords(question))
    return max(chunk.sentences, key=lambda sentence: len(wanted & set(keywords(sentence.text))))


def _sentences_of(finding: Finding, corpus: Corpus) -> list[Sentence]:
    """Those that the extract touches, or the heading that it comes from."""
    chunk, (start, end, _) = finding.passage.chunk, finding.extract
    touched = [s for s, at in zip(chunk.sentences, chunk.offsets()) if at < end and start < at + len(s.text)]
    blocks = corpus.blocks(chunk.document)
    position = blocks[chunk.sentences[0].block].parent
    while not touched and position is not None:
        text = blocks[position].text
        touched = [Sentence(position, 0, len(text), text)] if finding.text in text else []
        position = blocks[position].parent
    return touched or chunk.sentences[:1]


def _worded(finding: Finding, support: Sequence[Sentence]) -> str:
    sentence = " ".join(" ".join(s.text.removeprefix("•") for s in support).split())
    if len(finding.text) > 0.75 * len(sentence) and finding.text in sentence:
        return sentence
    if len(sentence) > MAX_SUPPORT:
        start = max(sentence.find(finding.text) - MAX_SUPPORT // 2, 0)
        sentence = (
            "…" * bool(start) + re.sub(r"^\S* " if start else "^", "", sentence[start : start + MAX_SUPPORT]) + "…"
        )
    lead = finding.text[0].upper() + finding.text[1:] if re.match(r"[a-z]+ [a-z]+ ", finding.text) else finding.text
    return f"{lead}\n\n“{sentence}”"


def _cite(corpus: Corpus, chunk: Chunk, sentence: Sentence) -> Citation:
    return corpus.cite(chunk.document, sentence.block, sentence.start, sentence.end)
