"""For other languages than the reader's English: the sentence or row with the question's rarest words."""

from collections import Counter
from collections.abc import Sequence

from doctally.answer import Answer, Caveat
from doctally.lookup.hybrid import Passage
from doctally.lookup.keyword import KeywordSearch
from doctally.lookup.reader import MAX_CITATIONS
from doctally.lookup.wording import MAX_SUPPORT
from doctally.store.corpus import Corpus
from doctally.text.words import FOREIGN_WORDS, keywords, stem


def closest_sentence(question: str, passages: Sequence[Passage], corpus: Corpus) -> Answer | None:
    index, wanted = KeywordSearch(corpus), set(keywords(question)) - set(map(stem, FOREIGN_WORDS))
    candidates = [(p.chunk, position) for p in passages for position in range(len(p.chunk.sentences))]
    terms = [wanted & set(keywords(chunk.sentences[position].text)) for chunk, position in candidates]
    holders = Counter(term for found in terms for term in found)

    def weight(found: set[str]) -> float:
        return sum((index.idf(term) + 1) / holders[term] ** 0.5 for term in found)

    # A title may match most of the question and say nothing, so what it leaves open gets a sentence too.
    best, covered = [], set[str]()
    for _ in range(MAX_CITATIONS):
        gains = [weight(found - covered) for found in terms]
        top = gains.index(max(gains))
        if gains[top] > 0.2 * weight(covered):
            best.append(candidates[top])
            covered |= terms[top]
    if not best:
        return None
    # What follows a label or a short line is usually its value.
    shown = [
        s for chunk, at in best for s in chunk.sentences[at : at + (2 if len(chunk.sentences[at].text) < 60 else 1)]
    ]
    text = "\n".join(dict.fromkeys(" ".join(sentence.text.split())[:MAX_SUPPORT] for sentence in shown))
    citations = [corpus.cite(chunk.document, *chunk.sentences[at][:3]) for chunk, at in best]
    message = (
        "The built-in reader knows only English, so this is the text that matches best, and may not be the answer."
    )
    return Answer("answered", text, citations=citations, warnings=[Caveat("not_english", message)], confidence=0.4)
