"""Texts into vectors."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from tokenizers import Tokenizer

from doctally.models.runtime import Runner

MAX_CHUNK_TOKENS = 256  # longer passages blur retrieval, whatever the embedder could take
MARKER_TOKENS = 2  # one at each end of a text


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
        means = [rows.mean(0) for rows in self._runner.run([self._tokenizer.encode(text) for text in texts])]
        return [mean / np.linalg.norm(mean) for mean in means]

    def embed_queries(self, texts: Sequence[str]) -> list[np.ndarray]:
        return self.embed_passages(texts)
