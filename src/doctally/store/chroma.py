"""Where Chroma keeps a library's vectors: in its folder, or on a server."""

import hashlib
import shutil
import socket
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from doctally.errors import DoctallyError

TIMEOUT = 5  # seconds


@dataclass(frozen=True)
class Embedded:
    folder: Path
    collection = "chunks"
    is_shared = False

    def __str__(self) -> str:
        return str(self.folder)

    def stamp(self, embedder: str) -> str:
        """What SQLite notes as having built the vectors. Any other means that they are built again."""
        return embedder

    def check(self) -> None:
        """A folder is always there."""

    def connect(self) -> Any:
        import chromadb
        from chromadb.api.shared_system_client import SharedSystemClient

        try:
            return chromadb.PersistentClient(self.folder, chromadb.Settings(anonymized_telemetry=False))
        except Exception:
            # Chroma would hand the system that failed to start to every later client of this folder.
            SharedSystemClient._identifier_to_system.pop(str(self.folder), None)
            raise

    def erase(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


@dataclass(frozen=True)
class Remote:
    url: str
    library: Path
    is_shared = True  # so it may have lost the vectors since the last question

    def __str__(self) -> str:
        return self.url

    @property
    def collection(self) -> str:
        """By where the library is, so that a copy of it never writes to the original's."""
        where = f"{socket.gethostname()} {self.library}".encode(errors="replace")
        return f"doctally-{hashlib.sha256(where).hexdigest()[:16]}"

    def stamp(self, embedder: str) -> str:
        return f"{embedder} {self.url} {self.collection}"

    def check(self) -> None:
        """Chroma's own client would wait for ever."""
        import httpx

        try:
            httpx.get(f"{self.url}/api/v2/heartbeat", timeout=TIMEOUT).raise_for_status()
        except httpx.HTTPError:
            raise DoctallyError(
                f"The Chroma server at {urlsplit(self.url).netloc} does not answer. Start it, or correct "
                "DOCTALLY_CHROMA_URL. Nothing is lost."
            ) from None

    def connect(self) -> Any:
        import chromadb

        parts = urlsplit(self.url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return chromadb.HttpClient(
            self.url, port, parts.scheme == "https", settings=chromadb.Settings(anonymized_telemetry=False)
        )

    def erase(self) -> None:
        from chromadb.errors import NotFoundError

        with suppress(NotFoundError), self.connect() as client:
            client.delete_collection(self.collection)
