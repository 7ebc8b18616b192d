"""Uploaded files on disk, from their arrival until they are added or given up, so that a restart loses none."""

import hashlib
import json
import os
import secrets
import shutil
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from doctally.ingest.batch import name_of_copy
from doctally.library import tidy_name

_RECORD = "upload.json"


@dataclass(frozen=True)
class Upload:
    folder: Path  # its own, named so that folders sort by arrival
    name: str
    digest: str
    size: int
    collection: str = ""  # that it goes into, as it came in a folder
    # What the user chose when its name was taken.
    replaces: str | None = None  # the digest of the document that may go
    keeps_both: bool = False

    @property
    def content(self) -> Path:
        return self.folder / name_of_copy(self.name)


def keep(folder: Path, name: str, content: bytes, collection: str = "") -> Upload:
    own = folder / f"{time.time_ns()}-{secrets.token_hex(4)}"
    upload = Upload(own, tidy_name(name) or "upload", hashlib.sha256(content).hexdigest(), len(content), collection)
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        own.mkdir(mode=0o700)
        _write(upload.content, content)
        save(upload)  # last, so that a folder with a record holds the whole file
    except OSError:
        discard(upload)
        raise
    return upload


def save(upload: Upload) -> None:
    record = {key: value for key, value in asdict(upload).items() if key != "folder"}
    _write(upload.folder / "draft", json.dumps(record).encode())
    (upload.folder / "draft").replace(upload.folder / _RECORD)


def discard(upload: Upload) -> None:
    shutil.rmtree(upload.folder, ignore_errors=True)


def left_in(folder: Path) -> list[Upload]:
    """The uploads that an earlier server did not finish, oldest first. What it left half written is deleted."""
    uploads = []
    for own in sorted(folder.glob("*-*")):
        try:
            uploads.append(Upload(own, **json.loads((own / _RECORD).read_bytes())))
        except (OSError, ValueError):
            shutil.rmtree(own, ignore_errors=True)
    return uploads


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
