"""The ways of running a model agree with each other."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pdfs import PROSE

from doctally import DoctallyError, Settings
from doctally.events import ignore
from doctally.models import loading
from doctally.models.download import hub_model
from doctally.models.full import FullEmbedder
from doctally.models.loading import Models
from doctally.settings import EMBEDDER

QUESTION = "Who keeps the lighthouse?"
TEXTS = [PROSE, "The lighthouse is kept by Marta Quillfeather.", "Total: 4,500"]


def test_eight_bit_vectors_fit_those_that_earlier_releases_stored(models):
    full = FullEmbedder(hub_model(EMBEDDER, ignore), EMBEDDER, "cpu")
    assert min(map(np.dot, models.embedder.embed_passages(TEXTS), full.embed_passages(TEXTS))) > 0.97
    assert models.embedder.token_limit == full.token_limit
    assert models.embedder.count_tokens(TEXTS) == full.count_tokens(TEXTS)


def test_a_score_does_not_depend_on_the_other_texts():
    on_the_processor = Models(Settings(gpu=False), ignore).reranker
    assert on_the_processor.score(QUESTION, TEXTS) == [on_the_processor.score(QUESTION, [text])[0] for text in TEXTS]


def test_a_gpu_gives_the_same_answers(monkeypatch):
    """torch's "cpu" stands in for a GPU, which goes through the same code with the full weights."""
    monkeypatch.setattr(loading, "find_gpu", lambda: "cpu")
    gpu, cpu = Models(Settings(), ignore), Models(Settings(gpu=False), ignore)
    texts = [*TEXTS, "[SEP] " * 9 + TEXTS[1], PROSE * 30]
    assert gpu.reranker.score(QUESTION, texts) == pytest.approx(cpu.reranker.score(QUESTION, texts), abs=0.5)
    assert gpu.reranker.score(QUESTION, []) == []
    assert min(map(np.dot, gpu.embedder.embed_passages(TEXTS), cpu.embedder.embed_passages(TEXTS))) > 0.97
    full, converted = (models.reader.read(QUESTION, TEXTS[1]).best(0, len(TEXTS[1])) for models in (gpu, cpu))
    assert TEXTS[1][full.start : full.end].strip() == "Marta Quillfeather"
    assert (converted.start, converted.end, converted.margin) == (full.start, full.end, pytest.approx(full.margin, 0.2))


def test_a_gpu_that_fails_says_how_to_do_without_it(monkeypatch):
    monkeypatch.setattr(loading, "find_gpu", lambda: "cuda:99")
    with pytest.raises(DoctallyError, match=r"The GPU failed .* DOCTALLY_GPU=false"):
        Models(Settings(), ignore).reranker.score(QUESTION, TEXTS)


def test_nothing_that_a_count_needs_waits_for_the_reader(monkeypatch, tmp_path):
    is_at_reader, may_go_on, convert = threading.Event(), threading.Event(), loading.convert

    def slow_at_the_reader(name, on_event):
        if name == loading.READER:
            is_at_reader.set()
            assert may_go_on.wait(60)
        return convert(name, on_event)

    monkeypatch.setattr(loading, "convert", slow_at_the_reader)
    monkeypatch.setattr(loading, "converted_folder", lambda name: tmp_path / "not yet")
    monkeypatch.setattr(loading, "cache_folder", lambda part: tmp_path)
    monkeypatch.setattr(loading, "_loaded", {})
    models = Models(Settings(gpu=False), ignore)
    with ThreadPoolExecutor(1) as pool:
        first_start = pool.submit(models.fetch)
        assert is_at_reader.wait(60)
        models.fetch()
        assert models.embedder.embed_passages(TEXTS) and "the" in models.common_words
        assert not first_start.done()
        may_go_on.set()
