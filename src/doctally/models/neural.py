"""The two models that take a question and a text: the reranker and the reader."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from doctally.models.runtime import Runner

MAX_ANSWER_TOKENS = 48


class Reranker:
    def __init__(self, tokenizer: Tokenizer, runner: Runner) -> None:
        self._tokenizer, self._runner = tokenizer, runner

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        """Logits: about -11 for an unrelated text, above 0 for one that answers."""
        pairs = [self._tokenizer.encode(question, text) for text in texts]
        return [logits.item() for logits in self._runner.run(pairs)]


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
    def __init__(self, tokenizer: Tokenizer, runner: Runner) -> None:
        self._tokenizer, self._runner = tokenizer, runner

    def read(self, question: str, text: str) -> Marks:
        tokens = self._tokenizer.encode(question, text)
        starts, ends = self._runner.run([tokens])[0].T
        in_text = np.array([part == 1 for part in tokens.sequence_ids])
        return Marks(np.array(tokens.offsets)[in_text], (starts - starts[0])[in_text], (ends - ends[0])[in_text])
