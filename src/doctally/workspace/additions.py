"""Add a file, and say what happened."""

from pathlib import Path
from typing import NamedTuple

from doctally.events import OnEvent
from doctally.ingest.batch import Batch, Expected
from doctally.library import tidy_name
from doctally.store.records import Document
from doctally.text.words import plural
from doctally.workspace.correcting import made_in
from doctally.workspace.workspace import Workspace

NO_TEXT = "Skipped {}: it is a picture with no legible text"


class Addition(NamedTuple):
    document: Document
    message: str


def expected(path: Path, password: str | None, old: Document | None) -> Expected:
    """`old` is the document that the file replaces, and whose name it takes."""
    return Expected(path, old.name if old else tidy_name(path.name), password)


def add_and_describe(
    workspace: Workspace, batch: Batch, path: Path, password: str | None, old: Document | None, on_event: OnEvent
) -> Addition:
    known = {document.digest: document for document in workspace.documents()}
    corrections = len(made_in(workspace, old)) if old else 0
    document = workspace.add_in(batch, expected(path, password, old), bool(old), on_event)
    name = path.name
    elsewhere = f" as {document.name}" if document.name != name else ""
    if twin := known.get(document.digest):
        restored = ", and its lost copy is restored" if twin.id != document.id else ""
        return Addition(document, f"{name} is already in the library{elsewhere}{restored}")
    if not old:
        return Addition(document, f"Added {name}{elsewhere} ({document.summary})")
    kept = len(made_in(workspace, document))
    fate = f", and kept {plural(kept, 'correction')}" if kept else ""
    if kept < corrections:
        fate += f"; dropped {plural(corrections - kept, 'correction')} whose item is gone"
    return Addition(document, f"Replaced {document.name} ({document.summary}){fate}")
