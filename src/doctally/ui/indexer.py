"""Index uploads in the background. A click restarts Streamlit's script, and must not stop the work."""

import logging
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from doctally.errors import DoctallyError, PasswordError
from doctally.events import Event
from doctally.library import Library
from doctally.models.loading import Models

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Job:
    name: str
    content: bytes = field(repr=False)
    state: Literal["working", "done", "locked", "failed"] = "working"
    message: str = "Waiting"
    fraction: float = 0.0

    def report(self, event: Event) -> None:
        self.message, self.fraction = event.message, event.fraction or 0.0


class Indexer:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._worker = ThreadPoolExecutor(1)

    def submit(self, job: Job, password: str | None = None) -> Job:
        job.state, job.message = "working", "Waiting"
        self._worker.submit(self._index, job, password)
        return job

    def _index(self, job: Job, password: str | None) -> None:
        try:
            known = {document.digest for document in self._library.documents()}
            with tempfile.TemporaryDirectory(prefix="doctally-") as folder:
                path = Path(folder, _file_name(job.name))
                path.write_bytes(job.content)
                document = self._library.add(path, password, on_event=job.report)
            twin = document.digest in known
            message = (
                f"Already in the library as {document.name}" if twin else f"Added {document.name} ({document.summary})"
            )
            job.message, job.content, job.state = message, b"", "done"
        except PasswordError as error:
            job.message, job.state = str(error), "locked"
        except Exception as error:
            if not isinstance(error, DoctallyError):
                log.exception("Indexing failed")
            message = str(error) if isinstance(error, DoctallyError) else f"Cannot add {job.name}: {error}"
            job.message, job.content, job.state = message, b"", "failed"


def _file_name(name: str) -> str:
    """The browser's word for it, made safe to create."""
    path = Path(name.replace("\\", "_").replace("/", "_").replace("\0", "").strip(". ") or "upload")
    return path.stem.encode()[:230].decode(errors="ignore") + path.suffix[:12]


def warm_up(embedder: str) -> Job:
    """Fetch and load the models while the user looks around."""
    job = Job("Models", b"", message="Loading models")

    def load() -> None:
        try:
            models = Models(embedder, job.report)
            _ = models.embedder, models.nlp, models.reranker, models.reader
            job.state = "done"
        except DoctallyError as error:
            job.message, job.state = str(error), "failed"

    threading.Thread(target=load, daemon=True).start()
    return job
