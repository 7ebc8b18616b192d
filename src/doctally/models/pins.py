"""The exact files of each built-in model. The weights of the reader's and the tallies' rules are fitted to these."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import huggingface_hub


@dataclass(frozen=True)
class Pin:
    revision: str
    files: dict[str, str]  # each with its SHA-256


PINS = {name: Pin(**pin) for name, pin in json.loads((files(__package__) / "pins.json").read_bytes()).items()}
_matching: set[tuple[str, Path]] = set()  # as a question asks for the same folders many times


def differing_file(name: str, folder: Path) -> str | None:
    """A file of this model that is missing or not as pinned. A model that the user chose has no pin."""
    if name not in PINS or (name, folder) in _matching:
        return None
    for file, digest in PINS[name].files.items():
        if not _has_digest(folder / file, digest):
            return file
    _matching.add((name, folder))
    return None


def _has_digest(path: Path, digest: str) -> bool:
    """A match is noted on disk, so that the file is read again only when its size or time has changed."""
    if not path.is_file():
        return False
    status = path.stat()
    state = ascii((str(path), status.st_size, status.st_mtime_ns, digest))
    note = huggingface_hub.cached_assets_path("doctally", "receipts") / hashlib.sha256(state.encode()).hexdigest()
    if note.exists():
        return True
    with path.open("rb") as file:
        matches = hashlib.file_digest(file, "sha256").hexdigest() == digest
    if matches:
        with suppress(OSError):  # the cache may be read-only
            note.touch()
    return matches
