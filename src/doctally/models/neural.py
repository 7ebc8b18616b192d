"""The three transformer models. Libraries are imported only when a model is built, as that takes seconds."""

import re
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from doctally.errors import DoctallyError
from doctally.models.runtime import PairModel, hush

BATCH = 16
MAX_CHUNK_TOKENS = 256  # longer passages blur retrieval, whatever the embedder could take
MAX_ANSWER_TOKENS = 48


class Embedder:
    def __init__(self, folder: Path, name: str) -> None:
        from sentence_transformers import SentenceTransformer

        hush()
        # The E5 models need these prefixes, and do not say so in their configuration.
        prompts = {"query": "query: ", "document": "passage: "} if re.search(r"\be5-", name) else None
        try:
            self._model = SentenceTransformer(str(folder), prompts=prompts, local_files_only=True)
        except (OSError, ValueError) as error:
            raise DoctallyError(f"{name} is not a sentence-transformers model with safetensors weights.") from error
        self._lock = threading.Lock()  # a fast tokenizer fails when two threads use it at once
        overhead = 2 + self.count_tokens([self._model.prompts.get("document") or ""])[0]
        self.token_limit = min(self._model.max_seq_length or MAX_CHUNK_TOKENS, MAX_CHUNK_TOKENS) - overhead

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        with self._lock:
            encoded = self._model.tokenizer(list(texts), add_special_tokens=False)["input_ids"] if texts else []
        return [len(tokens) for tokens in encoded]

    def embed_passages(self, texts: Sequence[str], on_progress: Callable[[float], None]) -> list[np.ndarray]:
        vectors: dict[int, np.ndarray] = {}
        by_length = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        for start in range(0, len(texts), BATCH):
            on_progress(start / len(texts))
            batch = by_length[start : start + BATCH]
            with self._lock:  # one batch at a time, so that a question need not wait for a whole file
                encoded = self._model.encode_document([texts[i] for i in batch], normalize_embeddings=True)
            time.sleep(0.002)  # or this thread would take the lock again before a waiting one wakes
            vectors.update(zip(batch, np.asarray(encoded, dtype=np.float32)))
        return [vectors[index] for index in range(len(texts))]

    def embed_queries(self, texts: Sequence[str]) -> np.ndarray:
        with self._lock:
            return np.asarray(self._model.encode_query(list(texts), normalize_embeddings=True))


class Reranker:
    def __init__(self, folder: Path) -> None:
        self._model = PairModel(folder)

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        """Logits: about -11 for an unrelated text, above 0 for one that answers."""
        return [float(self._model.run(question, text)[1][0][0]) for text in texts]


class Extract(NamedTuple):
    start: int  # in characters
    end: int
    margin: float  # by how much it beats "no answer here", in logits


class Marks(NamedTuple):
    """For each token of a text: its characters, and the logits that the answer starts and ends there."""

    offsets: np.ndarray
    starts: np.ndarray  # both less those of "no answer"
    ends: np.ndarray

    def best(self, start: int, end: int) -> Extract | None:
        """The likeliest answer within these characters."""
        inside = np.flatnonzero((self.offsets[:, 0] >= start) & (self.offsets[:, 1] <= end))
        if not len(inside):
            return None
        allowed = np.tril(np.triu(np.ones((len(inside), len(inside)), bool)), MAX_ANSWER_TOKENS)
        scores = np.where(allowed, self.starts[inside, None] + self.ends[None, inside], -np.inf)
        first, last = inside[list(divmod(int(scores.argmax()), len(inside)))]
        return Extract(int(self.offsets[first, 0]), int(self.offsets[last, 1]), float(scores.max()))


class Reader:
    def __init__(self, folder: Path) -> None:
        self._model = PairModel(folder)

    def read(self, question: str, text: str) -> Marks:
        tokens, (starts, ends) = self._model.run(question, text)
        in_text = np.array([part == 1 for part in tokens.sequence_ids])
        return Marks(np.array(tokens.offsets)[in_text], (starts - starts[0])[in_text], (ends - ends[0])[in_text])
