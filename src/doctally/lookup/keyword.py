"""BM25 over the documents in scope, from the counts that were stored with each of them."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from doctally.store.corpus import Corpus

K1, B = 1.5, 0.75  # as in rank-bm25, which does the counting
SAMPLE = 500  # passages, which show how the documents use some words


class KeywordSearch:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def holders(self, term: str) -> int:
        return len(self._corpus.postings(term))

    def holding(self, term: str) -> np.ndarray:
        """The chunks' ids, in the order of the documents."""
        return self._corpus.postings(term)["chunk"]

    def holding_all(self, terms: Iterable[str], limit: int = SAMPLE) -> list[int]:
        """The first chunks that have each of the terms."""
        first, *others = map(self.holding, terms)
        for other in others:
            first = first[np.isin(first, other)]
        return first[:limit].tolist()

    def idf(self, term: str) -> float:
        """Lucene's form. Okapi's is zero or negative for a word in half the chunks, as in any short file."""
        holders = self.holders(term)
        return math.log(1 + (self._corpus.extent.chunks - holders + 0.5) / (holders + 0.5))

    def best(self, terms: Sequence[str], k: int) -> list[int]:
        """Of two chunks with one score, that of the earlier term and document comes first."""
        if not (held := [term for term in dict.fromkeys(terms) if self.holders(term)]):
            return []
        chunks = np.concatenate([*map(self.holding, held)])
        totals = np.bincount(chunks, np.concatenate([*map(self._scores, held)]))[chunks]
        leading = chunks[np.argsort(-totals, kind="stable")[: k * len(held)]]  # each is there once for each term
        return list(dict.fromkeys(leading.tolist()))[:k]

    def _scores(self, term: str) -> np.ndarray:
        postings, extent = self._corpus.postings(term), self._corpus.extent
        frequency, length = postings["frequency"], 1 - B + B * postings["length"] / (extent.keywords / extent.chunks)
        return self.idf(term) * (frequency * (K1 + 1) / (frequency + K1 * length))
