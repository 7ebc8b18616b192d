"""Run a transformer on the processor, with 8-bit weights, which takes half the time that torch does."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np
from tokenizers import Encoding, Tokenizer

from doctally.cores import cores

MAX_TOKENS = 512


class Runner(Protocol):
    def run(self, inputs: Sequence[Encoding]) -> list[np.ndarray]: ...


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
        # The graph is written as it should run. The runtime's fused layer norm would take twice the time.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(converted / "model.onnx", options, ["CPUExecutionProvider"])

    def run(self, inputs: Sequence[Encoding]) -> list[np.ndarray]:
        if len(inputs) == 1:
            return [self._run_one(inputs[0])]
        with ThreadPoolExecutor(self._lanes) as pool:  # its own, so that a question never queues behind a file
            return list(pool.map(self._run_one, inputs))

    def _run_one(self, tokens: Encoding) -> np.ndarray:
        inputs = {"input_ids": np.array(tokens.ids), "token_type_ids": np.array(tokens.type_ids)}
        return self._session.run(None, inputs)[0]


def for_documents(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.encode_special_tokens = True  # "</s>" in a document is text
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS, strategy="longest_first")
    return tokenizer
