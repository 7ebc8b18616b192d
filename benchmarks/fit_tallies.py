"""Fit the weights that choose a tally's set, and report them cross-validated by document.

usage: python benchmarks/fit_tallies.py EVAL_FOLDER DOCUMENTS_FOLDER LIBRARY

EVAL_FOLDER holds score.py and the sets `projects`, `general` and `practice`. DOCUMENTS_FOLDER holds the PDFs that
labels/manifest.json names; those that are missing are left out. Generated files are added. All are read into
the library in the folder LIBRARY, so that the next fit need not read them again.

The present weights pick the rivals that each right candidate is fitted against, so run it twice after new features.
Then raise RECORDS_VERSION, as the prominence of each stored set rests on them.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Sequence
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import special

sys.path[:0] = [sys.argv[1], str(Path(__file__).parents[1] / "tests")]
import plain_reports
import registers
from fitting import Group, by_fold
from tally_cases import Case, Row, by_document, cases_on, read_labels

from doctally.features import Features, weigh
from doctally.tally import SURE
from doctally.tally.planner import ranking
from doctally.workspace.workspace import Workspace

SETS = ("projects", "general", "practice")
PENALTY = 1.0  # on the squared weights
CONFIDENCE_PENALTY = 60.0  # it has one example for each question, and the ranker has dozens
MINOR_WEIGHT = 0.3  # of a generated question, and of one put to another document
RIGHT = 0.9
# What is known beforehand. The penalty draws these weights towards the value here, and all others towards 0.
EXPECTED = {
    "condition not applied": -4.0,
    "unused status word": -2.5,
    "negated word in some members": -2.0,
    "negated value in some members": -2.5,
    "filter on a field of yes and no": 2.0,
    "filter on flag, which is named": 1.0,
    "names are the noun's plural": -1.5,
    "noun heads a column of figures": -2.5,
    "label is narrower than asked": -3.0,
    "filter on star": 2.5,
    "asked for, but not by the noun": -1.5,
    "asks for entities, names are mixed": -1.0,
    "filter keeps only the phrase itself": -2.0,
    "noun in akin": 0.7,
}
EXPECTED_DOUBTS = {
    "some name rests on the recogniser": -1.0,
    "unrivalled, but from the recogniser": -2.0,
    "condition not applied": -3.0,
}
LABELS = Path(__file__).with_name("labels")
WEIGHTS = Path(ranking.__file__).with_name("weights.json")


class Outcome(NamedTuple):
    """What becomes of a case under weights that never saw its document."""

    readings: list[ranking.Interpretation[Row]]
    confidence: float
    is_given: bool

    @property
    def mark(self) -> float:
        return self.readings[0].candidate.mark if self.is_given else 0


def load_cases(evaluation: Path, documents: Path, library: Path, scratch: Path) -> list[Case]:
    sets = [evaluation / "sets" / name for name in SETS]
    files = [*(folder / "questions.jsonl" for folder in (*sets, LABELS)), LABELS / "facts.jsonl"]
    labelled = [labels for file in files for labels in read_labels(file)]
    written = [*registers.training_set(scratch), *plain_reports.training_set(scratch)]
    generated = [labels | {"generated": True} for labels in written]
    questions = by_document(labelled) | by_document(generated)
    folders = [*(folder / "docs" for folder in sets), documents, scratch]
    paths = {path.name: path for folder in folders for path in folder.iterdir()}
    if missing := sorted(questions.keys() - paths.keys()):
        print(f"Left out, as they are not in {documents}: {', '.join(missing)}")
    with Workspace(library) as workspace:
        jobs = [
            (library, workspace.add(paths[n], replace=True).name, own) for n, own in questions.items() if n in paths
        ]
        with workspace.transaction() as db:
            db.execute("DELETE FROM overviews")  # so that the records are found again, by the present code
    with get_context("spawn").Pool() as pool:
        found = pool.starmap(cases_on, jobs, 1)
    return [case for cases in found for case in cases]


def weight_of(case: Case) -> float:
    return 1 if case.is_real else MINOR_WEIGHT


def ranking_group(case: Case) -> Group | None:
    """Where no candidate is right, the nearest counts for less, or the question for nothing."""
    best = max(row.mark for row in case.rows)
    if not case.lookup or (case.is_tally and best < 0.6):
        return None
    right = [not case.is_tally, *(case.is_tally and row.mark >= best - 0.03 for row in case.rows)]
    weight = weight_of(case) * (0.4 if case.is_tally and best < RIGHT else 1)
    return Group([case.lookup, *(row.features for row in case.rows)], right, weight)


def fitted_on(
    cases: Sequence[Case], group_of: Callable[[Case], Group | None], expected: Features, penalty: float
) -> list[Features]:
    groups = {case: group for case in cases if (group := group_of(case))}
    return by_fold(list(groups.values()), [case.fold for case in groups], expected, penalty)


def fit_all(cases: Sequence[Case]) -> tuple[dict[str, Features], dict[Case, Outcome]]:
    ranked = [case for case in cases if case.rows]
    rank = fitted_on(ranked, ranking_group, EXPECTED, PENALTY)
    readings = {case: ranking.readings_of(case.rows, case.lookup, rank[case.fold]) for case in ranked}

    def confidence_group(case: Case) -> Group:
        right = readings[case][0][0].candidate.mark >= RIGHT
        return Group([ranking.doubts(*readings[case]), {}], [right, not right], weight_of(case))

    sure = fitted_on(ranked, confidence_group, EXPECTED_DOUBTS, CONFIDENCE_PENALTY)
    outcomes = dict.fromkeys(cases, Outcome([], 0, is_given=False))
    for case, (found, lookup_share) in readings.items():
        confidence = special.expit(weigh(ranking.doubts(found, lookup_share), sure[case.fold]))
        outcomes[case] = Outcome(
            found, confidence, ranking.is_meant(case.cue, found[0].candidate, confidence, lookup_share)
        )
    return {"rank": rank[-1], "confidence": sure[-1]}, outcomes


def report(outcomes: dict[Case, Outcome]) -> None:
    real = {case: outcome for case, outcome in outcomes.items() if case.is_real}
    tallies = {case: outcome for case, outcome in real.items() if case.is_tally}
    given = [(outcome.confidence, outcome.mark >= RIGHT) for outcome in tallies.values() if outcome.is_given]
    figures = {
        "some candidate is right": [any(row.mark >= RIGHT for row in case.rows) for case in tallies],
        "exact counts": [o.mark >= RIGHT for case, o in tallies.items() if case.labels["kind"] == "count"],
        "list F1": [o.mark for case, o in tallies.items() if case.labels["kind"] == "list"],
        "right among four readings": [any(r.candidate.mark >= RIGHT for r in o.readings[:4]) for o in tallies.values()],
        "facts not tallied": [not o.is_given for case, o in real.items() if case.labels["kind"] == "fact"],
        "unanswerables not tallied": [not o.is_given for c, o in real.items() if c.labels["kind"] == "unanswerable"],
        "right when sure": [right for confidence, right in given if confidence >= SURE],
        "unsure when right": [confidence < SURE for confidence, right in given if right],
    }
    for band in range(5):
        name = f"right at a confidence from {band / 5}"
        figures[name] = [right for confidence, right in given if int(confidence * 5) == band]
    for name, values in figures.items():
        print(f"{name}: {np.mean(values):.3f} (n={len(values)})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        labelled = load_cases(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), Path(folder))
    fitted, held_out = fit_all(labelled)
    WEIGHTS.write_text(json.dumps(fitted, indent=1) + "\n", encoding="utf-8")
    report(held_out)
