"""Run a transformer with 8-bit weights in ONNX Runtime, which takes half the time that torch does."""

import hashlib
import logging
import os
import tempfile
import threading
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent
from doctally.models.download import cache_folder

MAX_TOKENS = 512
CONVERSION = 1  # raise it when `_convert` changes


class PairModel:
    """A model that takes a question and a text.

    It takes one pair at a time, because 8-bit scales are set by the whole batch, and a score must not depend on
    its neighbours.
    """

    def __init__(self, converted: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(converted / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # "</s>" in a document is text
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS, strategy="longest_first")
        self._lock = threading.Lock()
        options, threads = onnxruntime.SessionOptions(), os.environ.get("OMP_NUM_THREADS", "")  # as torch does
        options.intra_op_num_threads = int(threads) if threads.isdigit() else 0
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # it would starve the other models
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(converted / "model.onnx", options, ["CPUExecutionProvider"])

    def run(self, question: str, text: str) -> tuple[Any, list[np.ndarray]]:
        """The pair's tokens, and the model's outputs."""
        with self._lock:
            tokens = self._tokenizer.encode(question, text)
        inputs = {"input_ids": np.array([tokens.ids]), "token_type_ids": np.array([tokens.type_ids])}
        return tokens, [output[0] for output in self._session.run(None, inputs)]


def convert(folder: Path, head: str, on_event: OnEvent) -> Path:
    """The folder of the converted model, which is made once. `head` names a class of transformers."""
    cache = cache_folder("onnx")
    converted = cache / hashlib.sha256(f"{folder} {head} {CONVERSION}".encode()).hexdigest()[:16]
    if not converted.is_dir():
        on_event(Event("Preparing a model, which is done once"))
        try:
            with FileLock(cache / "lock"), tempfile.TemporaryDirectory(dir=cache) as scratch:
                if not converted.is_dir():
                    _convert(folder, head, Path(scratch)).rename(converted)
        except OSError as error:
            raise DoctallyError(f"Could not prepare a model in {cache}: {error}") from error
    return converted


def _convert(folder: Path, head: str, scratch: Path) -> Path:
    import torch
    import transformers
    from onnxruntime.quantization import quantize_dynamic

    class Exported(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = getattr(transformers, head).from_pretrained(folder, attn_implementation="eager")

        def forward(self, input_ids: torch.Tensor, token_type_ids: torch.Tensor) -> Any:
            return self.model(input_ids=input_ids, token_type_ids=token_type_ids).to_tuple()

    hush()
    converted, full = scratch / "converted", scratch / "full.onnx"
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(converted)
    example = torch.full((1, 8), 100), torch.zeros((1, 8), dtype=torch.long)
    axes = {name: {1: "tokens"} for name in ("input_ids", "token_type_ids")}
    logging.disable(logging.WARNING)  # the quantiser gives advice through the root logger
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(Exported().eval(), example, full, input_names=[*axes], dynamic_axes=axes, dynamo=False)
            # Without reduce_range, sums overflow on processors that lack VNNI.
            quantize_dynamic(full, converted / "model.onnx", ["MatMul"], per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)
    return converted


def hush() -> None:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
