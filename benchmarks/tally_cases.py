"""Labelled questions, each with its candidates and how right each of them is."""

import json
import random
import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import score
from fitting import FOLDS

from doctally.features import Features, planner_weights, weigh
from doctally.question import Cue, parse_tally
from doctally.store.catalogue import Catalogue
from doctally.tally.describing import in_words
from doctally.tally.planner.candidates import Candidate, candidates_in
from doctally.tally.planner.lookup_features import lookup_features
from doctally.tally.planner.stated import stated_counts
from doctally.workspace.workspace import Workspace

score.words = cache(score.words)  # the same names are matched again for each candidate
RIVALS = 45  # wrong candidates kept for a question: the best under the present weights, and a sample of the rest
ELSEWHERE = 0.15  # the share of questions that are also put to another document, to show what an unrelated list is
Labels = dict[str, Any]


@dataclass
class Row:
    """What the fit needs of a candidate."""

    features: Features
    things: tuple[Hashable, ...]
    mark: float
    counted: str


@dataclass(eq=False)
class Case:
    labels: Labels
    rows: list[Row]
    lookup: Features
    cue: Cue = "open"

    @property
    def fold(self) -> int:
        return zlib.crc32(self.labels["documents"][0].encode()) % FOLDS

    @property
    def is_tally(self) -> bool:
        return self.labels["kind"] in ("count", "list")

    @property
    def is_real(self) -> bool:
        return not self.labels.get("generated") and self.labels["kind"] != "elsewhere"


def read_labels(path: Path) -> list[Labels]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def by_document(labelled: Sequence[Labels]) -> dict[str, list[Labels]]:
    """Without follow-ups, and with some questions put to a second document."""
    names, rng = sorted({labels["documents"][0] for labels in labelled}), random.Random(0)
    questions = defaultdict(list)
    for labels in (labels for labels in labelled if not labels.get("history")):
        questions[labels["documents"][0]].append(labels)
        other, question = rng.choice(names), parse_tally(labels["question"])
        is_specific = question and len(question.telling) > 1 and not labels.get("generated")
        if rng.random() < ELSEWHERE and is_specific and other != labels["documents"][0]:
            questions[other].append(labels | {"kind": "elsewhere", "documents": [other]})
    return questions


def cases_on(library: Path, name: str, questions: Sequence[Labels]) -> list[Case]:
    with Workspace(library) as workspace, workspace.corpus([name]) as corpus:
        (document,) = corpus.documents
        return cases_in(corpus.catalogue(document), questions)


def cases_in(catalogue: Catalogue, questions: Sequence[Labels]) -> list[Case]:
    cases = []
    for labels in questions:
        if question := parse_tally(labels["question"]):
            stated = stated_counts(question, catalogue)
            rows = list(_rows(labels, list(candidates_in(catalogue, question, stated))))
            cases.append(Case(labels, rows, lookup_features(question, catalogue, stated), question.cue))
        else:
            cases.append(Case(labels, [], {}))
    return cases


def _rows(labels: Labels, candidates: Sequence[Candidate]) -> Iterator[Row]:
    weights = planner_weights()["rank"]
    marks: dict[tuple[str, ...], float] = {}
    for place, candidate in enumerate(sorted(candidates, key=lambda c: -weigh(c.features, weights))):
        names = tuple(record.name for record in candidate.records)
        if not names or names not in marks:
            marks[names] = mark(labels, candidate)
        if place < RIVALS or place % 25 == 0 or marks[names] >= 0.6:
            features = {name: float(value) for name, value in candidate.features.items() if value}
            described = ", ".join([candidate.sheet.set.title, *in_words(candidate.filter.where)])
            summary = f"{len(names)} {described}: {'; '.join(name[:30] for name in names[:3])}"
            yield Row(features, candidate.things, marks[names], summary)


def mark(labels: Labels, candidate: Candidate) -> float:
    """As the scorer would, except that a count by other items than the labelled ones earns less."""
    names = [record.name for record in candidate.records]
    if labels["kind"] not in ("count", "list") or not 0.4 * labels["count"] <= len(names) <= 2.5 * labels["count"]:
        return 0.0
    if not names:  # any set can be filtered down to nothing
        members = " ".join(record.name for record in candidate.sheet.set.records)
        return float(all(name.casefold() in members.casefold() for name in labels.get("among", [])))
    exact = len(names) == labels["count"]
    if not labels.get("items"):
        return float(exact)
    fit = score.item_f1(names, labels["items"]) if _shares_words(names, labels["items"]) else 0
    return fit if labels["kind"] == "list" else 0.9 + fit / 10 if exact and fit >= 0.6 else min(fit, 0.85)


def _shares_words(names: Sequence[str], items: Sequence[Sequence[str]]) -> bool:
    """A quick way to rule out most candidates, as matching all names with all items is slow."""
    said = set(score.words(" ".join(names)))
    found = [any(said.issuperset(score.words(alias)[:2]) for alias in aliases) for aliases in items]
    return sum(found) >= 0.25 * len(found)
