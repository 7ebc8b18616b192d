"""Fit the weights that choose the reader's answer, and report them cross-validated by document.

usage: python benchmarks/fit_reader.py EVAL_FOLDER DOCUMENTS_FOLDER

The folders are those of fit_tallies.py. It uses the sets `projects`, `general`, `practice` and `prose`, and
labels/facts.jsonl.
"""

import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from fitting import Group, by_fold
from reader_cases import Case, cases_of
from scipy import special

from doctally import Settings
from doctally.features import Features, weigh
from doctally.lookup import reader

SETS = ("projects", "general", "practice", "prose")
PENALTY = 0.8  # on the squared weights
TRAP_WEIGHT = 3  # of the unanswerable questions on plain text: the hardest near misses, and the fewest
# What is known beforehand. The penalty draws these weights towards the value here, and all others towards 0.
EXPECTED = {
    "none: a vital word is absent": 8.0,
    "none: some name is absent": 2.0,
    "none: some number is absent": 2.0,
    "another number instead": -1.5,
    "names not nearby": -1.5,
    "words in a neighbour's title": -3.0,
    "denies it": -1.0,
    "lacks the extreme": -1.0,
    "cell is blank": -2.0,
}
LABELS = Path(__file__).with_name("labels") / "facts.jsonl"
WEIGHTS = Path(reader.__file__).with_name("weights.json")


def group_of(case: Case) -> Group:
    """Where the answer exists but was not found, "no answer" is right, and counts for less."""
    is_missed = case.labels["kind"] != "unanswerable" and not any(case.right)
    both = [right and lead for right, lead in zip(case.right, case.leads)]
    right = both if any(both) else case.right
    is_trap = case.labels["kind"] == "unanswerable" and case.labels["documents"][0].endswith(".txt")
    return Group(
        [case.no_answer, *case.rows], [not any(right), *right], 0.3 if is_missed else TRAP_WEIGHT if is_trap else 1
    )


def fit_all(cases: Sequence[Case]) -> list[Features]:
    return by_fold([group_of(case) for case in cases], [case.fold for case in cases], EXPECTED, PENALTY)


def report(cases: Sequence[Case], fits: Sequence[Features], min_confidence: float) -> None:
    figures = defaultdict(list)
    for case in cases:
        _, *shares = special.softmax([weigh(row, fits[case.fold]) for row in (case.no_answer, *case.rows)])
        best = int(np.argmax(shares))
        confidence = float(np.dot(shares, case.agreeing[best]))
        is_given, kind = confidence >= min_confidence, case.labels["kind"]
        name = f"{kind} {case.labels.get('sort', '')}"
        for key in {kind, name.strip()}:
            figures[key].append(not is_given if kind == "unanswerable" else is_given and case.right[best])
        if kind != "unanswerable":
            figures["some finding is right"].append(any(case.right))
            figures["the first line is right"].append(is_given and case.leads[best])
        figures[f"right at a confidence from {int(confidence * 4.999) / 5}"].append(case.right[best])
    for name, values in sorted(figures.items()):
        print(f"{name}: {np.mean(values):.3f} (n={len(values)})")


if __name__ == "__main__":
    folders = [Path(sys.argv[1], "sets", name) for name in SETS]
    sources = [(folder / "questions.jsonl", folder / "docs") for folder in folders] + [(LABELS, Path(sys.argv[2]))]
    with tempfile.TemporaryDirectory() as scratch:
        labelled = [case for at, source in enumerate(sources) for case in cases_of(*source, Path(scratch, str(at)))]
    fitted = fit_all(labelled)
    # A feature that came to nothing is kept, to tell it from one that was never fitted.
    unweighed = dict.fromkeys(
        sorted({name for case in labelled for row in (case.no_answer, *case.rows) for name in row}), 0.0
    )
    WEIGHTS.write_text(json.dumps(unweighed | fitted[-1], indent=1) + "\n", encoding="utf-8")
    report(labelled, fitted, Settings().min_confidence)
