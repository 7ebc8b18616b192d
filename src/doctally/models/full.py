"""The models with their full weights, in torch: to be converted, to run on a GPU, or as an embedder of the user's.

torch takes seconds to import, so only the functions here import it.
"""

import platform
import re
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Encoding

from doctally.errors import DoctallyError
from doctally.models.embedding import MARKER_TOKENS, MAX_CHUNK_TOKENS
from doctally.models.runtime import MAX_TOKENS, for_documents

BATCH = 32
_lock = threading.Lock()  # a tokenizer of transformers fails when two threads use it at once, and so does Apple's GPU


@cache
def find_gpu() -> str | None:
    """The device that sentence-transformers chooses. It is asked only where the machine shows signs of a GPU."""
    is_apple = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    if not (is_apple or any(map(shutil.which, ("nvidia-smi", "rocm-smi", "amd-smi", "xpu-smi")))):
        return None
    from sentence_transformers.util import get_device_name

    return device if (device := get_device_name()) != "cpu" else None


def sentence_transformer(folder: Path, device: str, prompts: dict[str, str] | None = None) -> Any:
    from sentence_transformers import SentenceTransformer

    _hush()
    return SentenceTransformer(str(folder), device=device, prompts=prompts, local_files_only=True)


def cross_encoder(folder: Path, device: str) -> Any:
    from sentence_transformers import CrossEncoder

    _hush()
    as_text = {"split_special_tokens": True}  # "[SEP]" in a document is text
    return CrossEncoder(
        str(folder), device=device, max_length=MAX_TOKENS, processor_kwargs=as_text, local_files_only=True
    )


def question_answerer(folder: Path) -> tuple[Any, Any]:
    """The model and its tokenizer. sentence-transformers has no such kind of model."""
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    _hush()
    return AutoModelForQuestionAnswering.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)


def _hush() -> None:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


@contextmanager
def _using(device: str) -> Iterator[None]:
    with _lock:
        try:
            yield
        except (RuntimeError, AssertionError) as error:  # it is full, or this torch was not built for it
            if device == "cpu":
                raise
            cause = str(error).strip().partition("\n")[0][:160]
            raise DoctallyError(f"The GPU failed ({cause}). Set DOCTALLY_GPU=false to do without it.") from error


class FullEmbedder:
    def __init__(self, folder: Path, name: str, device: str) -> None:
        # The E5 models need these prefixes, and do not say so in their configuration.
        prompts = {"query": "query: ", "document": "passage: "} if re.search(r"\be5-", name) else None
        try:
            with _using(device):
                self._model, self._device = sentence_transformer(folder, device, prompts), device
        except (OSError, ValueError) as error:
            raise DoctallyError(f"{name} is not a sentence-transformers model with safetensors weights.") from error
        overhead = MARKER_TOKENS + self.count_tokens([self._model.prompts.get("document") or ""])[0]
        self.token_limit = min(self._model.max_seq_length or MAX_CHUNK_TOKENS, MAX_CHUNK_TOKENS) - overhead

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        with _lock:
            encoded = self._model.tokenizer(list(texts), add_special_tokens=False)["input_ids"] if texts else []
        return [len(tokens) for tokens in encoded]

    def embed_passages(self, texts: Sequence[str]) -> list[np.ndarray]:
        vectors: list[np.ndarray] = []
        for start in range(0, len(texts), BATCH):
            with _using(self._device):  # one batch at a time, so that a question need not wait for a whole file
                batch = self._model.encode_document(list(texts[start : start + BATCH]), normalize_embeddings=True)
            time.sleep(0.002)  # or this thread would take the lock again before a waiting one wakes
            vectors += list(np.asarray(batch, dtype=np.float32))
        return vectors

    def embed_queries(self, texts: Sequence[str]) -> list[np.ndarray]:
        with _using(self._device):
            return list(np.asarray(self._model.encode_query(list(texts), normalize_embeddings=True)))


class FullReranker:
    def __init__(self, folder: Path, device: str) -> None:
        with _using(device):
            self._model, self._device = cross_encoder(folder, device), device

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        """Logits, which this model's configuration asks for."""
        with _using(self._device):
            return [float(score) for score in self._model.predict([(question, text) for text in texts])]


class FullReaderRunner:
    def __init__(self, folder: Path, device: str) -> None:
        with _using(device):
            model, tokenizer = question_answerer(folder)
            self._model, self._device = model.to(device), device
        self.tokenizer = for_documents(tokenizer.backend_tokenizer)

    def run(self, inputs: Sequence[Encoding]) -> list[np.ndarray]:
        import torch

        with _using(self._device), torch.inference_mode():
            outputs = [self._model(torch.tensor([tokens.ids], device=self._device)) for tokens in inputs]
            return [torch.cat([own.start_logits, own.end_logits]).T.cpu().numpy() for own in outputs]
