"""Prepare files on a Dask cluster. Its workers get each file, and its password."""

import logging
import tempfile
import time
import warnings
from concurrent.futures import CancelledError, Future, wait
from pathlib import Path

from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent, ignore
from doctally.indexing.index import INGEST_VERSION
from doctally.ingest.preparing import Prepared, Task, prepare_file
from doctally.records import RECORDS_VERSION
from doctally.settings import Settings

CONNECT_SECONDS = 10
TICK = 0.5  # seconds between two looks at the cluster
VERSIONS = INGEST_VERSION, RECORDS_VERSION


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise DoctallyError('DOCTALLY_DASK_URL needs Dask. Install it with: pip install ".[dask]"') from None

        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # its failures become our own messages
        self._address = address
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, RuntimeError) as error:
            raise self._failure("does not answer") from error
        self._executor = self._client.get_executor(pure=False)
        self._had_a_worker_at = time.monotonic()  # kept, so that a folder does not wait once for each file
        self.count = max(self._threads(), 1)

    def start(self, copy: Path, task: Task) -> "Future[Prepared]":
        # Embedding is what a cluster is best used for, so no vectors are left for this machine to make.
        sent = task._replace(settings=for_workers(task.settings), vectors_may_follow=False)
        if self._client.status != "running":
            raise self._failure("no longer answers")
        with warnings.catch_warnings(action="ignore"):  # Dask would advise scattering, which a lost worker breaks
            return self._executor.submit(_prepare_sent, copy.read_bytes(), copy.name, sent, VERSIONS)

    def result(self, future: "Future[Prepared]", copy: Path, task: Task, on_event: OnEvent) -> Prepared:
        """Where a worker is lost, Dask gives its file to another. It would wait for ever if none is left."""
        while not wait([future], TICK).done and not future.cancelled():
            if self._threads():
                self._had_a_worker_at = time.monotonic()
                on_event(Event("Indexing on the cluster"))
            elif time.monotonic() - self._had_a_worker_at > task.settings.page_timeout:
                raise self._failure(f"has had no worker for {task.settings.page_timeout:g} seconds")
            else:
                on_event(Event("Waiting for a worker of the cluster"))
        try:
            return future.result()
        except DoctallyError:
            raise
        except CancelledError:
            raise self._failure("no longer answers") from None
        except Exception as error:  # whatever a worker may suffer, such as a lack of memory or of Doctally
            cause = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
            raise DoctallyError(f"The Dask cluster failed on {task.name} ({cause}).") from error

    def close(self) -> None:
        self._client.close()

    def _threads(self) -> int:
        try:
            return int(sum(self._client.nthreads().values()))
        except Exception as error:  # Dask has no common error for a scheduler that is gone
            raise self._failure("no longer answers") from error

    def _failure(self, what: str) -> DoctallyError:
        return DoctallyError(f"The Dask cluster at {self._address} {what}. Start it, or correct DOCTALLY_DASK_URL.")


def for_workers(settings: Settings) -> Settings:
    """Only what they need, so that no key leaves this machine."""
    needed = settings.model_dump(include={"embedder", "gpu", "max_file_mb", "max_pages", "page_timeout"})
    return Settings.model_construct(**needed)


def _prepare_sent(content: bytes, file_name: str, task: Task, versions: tuple[int, int]) -> Prepared:
    if versions != VERSIONS:
        raise DoctallyError("A worker of the Dask cluster has another version of Doctally. Install the same on all.")
    with tempfile.TemporaryDirectory(prefix="doctally-") as folder:
        (copy := Path(folder, file_name)).write_bytes(content)
        return prepare_file(copy, task, ignore)
