"""Rerank the likeliest candidates first, and leave the rest where one of those plainly fits."""

from collections.abc import Sequence
from itertools import pairwise

from doctally.indexing.chunks import Chunk
from doctally.lookup import hybrid
from doctally.lookup.grading import keyword_grade
from doctally.lookup.hybrid import Passage
from doctally.models.loading import Models

WAVES = (6, 12)  # candidates after which it may stop
SURE_SCORE = 1.0  # a reranker logit
SURE_GRADE = 0.6


def rerank_until_sure(question: str, chunks: Sequence[Chunk], models: Models) -> list[Passage]:
    passages: list[Passage] = []
    for start, end in pairwise((0, *WAVES, None)):
        passages += hybrid.rerank(question, chunks[start:end], models)
        if any(p.score >= SURE_SCORE and keyword_grade(question, p.chunk.text) >= SURE_GRADE for p in passages):
            break
    return passages
