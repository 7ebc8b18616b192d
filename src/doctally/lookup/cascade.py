"""Rerank the likeliest candidates first, and leave the rest where one of those plainly fits."""

from collections.abc import Sequence
from itertools import pairwise

from doctally.indexing.chunks import Chunk
from doctally.lookup import hybrid
from doctally.lookup.grading import keyword_grade
from doctally.lookup.hybrid import Passage
from doctally.models.loading import Models

WAVES = (2, 6, 12)  # candidates after which it may stop
RIVALS = 6  # of the first so many, those that have the question's words as fully are reranked in any case
SURE_SCORE = 1.0  # a reranker logit
SURE_GRADE = 0.6


def rerank_until_sure(question: str, chunks: Sequence[Chunk], models: Models) -> list[Passage]:
    passages: list[Passage] = []
    for start, end in pairwise((0, *WAVES, None)):
        passages += hybrid.rerank(question, chunks[start:end], models)
        grade = max((keyword_grade(question, p.chunk.text) for p in passages if p.score >= SURE_SCORE), default=0)
        if grade >= SURE_GRADE:
            rivals = [chunk for chunk in chunks[len(passages) : RIVALS] if keyword_grade(question, chunk.text) >= grade]
            return passages + hybrid.rerank(question, rivals, models)
    return passages
