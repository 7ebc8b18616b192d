"""Doctally's speed beside the stock baseline's and Haystack's, in one run. `make bench` sets it up.

usage: python benchmarks/speed.py EVAL_FOLDER HAYSTACK_PYTHON [ROUNDS]

EVAL_FOLDER holds score.py, baseline.py and sets/general. The systems take turns, each in a process of its own, and
every figure is the median of the rounds.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
import startup

from doctally import Settings
from doctally.events import ignore
from doctally.indexing.chunks import chunk_blocks
from doctally.models.download import hub_model, spacy_model
from doctally.models.loading import Models
from doctally.reading.files import read_file
from doctally.reading.pdf import ocr

TIMES = {"ingest_s": "Ingest", "ask_p50_s": "Median question", "tally_p50_s": "Median tally"}
ACCURACY = ("count_exact", "list_f1", "fact", "followup", "declined", "page_hit", "crashed")


def output_of(command):
    environment = os.environ | {
        "PYTHONPATH": str(Path(__file__).with_name("rivals")),
        "SPACY_MODEL": str(spacy_model(ignore)),
    }
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{run.stderr}")
    return run.stdout


def scored(folder, python, system):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "figures.json")
        output_of([python, folder / "score.py", folder / "sets" / "general", "--system", system, "--out", out])
        return {name: value for name, (value, _) in json.loads(out.read_text("utf-8"))["figures"]["general"].items()}


def compare(folder, haystack_python, rounds):
    pythons = {"doctally": sys.executable, "baseline": sys.executable, "haystack_pipeline": haystack_python}
    runs = [{system: scored(folder, python, system) for system, python in pythons.items()} for _ in range(rounds)]
    print(f"{'':18}{'Doctally':>10}{'Baseline':>10}{'Haystack':>10}  times as fast as each")
    for figure in (*TIMES, *ACCURACY):
        ours, *theirs = (median(run[system][figure] for run in runs) for system in pythons)
        theirs = theirs[:1] if figure == "tally_p50_s" else theirs  # Haystack has no tally
        ratios = ", ".join(f"{own / ours:.2f}" for own in theirs) if figure in TIMES else ""
        print(f"{TIMES.get(figure, figure):18}{''.join(f'{own:10.2f}' for own in (ours, *theirs)):30}  {ratios}")


def compare_ingest(paths, haystack_python, rounds):
    """The scorer's ingest is of all files, one call for each. These are the two other cases."""
    first, *others = paths
    plain = [path for path in others if not needs_ocr(path)]
    cases = {f"the {len(plain)} files that need no OCR": ("each", plain), "all in one call": ("together", others)}
    systems = (sys.executable, "doctally"), (haystack_python, "haystack_pipeline")
    script = Path(__file__).with_name("ingest.py")
    for case, (manner, files) in cases.items():
        commands = [[python, script, system, manner, first, *files] for python, system in systems]
        ours, theirs = map(median, zip(*([float(output_of(own)) for own in commands] for _ in range(rounds))))
        print(f"Ingest of {case}: {ours:.1f} s, {theirs / ours:.2f} times as fast as Haystack's {theirs:.1f} s")


def needs_ocr(path):
    """Even a glance at one picture counts."""
    with patch.object(ocr, "_engine", wraps=ocr._engine) as engine:
        read_file(path, None, Settings().max_pages, ignore)
    return engine.called


def fastest(work):
    times = []
    for _ in range(3):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def embedding_throughput(paths):
    """The multiplications and additions of the embedder's layers, against those of one large matrix product."""
    settings = Settings()
    embedder = Models(settings, ignore).embedder
    readings = (read_file(path, None, settings.max_pages, ignore) for path in paths)
    texts = [c.text for own in readings for c in chunk_blocks(own.blocks, embedder.count_tokens, embedder.token_limit)]
    config = json.loads((hub_model(settings.embedder, ignore) / "config.json").read_text("utf-8"))
    width, inner, layers = (config[name] for name in ("hidden_size", "intermediate_size", "num_hidden_layers"))
    lengths = np.array(embedder.count_tokens(texts)) + 2
    operations = (2 * layers * lengths * (4 * width**2 + 2 * width * inner + 2 * lengths * width)).sum()
    embedding = operations / fastest(lambda: embedder.embed_passages(texts))
    matrix = np.ones((2048, 2048), np.float32)
    product = 2 * len(matrix) ** 3 / fastest(lambda: matrix @ matrix)
    print(f"Embedding: {embedding / 1e9:.0f} billion operations a second, ", end="")
    print(f"{embedding / product:.2f} of a 32-bit matrix product's {product / 1e9:.0f}")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    if not (folder / "score.py").is_file():
        sys.exit(f"There is no score.py in {folder}. Name the evaluation folder: make bench EVAL=FOLDER")
    rounds = int(sys.argv[3]) if sys.argv[3:] else 1
    paths = sorted((folder / "sets" / "general" / "docs").iterdir())
    compare(folder, sys.argv[2], rounds)
    compare_ingest(paths, sys.argv[2], rounds)
    startup.report()
    embedding_throughput(paths)
