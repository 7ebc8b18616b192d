"""Run a transformer on a GPU, where torch finds one."""

import logging
import platform
import shutil
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tokenizers import Encoding

from doctally.models.conversion import hush
from doctally.models.runtime import Outputs, Runner

log = logging.getLogger(__name__)
BATCH = 32
_lock = threading.Lock()  # Apple's GPU crashes when two threads use it


@cache
def find_gpu() -> str | None:
    """torch takes seconds to import, so it is asked only where the machine shows signs of one."""
    is_apple = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    if not (is_apple or any(map(shutil.which, ("nvidia-smi", "rocm-smi", "amd-smi", "xpu-smi")))):
        return None
    import torch

    device = torch.accelerator.current_accelerator(check_available=True)
    return device.type if device else None


class GpuRunner:
    """A GPU that is full, or too old for this torch, hands over to `fallback` for good."""

    def __init__(self, folder: Path, head: str, device: str, fallback: Runner) -> None:
        import transformers

        hush()
        self._model = getattr(transformers, head).from_pretrained(folder).eval()
        self._device, self._fallback, self._has_failed = device, fallback, False

    def run(self, inputs: Sequence[Encoding]) -> list[Outputs]:
        if not self._has_failed:
            by_length = sorted(range(len(inputs)), key=lambda index: len(inputs[index]))
            batches = [by_length[start : start + BATCH] for start in range(0, len(inputs), BATCH)]
            try:
                done = {i: own for batch in batches for i, own in zip(batch, self._batch([inputs[i] for i in batch]))}
                return [done[index] for index in range(len(inputs))]
            except (RuntimeError, AssertionError) as error:  # the latter from a torch built without that GPU
                log.warning("The GPU failed, so the processor takes over: %s", error)
                self._has_failed = True
                with _lock:
                    self._model.to("cpu")  # which frees the GPU for others
        return self._fallback.run(inputs)

    def _batch(self, batch: Sequence[Encoding]) -> list[Outputs]:
        import torch

        width = max(map(len, batch))

        def padded(field: str, filler: int) -> torch.Tensor:
            return torch.tensor([getattr(own, field) + [filler] * (width - len(own)) for own in batch]).to(self._device)

        with _lock, torch.inference_mode():
            model = self._model.to(self._device)
            ids, mask = padded("ids", model.config.pad_token_id), padded("attention_mask", 0)
            outputs = model(input_ids=ids, attention_mask=mask, token_type_ids=padded("type_ids", 0)).to_tuple()
            arrays = [output.cpu().numpy() for output in outputs]
        return [[array[row, : len(own)] for array in arrays] for row, own in enumerate(batch)]
