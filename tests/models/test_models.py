"""The ways of running a model agree with each other."""

import numpy as np
import pytest
from pdfs import PROSE

from doctally import Settings
from doctally.events import ignore
from doctally.models import loading
from doctally.models.download import hub_model
from doctally.models.embedding import OtherEmbedder
from doctally.models.loading import Models
from doctally.settings import EMBEDDER

QUESTION = "Who keeps the lighthouse?"
TEXTS = [PROSE, "The lighthouse is kept by Marta Quillfeather.", "Total: 4,500"]


def test_eight_bit_vectors_fit_those_that_earlier_releases_stored(models):
    full = OtherEmbedder(hub_model(EMBEDDER, ignore), EMBEDDER, "cpu")
    assert min(map(np.dot, models.embedder.embed_passages(TEXTS), full.embed_passages(TEXTS))) > 0.97
    assert models.embedder.token_limit == full.token_limit
    assert models.embedder.count_tokens(TEXTS) == full.count_tokens(TEXTS)


def test_a_score_does_not_depend_on_the_other_texts():
    on_the_processor = Models(Settings(gpu=False), ignore).reranker
    assert on_the_processor.score(QUESTION, TEXTS) == [on_the_processor.score(QUESTION, [text])[0] for text in TEXTS]


@pytest.mark.parametrize(("device", "fails"), [("cpu", False), ("cuda:99", True)])
def test_the_gpus_batches_give_the_same_answers_and_a_failing_one_hands_over(monkeypatch, caplog, device, fails):
    """torch's "cpu" stands in for a GPU, which goes through the same code."""
    monkeypatch.setattr(loading, "find_gpu", lambda: device)
    gpu, cpu = Models(Settings(), ignore), Models(Settings(gpu=False), ignore)
    assert gpu.reranker.score(QUESTION, TEXTS) == pytest.approx(cpu.reranker.score(QUESTION, TEXTS), abs=0.5)
    assert min(map(np.dot, gpu.embedder.embed_passages(TEXTS), cpu.embedder.embed_passages(TEXTS))) > 0.97
    start, end, _ = gpu.reader.read(QUESTION, TEXTS[1]).best(0, len(TEXTS[1]))
    assert TEXTS[1][start:end].strip() == "Marta Quillfeather"
    assert ("The GPU failed" in caplog.text) == fails
