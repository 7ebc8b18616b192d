"""Fit the weights that choose a tally's series, and report them cross-validated by document.

usage: python benchmarks/fit_tallies.py EVAL_FOLDER DOCUMENTS_FOLDER

EVAL_FOLDER holds score.py and the sets `projects`, `general` and `practice`. DOCUMENTS_FOLDER holds the PDFs that
labels/manifest.json names; those that are missing are left out. Generated registers are added.

The present weights pick the rivals that each right candidate is fitted against, so run it twice after new features.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Sequence
from multiprocessing import Pool
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

sys.path[:0] = [sys.argv[1], str(Path(__file__).parents[1] / "tests")]
import registers
from tally_cases import FOLDS, Case, Row, cases_on, questions_by_document

from doctally.answering.steps import NO_TALLY
from doctally.tally import ranking
from doctally.tally.doubts import SURE
from doctally.tally.looks import Features

SETS = ("projects", "general", "practice")
PENALTY = 1.0  # on the squared weights
CONFIDENCE_PENALTY = 12.0  # it has one example for each question, and the ranker has dozens
MINOR_WEIGHT = 0.3  # of a generated question, and of one put to another document
RIGHT = 0.9
NEGLIGIBLE = 0.04  # smaller weights are left out of the file
# What the labelled questions are too few to teach.
FIXED = {"condition not applied": -4.0}
WEIGHTS = Path(ranking.__file__).with_name("weights.json")


class Group(NamedTuple):
    """Rivals, of which some are right."""

    rows: list[Features]
    right: list[bool]
    weight: float


class Outcome(NamedTuple):
    readings: list[ranking.Reading[Row]]
    none_share: float

    @property
    def mark(self) -> float:
        return self.readings[0].candidate.mark if self.none_share < NO_TALLY else 0


def load_cases(evaluation: Path, documents: Path, scratch: Path) -> list[Case]:
    generated = scratch / "questions.jsonl"
    generated.write_text("\n".join(map(json.dumps, registers.training_set(scratch))), encoding="utf-8")
    sources = [
        (name, evaluation / "sets" / name / "questions.jsonl", evaluation / "sets" / name / "docs") for name in SETS
    ]
    sources += [
        ("more", Path(__file__).with_name("labels") / "questions.jsonl", documents),
        ("generated", generated, scratch),
    ]
    work = [pair for source in sources for pair in questions_by_document(*source).items()]
    if missing := [path.name for path, _ in work if not path.exists()]:
        print(f"Left out, as they are not in {documents}: {', '.join(missing)}")
    with Pool() as pool:
        return [case for own in pool.starmap(cases_on, [pair for pair in work if pair[0].exists()], 1) for case in own]


def as_matrix(rows: Sequence[Features]) -> tuple[list[str], sparse.csr_array]:
    names = sorted({name for row in rows for name in row})
    columns = {name: column for column, name in enumerate(names)}
    values = [float(value) for row in rows for value in row.values()]
    places = [columns[name] for row in rows for name in row]
    return names, sparse.csr_array((values, places, np.cumsum([0, *map(len, rows)])), (len(rows), len(names)))


def fit(groups: Sequence[Group], names: Sequence[str], matrix: sparse.csr_array, penalty: float) -> np.ndarray:
    """Maximise the probability that a softmax over each group gives to its right rows together."""
    sizes = [len(group.rows) for group in groups]
    starts, weights = np.cumsum([0, *sizes[:-1]]), np.array([group.weight for group in groups])
    right = np.concatenate([group.right for group in groups])

    def loss(vector: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ vector
        powers = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-300
        every, good = np.add.reduceat(powers, starts), np.add.reduceat(powers * right, starts)
        slope = powers * (np.repeat(weights / every, sizes) - right * np.repeat(weights / good, sizes))
        return weights @ np.log(every / good) + penalty * vector @ vector, matrix.T @ slope + 2 * penalty * vector

    bounds = [(FIXED.get(name), FIXED.get(name)) for name in names]
    return optimize.minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds, options={"maxiter": 70}).x


def weight_of(case: Case) -> float:
    return 1 if case.is_real else MINOR_WEIGHT


def ranking_group(case: Case) -> Group | None:
    """Where no candidate is right, the nearest counts for less, or the question for nothing."""
    best = max(row.mark for row in case.rows)
    if not case.none or (case.is_tally and best < 0.6):
        return None
    right = [not case.is_tally, *(case.is_tally and row.mark >= best - 0.03 for row in case.rows)]
    weight = weight_of(case) * (0.4 if case.is_tally and best < RIGHT else 1)
    return Group([case.none, *(row.features for row in case.rows)], right, weight)


def by_fold(cases: Sequence[Case], group_of: Callable[[Case], Group | None], penalty: float) -> list[Features]:
    """For each fold the weights that never saw it, and last those of all cases."""
    groups = {case: group for case in cases if (group := group_of(case))}
    names, matrix = as_matrix([row for group in groups.values() for row in group.rows])
    fits = []
    for fold in range(FOLDS + 1):
        shown = [group._replace(weight=group.weight * (case.fold != fold)) for case, group in groups.items()]
        vector = fit(shown, names, matrix, penalty)
        fits.append({name: round(float(value), 2) for name, value in zip(names, vector) if abs(value) >= NEGLIGIBLE})
    return fits


def fit_all(cases: Sequence[Case]) -> tuple[dict[str, Features], dict[Case, Outcome], dict[Case, float]]:
    """The weights, and each case's outcome and confidence under weights that never saw its document."""
    cases = [case for case in cases if case.rows]
    rank = by_fold(cases, ranking_group, PENALTY)
    outcomes = {case: Outcome(*ranking.readings_of(case.rows, case.none, rank[case.fold])) for case in cases}

    def confidence_group(case: Case) -> Group:
        right = outcomes[case].readings[0].candidate.mark >= RIGHT
        return Group([ranking.doubts(*outcomes[case]), {}], [right, not right], weight_of(case))

    sure = by_fold(cases, confidence_group, CONFIDENCE_PENALTY)
    confidences = {
        case: special.expit(ranking.weigh(ranking.doubts(*outcome), sure[case.fold]))
        for case, outcome in outcomes.items()
    }
    return {"rank": rank[-1], "confidence": sure[-1]}, outcomes, confidences


