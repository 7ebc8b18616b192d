"""Where Chroma keeps a library's vectors: in its folder, or on a server."""

import hashlib
import os
import shutil
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from doctally.errors import DoctallyError
from doctally.network import is_loopback

if TYPE_CHECKING:
    import httpx

TIMEOUT = 5  # seconds
_connecting = threading.Lock()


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

    def scrub(self) -> None:
        """Chroma fills a new index's files with whatever was in the process's memory, such as a removed document.

        It reads them only once it has saved the index, which `index_metadata.pickle` shows.
        """
        for path in [*self.folder.glob("*/data_level0.bin"), *self.folder.glob("*/length.bin")]:
            if not path.with_name("index_metadata.pickle").exists() and any(content := path.read_bytes()):
                with path.open("r+b") as file:
                    file.write(bytes(len(content)))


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
        return _collection_of(socket.gethostname(), str(self.library))

    def stamp(self, embedder: str) -> str:
        return f"{embedder} {self.url} {self.collection}"

    def check(self) -> None:
        """Chroma's own client would wait for ever."""
        import httpx

        try:
            with self._http_client(timeout=TIMEOUT) as http:
                http.get(f"{self.url}/api/v2/heartbeat").raise_for_status()
        except httpx.HTTPError:
            raise DoctallyError(
                f"The Chroma server at {urlsplit(self.url).netloc} does not answer. Start it, or correct "
                "DOCTALLY_CHROMA_URL. Nothing is lost."
            ) from None

    def connect(self) -> Any:
        import chromadb
        import httpx
        from chromadb.api import fastapi

        parts, settings = urlsplit(self.url), chromadb.Settings(anonymized_telemetry=False)
        is_secure = parts.scheme == "https"
        # Chroma makes its own HTTP clients, and uses them at once. It has no setting for their proxy.
        with _connecting:
            vars(fastapi)["httpx"] = SimpleNamespace(Client=self._http_client)
            try:
                client = chromadb.HttpClient(
                    self.url, parts.port or (443 if is_secure else 80), is_secure, None, settings
                )
            finally:
                vars(fastapi)["httpx"] = httpx
        self._clear_former_places(client)
        return client

    def erase(self) -> None:
        with self.connect() as client:
            _delete(client, self.collection)

    def scrub(self) -> None:
        """The server's files are out of reach."""

    def _http_client(self, **options: Any) -> "httpx.Client":
        """What is meant for this machine takes no proxy."""
        import httpx

        return httpx.Client(trust_env=not is_loopback(self.url), **options)

    def _clear_former_places(self, client: Any) -> None:
        """Vectors left where the library once kept them would outlast the removal of their documents."""
        Embedded(self.library / "chroma").erase()
        note, here = self.library / "chroma-collection.txt", f"{socket.gethostname()}\n{self.library}"
        noted = os.fsdecode(note.read_bytes()) if note.exists() else ""
        if noted == here:
            return
        machine, _, folder = noted.partition("\n")
        is_a_copy = machine == socket.gethostname() and Path(folder, note.name).exists()
        if noted and not is_a_copy:
            _delete(client, _collection_of(machine, folder))
        note.write_bytes(os.fsencode(here))


def _collection_of(machine: str, folder: str) -> str:
    where = f"{machine} {folder}".encode(errors="replace")
    return f"doctally-{hashlib.sha256(where).hexdigest()[:16]}"


def _delete(client: Any, collection: str) -> None:
    from chromadb.errors import NotFoundError

    with suppress(NotFoundError):
        client.delete_collection(collection)
