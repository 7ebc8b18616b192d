"""Texts into vectors: the built-in embedder, or any other that sentence-transformers loads."""

import re
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from tokenizers import Tokenizer

from doctally.errors import DoctallyError
from doctally.models.conversion import hush
from doctally.models.runtime import Runner

MAX_CHUNK_TOKENS = 256  # longer passages blur retrieval, whatever the embedder could take
MARKER_TOKENS = 2  # one at each end of a text
BATCH = 16


class Embedder(Protocol):
    token_limit: int

    def count_tokens(self, texts: Sequence[str]) -> list[int]: ...

    def embed_passages(self, texts: Sequence[str]) -> list[np.ndarray]: ...

    def embed_queries(self, texts: Sequence[str]) -> list[np.ndarray]: ...


class BuiltInEmbedder:
    """all-MiniLM-L6-v2, whose vector is the mean of its tokens' vectors."""

    token_limit = MAX_CHUNK_TOKENS - MARKER_TOKENS

    def __init__(self, tokenizer: Tokenizer, runner: Runner) -> None:
        self._tokenizer, self._runner = tokenizer, runner

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(self._tokenizer.encode(text, add_special_tokens=False)) for text in texts]

    def embed_passages(self, texts: Sequence[str]) -> list[np.ndarray]:
        means = [outputs[0].mean(0) for outputs in self._runner.run([self._tokenizer.encode(text) for text in texts])]
        return [mean / np.linalg.norm(mean) for mean in means]

    def embed_queries(self, texts: Sequence[str]) -> list[np.ndarray]:
        return self.embed_passages(texts)


class OtherEmbedder:
    """It keeps its full weights, as nobody has measured what 8 bits would cost it."""

    def __init__(self, folder: Path, name: str, device: str) -> None:
        from sentence_transformers import SentenceTransformer

        hush()
        # The E5 models need these prefixes, and do not say so in their configuration.
        prompts = {"query": "query: ", "document": "passage: "} if re.search(r"\be5-", name) else None
        try:
            self._model = SentenceTransformer(str(folder), device=device, prompts=prompts, local_files_only=True)
        except (OSError, ValueError) as error:
            raise DoctallyError(f"{name} is not a sentence-transformers model with safetensors weights.") from error
        self._lock = threading.Lock()  # its tokenizer fails when two threads use it at once
        overhead = MARKER_TOKENS + self.count_tokens([self._model.prompts.get("document") or ""])[0]
        self.token_limit = min(self._model.max_seq_length or MAX_CHUNK_TOKENS, MAX_CHUNK_TOKENS) - overhead

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        with self._lock:
            encoded = self._model.tokenizer(list(texts), add_special_tokens=False)["input_ids"] if texts else []
        return [len(tokens) for tokens in encoded]

    def embed_passages(self, texts: Sequence[str]) -> list[np.ndarray]:
        vectors: list[np.ndarray] = []
        for start in range(0, len(texts), BATCH):
            with self._lock:  # one batch at a time, so that a question need not wait for a whole file
                batch = self._model.encode_document(list(texts[start : start + BATCH]), normalize_embeddings=True)
            time.sleep(0.002)  # or this thread would take the lock again before a waiting one wakes
            vectors += list(np.asarray(batch, dtype=np.float32))
        return vectors

    def embed_queries(self, texts: Sequence[str]) -> list[np.ndarray]:
        with self._lock:
            return list(np.asarray(self._model.encode_query(list(texts), normalize_embeddings=True)))
