"""The three transformer models. Each imports torch only when it is built, as that takes seconds.

Each also holds a lock: a fast tokenizer fails when two threads use it at once.
"""

import re
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from doctally.errors import DoctallyError

BATCH = 16
MAX_CHUNK_TOKENS = 256  # longer passages blur retrieval, whatever the embedder could take
MAX_QUESTION_TOKENS = 96
MAX_ANSWER_TOKENS = 48


def _hush() -> None:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


class Embedder:
    def __init__(self, folder: str, name: str) -> None:
        from sentence_transformers import SentenceTransformer

        _hush()
        # The E5 models need these prefixes, and do not say so in their configuration.
        prompts = {"query": "query: ", "document": "passage: "} if re.search(r"\be5-", name) else None
        try:
            self._model = SentenceTransformer(folder, prompts=prompts, local_files_only=True)
        except (OSError, ValueError) as error:
            raise DoctallyError(f"{name} is not a sentence-transformers model with safetensors weights.") from error
        self._lock = threading.Lock()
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
            vectors.update(zip(batch, np.asarray(encoded, dtype=np.float32)))
        return [vectors[index] for index in range(len(texts))]

    def embed_queries(self, texts: Sequence[str]) -> np.ndarray:
        with self._lock:
            return np.asarray(self._model.encode_query(list(texts), normalize_embeddings=True))


class Reranker:
    def __init__(self, folder: str, name: str) -> None:
        import torch
        from sentence_transformers import CrossEncoder

        _hush()
        self._model = CrossEncoder(folder, activation_fn=torch.nn.Identity(), local_files_only=True)
        self._lock = threading.Lock()

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        """Logits: about -11 for an unrelated text, above 0 for one that answers."""
        if not texts:
            return []
        with self._lock:
            return [float(s) for s in self._model.predict([(question, text) for text in texts], batch_size=8)]


class Extract(NamedTuple):
    start: int  # in characters
    end: int
    margin: float  # by how much it beats "no answer here", in logits


class Reader:
    def __init__(self, folder: str, name: str) -> None:
        from transformers import AutoModelForQuestionAnswering, AutoTokenizer

        _hush()
        self._tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)
        self._model = AutoModelForQuestionAnswering.from_pretrained(folder, local_files_only=True).eval()
        self._lock = threading.Lock()

    def read(self, question: str, text: str) -> Extract:
        """The stretch of the text that answers the question best."""
        import torch

        with self._lock, torch.inference_mode():
            asked = self._tokenizer(question, add_special_tokens=False)["input_ids"][:MAX_QUESTION_TOKENS]
            inputs = self._tokenizer(
                self._tokenizer.decode(asked),
                text,
                truncation="only_second",
                max_length=512,
                return_offsets_mapping=True,
                return_tensors="pt",
                split_special_tokens=True,  # "</s>" in a document is text
            )
            offsets = inputs.pop("offset_mapping")[0].tolist()
            output = self._model(**inputs)
        starts, ends = output.start_logits[0].numpy(), output.end_logits[0].numpy()
        in_text = np.array([part == 1 for part in inputs.sequence_ids(0)])
        allowed = np.tril(np.triu(np.outer(in_text, in_text)), MAX_ANSWER_TOKENS)
        scores = np.where(allowed, starts[:, None] + ends[None, :], -1e4)
        first, last = divmod(int(scores.argmax()), len(starts))
        return Extract(offsets[first][0], offsets[last][1], float(scores.max() - starts[0] - ends[0]))
