"""Add a file, and say what happened."""

from pathlib import Path

from doctally.events import OnEvent
from doctally.store.records import Document
from doctally.text.words import plural
from doctally.workspace.correcting import made_in
from doctally.workspace.workspace import Workspace


def add_and_describe(
    workspace: Workspace, path: Path, name: str, password: str | None, old: Document | None, on_event: OnEvent
) -> str:
    """`old` is the document that the file replaces."""
    known = {document.digest: document for document in workspace.documents()}
    corrections = len(made_in(workspace, old)) if old else 0
    document = workspace.add(path, password, bool(old), name=old.name if old else name, on_event=on_event)
    elsewhere = f" as {document.name}" if document.name != name else ""
    if twin := known.get(document.digest):
        restored = ", and its lost copy is restored" if twin.id != document.id else ""
        return f"{name} is already in the library{elsewhere}{restored}"
    if not old:
        return f"Added {name}{elsewhere} ({document.summary})"
    kept = len(made_in(workspace, document))
    fate = f", and kept {plural(kept, 'correction')}" if kept else ""
    if kept < corrections:
        fate += f"; dropped {plural(corrections - kept, 'correction')} whose item is gone"
    return f"Replaced {document.name} ({document.summary}){fate}"
