"""How time and memory grow from a library of 1,000 pages to one of 10,000.

usage: python benchmarks/scale.py [--keep FOLDER] SET_FOLDER...

Each folder holds questions.jsonl and docs/. The documents are indexed once and stored again and again under new
names, as reading 10,000 pages would take half an hour. The timed ingest is a real one, into the full library.
Each size is measured in a new process, which starts with nothing cached. The copies share the caches of stemmed
text, so as many different documents would take longer.
"""

import argparse
import hashlib
import json
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import median
from unittest.mock import patch

from doctally import Library
from doctally.store.store import Store

SIZES = (1000, 10_000)
PROBES = 8  # files, and questions of each kind
TALLIES = [
    "How many projects are there?",
    "List all the people",
    "How many locations are mentioned?",
    "How many recommendations are there?",
    "Which projects are completed?",
    "How many references are cited?",
    "List the action items",
]


def indexed(paths):
    """What `add` hands to the store for each file."""
    with tempfile.TemporaryDirectory() as scratch, Library(scratch) as library, patch.object(Store, "add") as add:
        for path in paths:
            library.add(path)
    return [(path, *call.args[:2]) for path, call in zip(paths, add.call_args_list)]


def fill(home, files, pages):
    with Library(home) as library:
        for copy in count():
            for path, document, index in files:
                if pages <= 0:
                    return
                digest = hashlib.sha256(f"{document.digest} {copy}".encode()).hexdigest()
                library._store.add(replace(document, digest=digest, original=digest + path.suffix), index, path, False)
                pages -= document.pages or 1


def seconds(work, *args):
    started = time.perf_counter()
    work(*args)
    return time.perf_counter() - started


def measure(home, paths, facts):
    with Library(home) as library:
        first, *others = paths[: PROBES + 1]
        library.remove(library.add(first).name)  # loads the models
        library.ask(facts[0]["question"], facts[0]["documents"])
        figures = {"ingest of a page": sum(seconds(library.add, path) for path in others)}
        added = sorted(library.documents(), key=lambda document: document.id)[-len(others) :]
        figures["ingest of a page"] /= sum(document.pages or 1 for document in added)
        for document in added:
            library.remove(document.name)
        figures["first question after a removal"] = seconds(library.ask, facts[0]["question"], facts[0]["documents"])
        figures["question of one document"] = median(seconds(library.ask, q["question"], q["documents"]) for q in facts)
        figures |= timed("question", [seconds(library.ask, fact["question"]) for fact in facts])
    return figures | {"peak memory in GB": peak_memory()}


def measure_tallies(home):
    """In a process that has asked nothing else, so the first one also pays for the imports."""
    with Library(home) as library:
        times = {question: seconds(library.ask, question) for question in TALLIES}
    return timed("tally", list(times.values())) | times | {"peak memory of tallies in GB": peak_memory()}


def timed(name, times):
    return {
        f"first {name} of all documents": times[0],
        f"{name} of all documents": median(times),
        f"slowest later {name}": max(times[1:]),
    }


def peak_memory():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def in_a_new_process(work, *args):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *args).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--keep", type=Path, help="keep the libraries here, for the next run")
    args = parser.parse_args()
    paths = [path for folder in args.sets for path in sorted((folder / "docs").iterdir())]
    lines = [line for folder in args.sets for line in (folder / "questions.jsonl").read_text("utf-8").splitlines()]
    facts = [question for question in map(json.loads, lines) if question["kind"] == "fact"]
    facts = facts[:: max(len(facts) // (2 * PROBES), 1)]
    with tempfile.TemporaryDirectory() as scratch:
        homes = {pages: (args.keep or Path(scratch)) / str(pages) for pages in SIZES}
        if missing := [pages for pages, home in homes.items() if not home.exists()]:
            files = indexed(paths)
            for pages in missing:
                fill(homes[pages], files, pages)
        small, large = (
            in_a_new_process(measure, home, paths, facts) | in_a_new_process(measure_tallies, home)
            for home in homes.values()
        )
    print(f"{'Seconds':36}{SIZES[0]:>8,}{SIZES[1]:>8,}   ratio")
    for name in small:
        print(f"{name:36}{small[name]:8.2f}{large[name]:8.2f}{large[name] / small[name]:8.2f}")


if __name__ == "__main__":
    main()
