"""Turn a downloaded transformer into one with 8-bit weights for ONNX Runtime, once."""

import hashlib
import logging
import shutil
import warnings
from pathlib import Path
from typing import Any

from filelock import FileLock

from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent
from doctally.models.download import cache_folder

CONVERSION = 1  # raise it when `_convert` changes


def convert(folder: Path, head: str, on_event: OnEvent) -> Path:
    """The folder of the converted model, which is made once. `head` names a class of transformers."""
    cache = cache_folder("onnx")
    converted = cache / hashlib.sha256(f"{folder} {head} {CONVERSION}".encode()).hexdigest()[:16]
    if not converted.is_dir():
        on_event(Event("Preparing a model, which is done once"))
        try:
            with FileLock(cache / "lock"):
                scratch = cache / "scratch"  # always the same, so that what a killed process left is cleared
                shutil.rmtree(scratch, ignore_errors=True)
                if not converted.is_dir():
                    _convert(folder, head, scratch).rename(converted)
                    shutil.rmtree(scratch)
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
