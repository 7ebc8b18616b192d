"""The library's copies of its documents. Each is named by its SHA-256, with its real name noted beside it."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from doctally.reading.pdf.truncation import is_truncated
from doctally.store.folder import write_whole
from doctally.store.records import Document

DIGEST_LENGTH = 64
_UNLOCKED = ".unlocked"
_SAVED_BY_PDFIUM = b"\r\n%\xa1\xb3\xc5\xd7\r\n"  # its second line


def digest_of(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


class Originals:
    """An original goes by its file name, which is `Document.original`."""

    def __init__(self, library: Path) -> None:
        self._files, self._names = library / "originals", library / "names"

    def present(self) -> list[str]:
        paths = self._files.glob("[0-9a-f]" * DIGEST_LENGTH + "*")
        return sorted({path.name.removesuffix(_UNLOCKED) for path in paths})

    def as_added(self, original: str) -> Path:
        return self._files / original

    def unlocked(self, original: str) -> Path:
        """A locked PDF without its password, from which it is read again and its pages are shown."""
        return self._files / (original + _UNLOCKED)

    def readable(self, original: str) -> Path:
        return unlocked if (unlocked := self.unlocked(original)).is_file() else self.as_added(original)

    def is_intact(self, original: str) -> bool:
        path = self.as_added(original)
        return path.is_file() and digest_of(path) == original[:DIGEST_LENGTH]

    def reading_fault(self, document: Document) -> str | None:
        """Why the document cannot be read again: "missing" or "damaged"."""
        if (unlocked := self.unlocked(document.original)).is_file():
            return "damaged" if is_truncated(unlocked.read_bytes()) else None
        if document.is_locked or not self.as_added(document.original).is_file():
            return "missing"
        return None if self.is_intact(document.original) else "damaged"

    def name_of(self, original: str) -> str | None:
        path = self._names / original[:DIGEST_LENGTH]
        return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else None

    def keep(self, document: Document, content: Path, unlocked: bytes | None) -> None:
        write_whole(self.as_added(document.original), content.read_bytes())
        self.note_names([document])
        if unlocked:
            write_whole(self.unlocked(document.original), unlocked)

    def lacks_names(self) -> bool:
        """As after an upgrade, or in a backup of the database and the originals alone."""
        return self._files.is_dir() and not self._names.is_dir()

    def note_names(self, documents: Iterable[Document]) -> None:
        self._names.mkdir(0o700, exist_ok=True)
        for document in documents:
            write_whole(self._names / document.digest, document.name.encode())

    def delete(self, original: str) -> None:
        for path in (self.as_added(original), self.unlocked(original), self._names / original[:DIGEST_LENGTH]):
            path.unlink(missing_ok=True)

    def set_unlocked_apart(self, original: str) -> None:
        """Formats 1 and 2 kept a locked PDF's unlocked copy in the place of its original."""
        path = self.as_added(original)
        if path.is_file() and not self.is_intact(original):
            content = path.read_bytes()
            if _SAVED_BY_PDFIUM in content[:20] and not is_truncated(content):
                path.replace(self.unlocked(original))
