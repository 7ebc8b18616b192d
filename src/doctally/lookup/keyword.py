"""BM25 with one index for each document, so that adding a file redoes nothing for the others."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from rank_bm25 import BM25Okapi

from doctally.store.corpus import Corpus


class DocumentIndex(BM25Okapi):
    """rank-bm25's counts for one document's chunks, with postings so that only matches are scored."""

    def __init__(self, chunks: dict[int, list[str]]) -> None:
        super().__init__(list(chunks.values()) or [[]])
        self.ids = list(chunks)
        self.postings: dict[str, list[int]] = defaultdict(list)
        for position, frequencies in enumerate(self.doc_freqs):
            for term in frequencies:
                self.postings[term].append(position)

    def _calc_idf(self, nd: dict[str, int]) -> None:
        """Left to KeywordSearch, as it depends on which documents are in scope."""

    def term_scores(self, term: str, average_length: float) -> dict[int, float]:
        scores = {}
        for position in self.postings.get(term, ()):
            frequency = self.doc_freqs[position][term]
            length = 1 - self.b + self.b * self.doc_len[position] / average_length
            scores[self.ids[position]] = frequency * (self.k1 + 1) / (frequency + self.k1 * length)
        return scores


class KeywordSearch:
    def __init__(self, indexes: Sequence[DocumentIndex]) -> None:
        self._indexes = indexes
        self.size = sum(len(index.ids) for index in indexes)
        self._average_length = sum(sum(index.doc_len) for index in indexes) / max(self.size, 1)

    def holders(self, term: str) -> int:
        return sum(len(index.postings.get(term, ())) for index in self._indexes)

    def holding(self, term: str) -> set[int]:
        return {index.ids[position] for index in self._indexes for position in index.postings.get(term, ())}

    def idf(self, term: str) -> float:
        """Lucene's form. Okapi's is zero or negative for a word in half the chunks, as in any short file."""
        holders = self.holders(term)
        return math.log(1 + (self.size - holders + 0.5) / (holders + 0.5))

    def best(self, terms: Sequence[str], k: int) -> list[int]:
        scores: Counter[int] = Counter()
        for term in dict.fromkeys(terms):
            idf = self.idf(term)
            for index in self._indexes:
                scores.update({i: idf * s for i, s in index.term_scores(term, self._average_length).items()})
        return [chunk for chunk, _ in scores.most_common(k)]


def keyword_search(corpus: Corpus) -> KeywordSearch:
    def build(document: int) -> DocumentIndex:
        return DocumentIndex(corpus.chunk_keywords(document))

    documents = corpus.documents.values()
    return KeywordSearch(
        [corpus.cache.lasting(document, "bm25", partial(build, document.id)) for document in documents]
    )
