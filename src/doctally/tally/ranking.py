"""Rank one document's readings of a question, "none of these" among them.

Cheap features make a shortlist, and the models then look at that alone. The weights are fitted by
benchmarks/fit_tallies.py.
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from doctally.models.loading import Models
from doctally.tally.candidates import Candidate
from doctally.tally.members import Tree
from doctally.tally.question import TallyQuestion
from doctally.tally.series_features import SHAPE_NOUNS, Features
from doctally.tally.stated import Stated
from doctally.tally.terms import GENERAL_NOUNS, STATE_TERMS, near, terms

SHORTLIST = 24
_MEASURES = set(
    terms("hour day week month year minute second time percent dollar mile metre meter kwh calorie point page")
)


@cache
def fitted() -> dict[str, dict[str, float]]:
    return json.loads(files("doctally.tally").joinpath("weights.json").read_text(encoding="utf-8"))


def weigh(features: Features, weights: dict[str, float]) -> float:
    return sum(value * weights.get(name, 0.0) for name, value in features.items())


def shortlist(candidates: Sequence[Candidate], weights: dict[str, float]) -> list[Candidate]:
    for candidate in candidates:
        candidate.score = weigh(candidate.features, weights)
    return sorted(candidates, key=lambda candidate: -candidate.score)[:SHORTLIST]


def none_features(question: TallyQuestion, tree: Tree, stated: Sequence[Stated]) -> Features:
    """What speaks for looking the answer up, or for there being none."""
    absent = [word for word in question.words if not near(word.term) & tree.vocabulary and not word.exact]
    counting = question.cue == "count"
    features = {
        "": 1,
        f"asks {question.cue}": 1,
        "stated": counting * max((figure.fit for figure in stated), default=0) * (len(question.words) > 1),
        "stated at all": counting and bool(stated),
        "stated large": counting and any(figure.number > 20 and figure.fit >= 0.5 for figure in stated),
        "noun is a measure": question.head in _MEASURES,
        "noun is absent": not near(question.head) & tree.vocabulary
        and question.head not in GENERAL_NOUNS | SHAPE_NOUNS,
        "noun is a column of figures": counting
        and any(
            f" {question.head} " in line and block.kind == "table" and "number of" in question.text.lower()
            for line, block in zip(tree.lines, tree.blocks)
        ),
        "names absent": any(word.exact and word.term not in tree.vocabulary | STATE_TERMS for word in question.words),
        "words absent": min(len(absent), 3),
        "words": min(len(question.words), 6) / 3,
        "refers to the text": bool(question.hints),
        "has a condition": bool(question.conditions or question.aggregate),
    }
    return {f"none: {name}".strip(" :"): float(value) for name, value in features.items()}


def add_meaning(question: TallyQuestion, candidates: Sequence[Candidate], models: Models) -> None:
    """Features from the embedder and the reranker, which see likeness where no word is shared."""
    titles = [_title(candidate) for candidate in candidates]
    names = [
        [member.name[:80] for member in c.series.members[:: max(len(c.series.members) // 4, 1)][:4]] for c in candidates
    ]
    texts = list(dict.fromkeys([question.noun, question.text, *titles, *(name for own in names for name in own)]))
    vector = dict(zip(texts, models.embedder.embed_queries(texts)))
    listings = [f"{title}: {'; '.join(m.name[:70] for m in c.members[:5])}" for title, c in zip(titles, candidates)]
    distinct = list(dict.fromkeys(listings))
    relevance = dict(zip(distinct, models.reranker.score(question.text, distinct)))
    for candidate, title, own, listing in zip(candidates, titles, names, listings):
        candidate.features |= {
            "noun like title": 3 * float(vector[question.noun] @ vector[title]),
            "question like title": 3 * float(vector[question.text] @ vector[title]),
            "noun like names": 5 * sum(float(vector[question.noun] @ vector[name]) for name in own) / len(own),
            "question like names": 5 * sum(float(vector[question.text] @ vector[name]) for name in own) / len(own),
            "reranker": (relevance[listing] + 5) / 5,
        }


def _title(candidate: Candidate) -> str:
    series = candidate.series
    if candidate.features["noun in every part"] and not series.label:
        series = series.parts[0]  # "Portfolio" says less than the "Ongoing projects" in it
    return " ".join(filter(None, [series.title[:100], series.introduction[-160:], series.label])) or "document"


def shares(scores: Sequence[float]) -> list[float]:
    powers = [math.exp(score - max(scores)) for score in scores]
    return [power / sum(powers) for power in powers]
