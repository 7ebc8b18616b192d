"""What Doctally makes from the downloaded models, once. It is kept beside them, in Hugging Face's cache."""

import shutil
from collections.abc import Callable
from pathlib import Path

import huggingface_hub
from filelock import FileLock

from doctally.errors import DoctallyError


def cache_folder(part: str) -> Path:
    return huggingface_hub.cached_assets_path("doctally", part)


def make_once(folder: Path, fill: Callable[[Path], object]) -> None:
    """The folder appears whole or not at all, also where several threads or processes ask for it."""
    scratch = folder.with_name("scratch")  # always the same, so that what a killed process left is cleared
    try:
        with FileLock(folder.with_name("lock")):
            if not folder.is_dir():
                shutil.rmtree(scratch, ignore_errors=True)
                scratch.mkdir()
                fill(scratch)
                scratch.rename(folder)
    except OSError as error:
        raise DoctallyError(f"Could not prepare a model in {folder.parent}: {error}") from error
