"""Fit the weights that choose a tally's series, and report them cross-validated by document.

usage: python benchmarks/fit_tallies.py EVAL_FOLDER LIBRARIES_FOLDER

EVAL_FOLDER holds score.py and the sets `projects`, `general` and `practice`. Generated registers are
added to them. LIBRARIES_FOLDER keeps the indexed documents between runs.
"""

import json
import random
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import optimize, sparse, special

sys.path[:0] = [sys.argv[1], str(Path(__file__).parents[1] / "tests")]
import registers
import score

from doctally import Library, Settings
from doctally.events import ignore
from doctally.models.loading import Models
from doctally.store import records
from doctally.store.corpus import Cache, Corpus
from doctally.store.store import Store
from doctally.tally import choice, ranking
from doctally.tally.candidates import Candidate
from doctally.tally.question import TallyQuestion, parse_tally
from doctally.tally.series_features import Features

SETS = ("projects", "general", "practice")
FOLDS = 5
PENALTY = 0.35  # on the squared weights
GENERATED_WEIGHT = 0.4
# A few hundred questions cannot settle every sign, so what is known is imposed.
HELPS = re.compile(
    r"(near )?noun (in (label|title|intro|every|paths|names)|ends|like|names)|linked"
    r"|words in (label|title|intro)|.* is asked for|entities of|question like|reranker|whole noun"
)
HURTS = re.compile(
    r"unused|one part|joined for|label for|uneven|names are (not|dates)"
    r"|condition (not|undecided)|fields of one|filter on (whole|an unnamed)"
)
FIXED = {
    "condition not applied": -4.0,
    "unused status": -2.5,
    "one part of the noun": -3.0,
    "noun in every part": 1.5,
    "filter in flag": 2.5,
    "unused place": -2.5,
    "read from a picture": -3.0,
    "stock sections for another noun": -4.0,
    "asked for, but not by its noun": -1.0,
    "a rival fits as well": -1.0,
    "unlinked, though another is linked": -1.5,
}
WEIGHTS = Path(ranking.__file__).with_name("weights.json")
Weights = dict[str, float]


@dataclass(eq=False)
class Case:
    labels: dict
    question: TallyQuestion
    search: choice.Search
    marks: dict[Candidate, float]
    weight: float  # 1 for a labelled question on a real document

    @property
    def fold(self) -> int:
        return zlib.crc32(self.labels["documents"][0].encode()) % FOLDS

    @property
    def is_tally(self) -> bool:
        return self.labels["kind"] in ("count", "list")


def mark(labels: dict, candidate: Candidate) -> float:
    """As the scorer would, except that a count by other items than the labelled ones earns less."""
    if labels["kind"] not in ("count", "list"):
        return 0.0
    names = [member.name for member in candidate.members]
    if not 0.5 * labels["count"] <= len(names) <= 2 * labels["count"]:
        return 0.0
    if not names:  # any series can be filtered down to nothing
        return float(
            all(name in " ".join(m.name for m in candidate.series.members) for name in labels.get("among", []))
        )
    exact = len(names) == labels["count"]
    fit = score.item_f1(names, labels["items"]) if labels.get("items") else float(exact)
    return fit if labels["kind"] == "list" else (0.9 + fit / 10 if exact and fit >= 0.6 else min(fit, 0.85))


def cases_in(documents: Path, questions: list[dict], home: Path, weight: float) -> Iterator[Case]:
    with Library(home) as library:
        for path in sorted(documents.iterdir()):
            library.add(path)
        library.ask("List all dates")  # brings documents with an older stamp up to date
    store, cache, rng = Store(home, Settings().embedder), Cache(), random.Random(0)
    with store.connect() as db:
        by_name = {document.name: document for document in records.documents(db)}
        for labels in questions:
            if labels.get("history") or not (question := parse_tally(labels["question"])):
                continue
            # The same question of another document teaches what an unrelated list looks like.
            elsewhere = {**labels, "kind": "unanswerable", "documents": [rng.choice(list(by_name))]}
            specific = len(question.words) > 2 and elsewhere["documents"] != labels["documents"] and weight == 1
            for own, own_weight in [(labels, weight), (elsewhere, 0.3)][: 1 + specific]:
                [search] = choice.searches(question, Corpus(store, db, [by_name[own["documents"][0]]], cache))
                yield Case(own, question, search, {c: mark(own, c) for c in search.candidates}, own_weight)


def load_cases(folder: Path, homes: Path) -> list[Case]:
    cases = []
    for name in SETS:
        lines = (folder / "sets" / name / "questions.jsonl").read_text(encoding="utf-8").splitlines()
        cases += cases_in(folder / "sets" / name / "docs", [json.loads(line) for line in lines], homes / name, 1)
    questions = registers.training_set(homes / "generated-documents")
    cases += cases_in(homes / "generated-documents", questions, homes / "generated", GENERATED_WEIGHT)
    return [case for case in cases if case.search.candidates and (case.search.none or case.is_tally)]


def bounds_of(feature: str) -> tuple[float | None, float | None]:
    if feature in FIXED:
        return FIXED[feature], FIXED[feature]
    return 0 if HELPS.match(feature) else None, 0 if HURTS.match(feature) else None


