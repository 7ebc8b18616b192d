"""What the tests of the store share."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from browsers import free_port, wait_for
from pdfs import flow

from doctally import Settings
from doctally.indexing.index import INGEST_VERSION
from doctally.settings import EMBEDDER
from doctally.store.records import Document

QUESTION = "Who keeps the lighthouse?"


def note(path, keeper="Marta Quillfeather", **options):
    return flow(path, f"The lighthouse is kept by {keeper}. It was built in Plymouth.", **options)


def names(library):
    return [document.name for document in library.documents()]


def document_of(name, digest):
    return Document(name, 1, digest=digest, original=f"{digest}.pdf", ingest_version=INGEST_VERSION, embedder=EMBEDDER)


class ChromaServer:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.settings = Settings(chroma_url=f"http://127.0.0.1:{self.port}")

    def start(self):
        command = [Path(sys.executable).with_name("chroma"), "run", "--path", self.folder, "--host", "127.0.0.1"]
        self.process = subprocess.Popen([*command, "--port", str(self.port)], stdout=subprocess.DEVNULL)
        wait_for(self.port)

    def stop(self):
        self.process.kill()
        self.process.wait()


def stored_rows(home):
    """All that was derived from the library's files."""
    with closing(sqlite3.connect(home / "library.sqlite3")) as db:
        return [db.execute(f"SELECT * FROM {table}").fetchall() for table in ("blocks", "chunks", "mentions")] + [
            db.execute("SELECT id, summary FROM record_sets WHERE position >= 0 ORDER BY id").fetchall()
        ]
