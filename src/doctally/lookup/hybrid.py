"""Keyword and dense search, fused, reranked and spread over the documents."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from doctally.indexing.chunks import Chunk
from doctally.lookup.keyword import KeywordSearch
from doctally.models.loading import Models
from doctally.models.neural import Marks
from doctally.settings import Settings
from doctally.store.corpus import Corpus
from doctally.text.words import is_english, keywords, words

RRF_OFFSET = 60
DUPLICATE_SHARE = 0.75
ROOM_FOR_COPIES = 1000  # further places in each ranking
CLOSE_TO_THE_BEST = 4.0  # reranker logits


class Weights(NamedTuple):
    keyword: float
    dense: float


@dataclass(eq=False)
class Passage:
    chunk: Chunk
    score: float  # the reranker's logit
    marks: Marks | None = None  # the reader's, once it has been read
    is_weighed: bool = False  # it was read, or another was so far ahead that it need not be


def search(
    queries: Sequence[str], k: int, weights: Weights, corpus: Corpus, models: Models, settings: Settings
) -> list[int]:
    """The `k` candidates. The first query is the question, and weighs as much as its variations together."""
    depth, index = max(k, settings.dense_candidate_k), KeywordSearch(corpus)
    shares = [1.0] + [1 / (len(queries) - 1) for _ in queries[1:]]
    reach = depth + ROOM_FOR_COPIES
    best = partial(_without_copies, depth=depth, corpus=corpus, firsts={})  # one `firsts`, so that the rankings fuse
    vectors = models.embedder.embed_queries(queries) if weights.dense else []
    by_keyword = [best(index.best(keywords(query), reach)) for query in queries] if weights.keyword else []
    by_meaning = [best(corpus.nearest(vector, reach)) for vector in vectors]
    fused = fuse(
        (ranking, weight * share)
        for rankings, weight in zip((by_keyword, by_meaning), weights)
        for ranking, share in zip(rankings, shares)
    )
    # A paraphrase shares no word with its answer, and a keyword weight of 0.8 alone would bury it.
    paraphrases = [chunk for ranking in by_meaning[:1] for chunk in ranking[: k // 5] if chunk not in fused[:k]]
    return fused[: k - len(paraphrases)] + paraphrases


def _without_copies(ranking: Sequence[int], depth: int, corpus: Corpus, firsts: dict[str, int]) -> list[int]:
    """Keep one chunk for each text, as a page that many files share would take every place.

    `firsts` remembers the chunk that stands for each text.
    """
    distinct: dict[int, None] = {}
    for start in range(0, len(ranking), depth):
        chunks = corpus.chunks(ranking[start : start + depth])
        distinct |= {firsts.setdefault(chunk.text, number): None for number, chunk in chunks.items()}
        if len(distinct) >= depth:
            break
    return list(distinct)[:depth]


def rerank(question: str, chunks: Sequence[Chunk], models: Models) -> list[Passage]:
    if not is_english(question):  # the reranker would only shuffle them
        return [Passage(chunk, 0.0) for chunk in chunks]
    scores = models.reranker.score(question, [chunk.text for chunk in chunks])
    return sorted(map(Passage, chunks, scores), key=lambda passage: -passage.score)


def fuse(rankings: Iterable[tuple[Sequence[int], float]]) -> list[int]:
    """Weighted reciprocal rank fusion."""
    scores: dict[int, float] = defaultdict(float)
    for ranking, weight in rankings:
        for rank, chunk in enumerate(ranking, 1):
            scores[chunk] += weight / (RRF_OFFSET + rank)
    return sorted(scores, key=lambda chunk: -scores[chunk])


def without_duplicates(passages: Iterable[Passage]) -> list[Passage]:
    """Drop passages that nearly repeat an earlier one. Those with other figures or names are kept."""
    kept: list[tuple[Passage, set[str], set[str]]] = []
    for passage in passages:
        terms = set(words(passage.chunk.text))
        facts = set(re.findall(r"\d[\d.,]*\d|\d|(?<=[\w,:] )[A-Z]\w+", passage.chunk.text))
        if not any(
            facts <= known and len(terms & seen) >= DUPLICATE_SHARE * len(terms | seen) for _, seen, known in kept
        ):
            kept.append((passage, terms, facts))
    return [passage for passage, _, _ in kept]


def spread(promise: Mapping[Passage, float], limit: int) -> list[Passage]:
    """Round-robin across the documents that come close to the best, so that none crowds out another."""
    ranked = sorted(promise, key=lambda passage: -promise[passage])
    by_document: dict[int, list[Passage]] = defaultdict(list)
    for passage in ranked:
        if promise[passage] > promise[ranked[0]] - CLOSE_TO_THE_BEST:
            by_document[passage.chunk.document].append(passage)
    turns = [passage for turn in zip_longest(*by_document.values()) for passage in turn if passage]
    return list(dict.fromkeys(turns + ranked))[:limit]
