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

import numpy as np

from doctally import Settings
from doctally.events import ignore
from doctally.indexing.chunks import chunk_blocks
from doctally.models.download import hub_model, spacy_model
from doctally.models.loading import Models
from doctally.reading.files import read_file

TIMES = {"ingest_s": "Ingest", "ask_p50_s": "Median question", "tally_p50_s": "Median tally"}
ACCURACY = ("count_exact", "list_f1", "fact", "followup", "declined", "page_hit", "crashed")


def scored(folder, python, system):
    environment = os.environ | {
        "PYTHONPATH": str(Path(__file__).with_name("rivals")),
        "SPACY_MODEL": str(spacy_model(ignore)),
    }
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "figures.json")
        command = [python, folder / "score.py", folder / "sets" / "general", "--system", system, "--out", out]
        run = subprocess.run(command, env=environment, capture_output=True, text=True)
        if run.returncode:
            sys.exit(f"{system} failed:\n{run.stderr}")
        return {name: value for name, (value, _) in json.loads(out.read_text("utf-8"))["figures"]["general"].items()}


def compare(folder, haystack_python, rounds):
    pythons = {"doctally": sys.executable, "baseline": sys.executable, "haystack_pipeline": haystack_python}
    runs = [{system: scored(folder, python, system) for system, python in pythons.items()} for _ in range(rounds)]
    print(f"{'':18}{'Doctally':>10}{'Baseline':>10}{'Haystack':>10}  times as fast as each")
    for figure in (*TIMES, *ACCURACY):
        ours, *theirs = (median(run[system][figure] for run in runs) for system in pythons)
        theirs = theirs[:1] if figure == "tally_p50_s" else theirs  # Haystack has no tally
        ratios = ", ".join(f"{own / ours:.1f}" for own in theirs) if figure in TIMES else ""
        print(f"{TIMES.get(figure, figure):18}{''.join(f'{own:10.2f}' for own in (ours, *theirs)):30}  {ratios}")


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
    compare(folder, sys.argv[2], rounds=int(sys.argv[3]) if sys.argv[3:] else 1)
    embedding_throughput(sorted((folder / "sets" / "general" / "docs").iterdir()))
