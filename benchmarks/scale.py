"""How time and memory grow with the library: from 30 to 300 files, and from 1,000 to 100,000 pages.

usage: python benchmarks/scale.py [--keep FOLDER] SET_FOLDER...

Each folder holds questions.jsonl and docs/. The documents are read once, and the libraries are made of copies of
their rows (copies.py), which takes 15 minutes and 7 GB. The timed ingest is a real one. Each size is asked in a new
process, and every question and tally is of all documents.

Copies are unlike as many different documents in three ways. The vocabulary does not grow, and the caches of stemmed
text serve them all, which flatters. An answer stands in every copy of its document, so the work on documents that
fit a question grows in full proportion, which does not. And a tally joins their items, so its list stays short.
"""

import argparse
import json
import math
import multiprocessing
import resource
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from statistics import median

import copies

from doctally import Library

FILES, PAGES = (30, 300), (1000, 10_000, 100_000)
FILES_ADDED, QUESTIONS = 8, 16
PATIENCE = 12  # seconds, after which a question is given up. That leaves the median as it is, while it is below them.
TALLIES = ["List all the people", "How many projects are there?"]  # one through Chroma, and one from structure


class OutOfPatienceError(Exception):
    pass


def build(folder, paths):
    """Those of the libraries that are not there yet. One gets its name only once it is whole."""
    sizes = [*(("files", size) for size in FILES), *(("pages", size) for size in PAGES)]
    for unit, size in ((unit, size) for unit, size in sizes if not (folder / f"{size}-{unit}").exists()):
        with Library(folder / "read") as library:
            library.add_all(paths)
        shutil.rmtree(unfinished := folder / "unfinished", ignore_errors=True)
        copies.fill(unfinished, folder / "read", **{unit: size})
        with Library(unfinished) as library:
            took = seconds(library.ask, "What is the weather like?")
        print(f"Filling the search index of {size:,} {unit}, as after a removal, took {took:.0f} s")
        unfinished.rename(folder / f"{size}-{unit}")


def seconds(work, *args, **options):
    started = time.perf_counter()
    work(*args, **options)
    return time.perf_counter() - started


def ingest(homes, paths):
    """Each file goes into an empty library first, so that the others find the same caches, and they take turns."""
    times = dict.fromkeys(homes, 0.0)
    with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "first")) as first:
        libraries = {home: Library(shutil.copytree(home, Path(scratch, home.name))) for home in homes}
        for number, path in enumerate(paths):
            first.add(path)
            for home in homes if number % 2 else homes[::-1]:
                took = seconds(libraries[home].add, path)
                times[home] += took if number else 0  # the first one opens Chroma
        for library in libraries.values():
            library.close()
    return [took / (len(paths) - 1) for took in times.values()]


def seconds_to_answer(library, question):
    def give_up_when_late(_):
        if time.perf_counter() > deadline:
            raise OutOfPatienceError

    deadline = time.perf_counter() + PATIENCE
    try:
        return seconds(library.ask, question, on_event=give_up_when_late)
    except OutOfPatienceError:
        return math.inf


def ask(home, questions):
    with Library(home) as library:
        first = seconds(library.ask, questions[0])
        times = {question: seconds_to_answer(library, question) for question in questions[1:]}
        tallies = sum(seconds(library.ask, question) for question in TALLIES)
    return {
        "First question of a process": first,
        "Median question": median(times.values()),
        # A question that is worded as a count is first tried as a tally, over every document that may have its things.
        '  of those without "how many"': median(took for one, took in times.items() if "how many" not in one.lower()),
        "Mean tally": tallies / len(TALLIES),
        "Peak memory in GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20,
    }, sum(map(math.isinf, times.values()))


def in_a_new_process(work, *args):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *args).result()


def show(name, figures):
    ratios = (f"{larger / smaller:9.2f}" for smaller, larger in pairwise(figures))
    print(f"{name:36}{''.join(f'{figure:9.2f}' for figure in figures)}   ratio{''.join(ratios)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--keep", type=Path, help="keep the libraries here, for the next run")
    args = parser.parse_args()
    paths = [path for folder in args.sets for path in sorted((folder / "docs").iterdir())]
    lines = [line for folder in args.sets for line in (folder / "questions.jsonl").read_text("utf-8").splitlines()]
    facts = [question["question"] for question in map(json.loads, lines) if question["kind"] == "fact"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        in_a_new_process(build, folder, paths)
        print(f"{'Seconds, by files':36}{''.join(f'{size:9,}' for size in FILES)}")
        added = paths[:: max(len(paths) // FILES_ADDED, 1)]
        show("Ingest of a file", in_a_new_process(ingest, [folder / f"{size}-files" for size in FILES], added))
        asked = facts[:: max(len(facts) // QUESTIONS, 1)]
        columns, given_up = zip(*(in_a_new_process(ask, folder / f"{size}-pages", asked) for size in PAGES))
    print(f"{'Seconds, by pages':36}{''.join(f'{size:9,}' for size in PAGES)}")
    for name in columns[0]:
        show(name, [column[name] for column in columns])
    print(f"{f'Of {len(asked) - 1}, given up after {PATIENCE} s':36}{''.join(f'{count:9}' for count in given_up)}")


if __name__ == "__main__":
    main()
