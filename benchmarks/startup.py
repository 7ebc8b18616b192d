"""How long a count from the command line takes, against importing the two largest libraries that it is built on.

usage: python benchmarks/startup.py [ROUNDS]

A count of projects reads SQLite alone, while a list of people or places also opens Chroma.
"""

import compileall
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import doctally

SAMPLES = Path(__file__).parents[1] / "sample_docs"
QUESTIONS = ("How many projects are there?", "How many people are mentioned?", "List all locations")
IMPORTS = [sys.executable, "-c", "import chromadb, langgraph.graph"]


@contextmanager
def sample_library() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as home:
        _seconds([sys.executable, "-m", "doctally", "--home", home, "add", SAMPLES])
        yield Path(home)


def median_seconds(home: Path, question: str = QUESTIONS[0], rounds: int = 9) -> tuple[float, float]:
    """Of the question and of the imports, which take turns."""
    compileall.compile_dir(Path(doctally.__file__).parent, quiet=1)  # as pip has done for the libraries
    ask = [sys.executable, "-m", "doctally", "--home", home, "ask", question, "--doc", "Project_Details.pdf"]
    asking, importing = zip(*((_seconds(ask), _seconds(IMPORTS)) for _ in range(rounds)))
    return median(asking), median(importing)


def report(rounds: int = 9) -> None:
    with sample_library() as home:
        for question in QUESTIONS:
            ours, imports = median_seconds(home, question, rounds)
            print(f"{question} takes {ours:.2f} s, {ours / imports:.2f} times the {imports:.2f} s of the imports")


def _seconds(command: list) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


if __name__ == "__main__":
    report(*map(int, sys.argv[1:]))
