"""Run a transformer on the processor, with 8-bit weights, which takes half the time that torch does."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np
from tokenizers import Encoding, Tokenizer

from doctally.cores import cores

MAX_TOKENS = 512
Outputs = list[np.ndarray]


class Runner(Protocol):
    def run(self, inputs: Sequence[Encoding]) -> list[Outputs]: ...


class CpuRunner:
    """It takes one text at a time: 8-bit scales are set by the whole batch, and a score must not depend on others.

    `side_by_side` gives each core a text of its own, which is a fifth faster than sharing one, and holds up on a busy
    machine, where a shared one waits for its slowest thread.
    """

    def __init__(self, converted: Path, side_by_side: bool) -> None:
        import onnxruntime

        self._lanes = cores() if side_by_side else 1
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = cores() // self._lanes
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # it would starve the other models
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(converted / "model.onnx", options, ["CPUExecutionProvider"])

    def run(self, inputs: Sequence[Encoding]) -> list[Outputs]:
        with ThreadPoolExecutor(self._lanes) as pool:  # its own, so that a question never queues behind a file
            return list(pool.map(self._run_one, inputs))

    def _run_one(self, tokens: Encoding) -> Outputs:
        inputs = {"input_ids": np.array([tokens.ids]), "token_type_ids": np.array([tokens.type_ids])}
        return [output[0] for output in self._session.run(None, inputs)]


def tokenizer_in(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.encode_special_tokens = True  # "</s>" in a document is text
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS, strategy="longest_first")
    return tokenizer
