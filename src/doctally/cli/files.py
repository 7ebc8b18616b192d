"""Which files `doctally add` takes, and which document each of them replaces."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from doctally.ingest.intake import source_of
from doctally.library import Library, tidy_name
from doctally.store.originals import digest_of
from doctally.store.records import Document
from doctally.workspace.folders import collection_of, listing_of


def files_in(path: Path, library: Path) -> list[Path]:
    """Return a folder's documents, or else the path itself."""
    return sorted(map(Path, listing_of(path, library).files)) or [path]


def put_in_collection(library: Library, document: Document, folder: Path) -> str:
    """Returns the name of the folder's collection."""
    return library.collections.add(collection_of(folder), [document.name]).name


def older_versions(files: Sequence[Path], present: Sequence[Document]) -> dict[Path, Document]:
    """The document that came from the same path, or else the one of the same name.

    It is never one that another of these files stands for: 2025/report.pdf is no version of 2024/report.pdf.
    """
    digests = {}
    for file in files:
        with suppress(OSError):  # adding it will report that
            if file.is_file():
                digests[file] = digest_of(file)
    given, known = set(digests.values()), {document.digest for document in present}
    changed = [file for file, digest in digests.items() if digest not in known]
    free = [document for document in present if document.digest not in given]
    # Of several documents from one path, the one that has the file's own name is first in line.
    free.sort(key=lambda document: document.name != Path(document.source).name)
    versions = {}
    for file in changed:
        source = source_of(file)
        if version := next((document for document in free if document.source == source), None):
            versions[file] = version
            free.remove(version)
    by_name = {document.name.casefold(): document for document in free}
    for file in changed:
        if file not in versions and (version := by_name.pop(tidy_name(file.name).casefold(), None)):
            versions[file] = version
    return versions
