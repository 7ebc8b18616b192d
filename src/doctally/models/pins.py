"""The exact files of each built-in model. The weights of the reader's and the tallies' rules are fitted to these."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "deepset/roberta-base-squad2"
SPACY_MODEL = "en_core_web_sm"


@dataclass(frozen=True)
class Pin:
    revision: str
    files: dict[str, str]  # each with its SHA-256


PINS = {name: Pin(**pin) for name, pin in json.loads((files(__package__) / "pins.json").read_bytes()).items()}


def differing_file(name: str, folder: Path, only: Sequence[str] = ()) -> str | None:
    """A file of this model that is missing or not as pinned. A model that the user chose has no pin."""
    pinned = PINS[name].files if name in PINS else {}
    for file in only or pinned:
        path = folder / file
        if not path.is_file() or _digest(path, path.stat().st_size, path.stat().st_mtime_ns) != pinned[file]:
            return file
    return None


@cache
def _digest(path: Path, size: int, changed_at: int) -> str:
    """A file is read again only when its size or its time has changed."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
