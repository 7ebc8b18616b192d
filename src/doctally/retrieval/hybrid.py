"""Keyword and dense search, fused, reranked and spread over the documents."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from doctally.indexing.chunks import Chunk
from doctally.language import is_english, keywords, words
from doctally.models.loading import Models
from doctally.retrieval.keyword import keyword_search
from doctally.settings import Settings
from doctally.store.corpus import Corpus

RRF_OFFSET = 60
DUPLICATE_SHARE = 0.75


class Weights(NamedTuple):
    keyword: float
    dense: float


class Passage(NamedTuple):
    chunk: Chunk
    score: float  # the reranker's logit


def search(
    question: str, k: int, weights: Weights, corpus: Corpus, models: Models, settings: Settings
) -> list[Passage]:
    """The best of `k` candidates, best first."""
    depth = max(k, settings.dense_candidate_k)
    by_keyword = keyword_search(corpus).best(keywords(question), depth)
    by_meaning = corpus.nearest(models.embedder.embed_queries([question])[0], depth)
    fused = fuse([(by_keyword, weights.keyword), (by_meaning, weights.dense)])
    # A paraphrase shares no word with its answer, and a keyword weight of 0.8 alone would bury it.
    candidates = list(dict.fromkeys([*by_meaning[: k // 5], *fused]))[:k]
    if not is_english(question):  # the reranker would only shuffle them
        by_id = corpus.chunks(fused[: settings.rerank_top_k])
        return [Passage(by_id[number], 0.0) for number in fused if number in by_id]
    chunks = list(corpus.chunks(candidates).values())
    scores = models.reranker.score(question, [chunk.text for chunk in chunks])
    ranked = sorted(map(Passage, chunks, scores), key=lambda passage: -passage.score)
    return without_duplicates(ranked)[: settings.rerank_top_k]


def fuse(rankings: Iterable[tuple[Sequence[int], float]]) -> list[int]:
    """Weighted reciprocal rank fusion."""
    scores: dict[int, float] = defaultdict(float)
    for ranking, weight in rankings:
        for rank, chunk in enumerate(ranking, 1):
            scores[chunk] += weight / (RRF_OFFSET + rank)
    return sorted(scores, key=lambda chunk: -scores[chunk])


def without_duplicates(passages: Iterable[Passage]) -> list[Passage]:
    """The same words with other figures, or other names, are no duplicate."""
    kept: list[tuple[Passage, set[str], set[str]]] = []
    for passage in passages:
        terms = set(words(passage.chunk.text))
        facts = set(re.findall(r"\d[\d.,]*\d|\d|(?<=[\w,:] )[A-Z]\w+", passage.chunk.text))
        if not any(
            facts <= known and len(terms & seen) >= DUPLICATE_SHARE * len(terms | seen) for _, seen, known in kept
        ):
            kept.append((passage, terms, facts))
    return [passage for passage, _, _ in kept]


def round_robin(passages: Sequence[Passage], limit: int) -> list[Passage]:
    """Each document's best passage, then each one's second best, so that no document crowds out the rest."""
    by_document: dict[int, list[Passage]] = defaultdict(list)
    for passage in passages:
        by_document[passage.chunk.document].append(passage)
    return [passage for turn in zip_longest(*by_document.values()) for passage in turn if passage][:limit]
