"""What each part of the question graph adds and costs: the same questions, with one part left out at a time.

usage: python benchmarks/ablation.py SET_FOLDER...

Each folder holds questions.jsonl and docs/. A model call is made once, and its processor time is charged to every
variant that needs it.
"""

import os
import sys
import time
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from doctally import Library, Settings
from doctally.evaluation.marks import cites_a_labelled_page, mark
from doctally.evaluation.questions import read_questions
from doctally.evaluation.trials import library_for
from doctally.events import ignore
from doctally.lookup import hybrid, routing, variations
from doctally.models.loading import Models
from doctally.models.runtime import CpuRunner


def weighted(keyword: float, dense: float):
    return patch.dict(routing.WEIGHTS, dict.fromkeys(routing.WEIGHTS, hybrid.Weights(keyword, dense)))


def in_fused_order(question, chunks, models):
    """The reader's weights need a score, so the first gets that of a fair match, and the rest ever less."""
    return [hybrid.Passage(chunk, 2 - rank / 2) for rank, chunk in enumerate(chunks)]


VARIANTS = {
    "everything": ({}, nullcontext),
    "no BM25": ({}, lambda: weighted(0, 1)),
    "no dense search": ({}, lambda: weighted(1, 0)),
    "no intent weights": ({"intent_routing": False}, nullcontext),
    "no variations": ({}, lambda: patch.object(variations, "variations", lambda *_: [])),
    "no reranking": ({}, lambda: patch.object(hybrid, "rerank", in_fused_order)),
    "no grading": ({"grading": False}, nullcontext),
    "no repair": ({"max_retries": 0}, nullcontext),
}


class Clock:
    """Processor time, as if no model call were remembered."""

    def __init__(self) -> None:
        self.calls, self._saved, self._run = {}, 0.0, CpuRunner._run_one

    def now(self) -> float:
        return time.process_time() + self._saved

    def run(self, model, tokens):
        key = id(model), tuple(tokens.ids)
        if key in self.calls:
            self._saved += self.calls[key][1]
        else:
            started = time.process_time()
            self.calls[key] = self._run(model, tokens), time.process_time() - started
        return self.calls[key][0]


def measure(folder: Path, results: dict) -> None:
    questions = [q for q in read_questions(folder / "questions.jsonl") if q.kind in ("fact", "unanswerable")]
    clock = Clock()
    with (
        library_for(questions, folder / "docs", Settings(), ignore) as indexed,
        patch.object(CpuRunner, "_run_one", lambda *call: clock.run(*call)),
    ):
        for name, (options, without) in VARIANTS.items():
            with Library(indexed.home, Settings(**options)) as library, without():
                for labelled in questions:
                    started = clock.now()
                    answer = library.ask(labelled.question, labelled.documents)
                    results[name]["seconds"].append(clock.now() - started)
                    results[name][labelled.kind].append(mark(labelled, answer))
                    results[name]["page"] += [cites_a_labelled_page(labelled, answer)] if labelled.pages else []


if __name__ == "__main__":
    os.environ |= {"OMP_NUM_THREADS": "1", "DOCTALLY_GPU": "false"}  # so that the clock sees one call at a time
    Models(Settings(), ignore).load()
    results = defaultdict(lambda: defaultdict(list))
    for folder in sys.argv[1:]:
        measure(Path(folder), results)
    print({key: len(values) for key, values in results["everything"].items()})
    for name, own in results.items():
        figures = [mean(v for v in own[key] if v is not None) for key in ("fact", "page", "unanswerable")]
        ratio = mean(own["seconds"]) / mean(results["everything"]["seconds"])
        print(f"| {name} | " + " | ".join(f"{figure:.3f}" for figure in figures) + f" | {ratio:.2f} |")