def report(cases: Sequence[Case], outcomes: dict[Case, Outcome], confidences: dict[Case, float]) -> None:
    tallies = [case for case in cases if case.is_real and case.is_tally]
    marks = {case: outcomes[case].mark if case in outcomes else 0 for case in tallies}
    first_three = {case: outcomes[case].readings[:3] if case in outcomes else [] for case in tallies}
    others = [case for case in outcomes if case.is_real and not case.is_tally]
    figures = {
        "some candidate is right": [any(row.mark >= RIGHT for row in case.rows) for case in tallies],
        "exact counts": [marks[case] >= RIGHT for case in tallies if case.labels["kind"] == "count"],
        "list F1": [marks[case] for case in tallies if case.labels["kind"] == "list"],
        "right among three readings": [any(r.candidate.mark >= RIGHT for r in own) for own in first_three.values()],
        "other questions passed on": [outcomes[case].none_share >= 0.5 for case in others],
        "right when sure": [marks[case] >= RIGHT for case in tallies if confidences.get(case, 0) >= SURE],
        "unsure when right": [confidences[case] < SURE for case in tallies if marks[case] >= RIGHT],
    }
    for low in (0, 0.2, 0.4, 0.6, 0.8):
        band = [case for case in tallies if low <= confidences.get(case, -1) < low + 0.2]
        figures[f"right at a confidence of {low} to {low + 0.2:.1f}"] = [marks[case] >= RIGHT for case in band]
    for name, values in figures.items():
        print(f"{name}: {np.mean(values):.3f} (n={len(values)})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        labelled = load_cases(Path(sys.argv[1]), Path(sys.argv[2]), Path(folder))
    fitted, *held_out = fit_all(labelled)
    WEIGHTS.write_text(json.dumps(fitted, indent=1) + "\n", encoding="utf-8")
    report(labelled, *held_out)