def fit(groups: list[tuple[list[Features], list[bool], float]], penalty: float = PENALTY) -> Weights:
    """Maximise the probability that a softmax over each group gives to its right rows together."""
    rows = [row for features, _, _ in groups for row in features]
    names = {name: column for column, name in enumerate(sorted({n for row in rows for n, v in row.items() if v}))}
    cells = [(float(v), r, names[n]) for r, row in enumerate(rows) for n, v in row.items() if v]
    values, at_rows, at_columns = zip(*cells)
    matrix = sparse.csr_array((values, (at_rows, at_columns)), (len(rows), len(names)))
    sizes = [len(features) for features, _, _ in groups]
    starts, weights = np.cumsum([0, *sizes[:-1]]), np.array([weight for _, _, weight in groups])
    right = np.concatenate([flags for _, flags, _ in groups])

    def loss(vector: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ vector
        powers = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-300
        every, good = np.add.reduceat(powers, starts), np.add.reduceat(powers * right, starts)
        slope = powers * (np.repeat(weights / every, sizes) - right * np.repeat(weights / good, sizes))
        return weights @ np.log(every / good) + penalty * vector @ vector, matrix.T @ slope + 2 * penalty * vector

    best = optimize.minimize(
        loss,
        np.zeros(len(names)),
        jac=True,
        method="L-BFGS-B",
        bounds=list(map(bounds_of, names)),
        options={"maxiter": 150},
    )
    return {name: round(float(best.x[column]), 2) for name, column in names.items()}


def fit_ranker(cases: list[Case]) -> Weights:
    groups = []
    for case in cases:
        marks = [case.marks[candidate] for candidate in case.search.candidates]
        if case.search.none and (not case.is_tally or max(marks) >= 0.6):
            right = [not case.is_tally, *(case.is_tally and value >= max(marks) - 0.03 for value in marks)]
            groups.append(([case.search.none, *(c.features for c in case.search.candidates)], right, case.weight))
    return fit(groups)


def by_fold(cases: list[Case], fitter: Callable[[list[Case]], Weights]) -> list[Weights]:
    return [fitter([case for case in cases if case.fold != fold]) for fold in range(FOLDS)]


def fit_all(cases: list[Case], models: Models) -> tuple[dict[str, Weights], dict[Case, choice.Choice]]:
    """The weights, and each case's choice under weights that never saw its document."""
    weights, held_out = {"shortlist": fit_ranker(cases)}, by_fold(cases, fit_ranker)
    for case in cases:
        case.search.candidates = ranking.shortlist(case.search.candidates, held_out[case.fold])
        ranking.add_meaning(case.question, case.search.candidates, models)
    weights["rank"], held_out = fit_ranker(cases), by_fold(cases, fit_ranker)
    choices = {case: choice.weigh_up(case.search, held_out[case.fold]) for case in cases}
    outcomes = [
        ([choice.doubts(chosen), {}], [right := case.marks[chosen.best] >= 0.9, not right], case.weight)
        for case, chosen in choices.items()
        if chosen.none_share < 0.8
    ]
    return weights | {"confidence": fit(outcomes)}, choices


def report(choices: dict[Case, choice.Choice], weights: dict[str, Weights]) -> None:
    real = {case: chosen for case, chosen in choices.items() if case.weight == 1}
    tallies = {case: chosen for case, chosen in real.items() if case.is_tally}
    marks = {case: case.marks[chosen.best] for case, chosen in tallies.items()}
    print(f"Cross-validated by document, over the {len(tallies)} counts and lists that parse as such:")
    print(f"  some candidate is right: {np.mean([max(case.marks.values()) >= 0.9 for case in tallies]):.2f}")
    print(f"  exact counts: {np.mean([m >= 0.9 for case, m in marks.items() if case.labels['kind'] == 'count']):.2f}")
    print(f"  list F1: {np.mean([m for case, m in marks.items() if case.labels['kind'] == 'list']):.2f}")
    in_three = [any(case.marks[r.candidate] >= 0.9 for r in chosen.readings[:3]) for case, chosen in tallies.items()]
    print(f"  right among the first three readings: {np.mean(in_three):.2f}")
    print(
        f"  tally or not, judged rightly: {np.mean([(c.none_share < 0.5) == k.is_tally for k, c in real.items()]):.2f}"
    )
    sure = {k: special.expit(ranking.weigh(choice.doubts(c), weights["confidence"])) for k, c in tallies.items()}
    for low, high in ((0, 0.4), (0.4, 0.6), (0.6, 0.7), (0.7, 0.8), (0.8, 0.9), (0.9, 1)):
        band = [marks[case] >= 0.9 for case in tallies if low <= sure[case] < high]
        print(f"  confidence {low} to {high}: {sum(band)} of {len(band)} right")


if __name__ == "__main__":
    fitted, held_out_choices = fit_all(
        load_cases(Path(sys.argv[1]), Path(sys.argv[2])), Models(Settings().embedder, ignore)
    )
    WEIGHTS.write_text(json.dumps(fitted, indent=1) + "\n", encoding="utf-8")
    report(held_out_choices, fitted)
