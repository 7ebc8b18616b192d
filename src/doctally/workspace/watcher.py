"""Keep a folder's collection in step with the folder, which is only ever read.

Each document remembers the paths at which its content was last seen. That is all that a new watcher needs to tell
what was changed, moved or deleted while nobody watched.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from doctally.across import names
from doctally.errors import DoctallyError, NoTextError, PasswordError
from doctally.events import OnEvent
from doctally.ingest.intake import source_of
from doctally.library import tidy_name
from doctally.store import collections, records
from doctally.store.originals import digest_of
from doctally.store.records import Document
from doctally.text.words import printable
from doctally.workspace.additions import NO_TEXT, add_and_describe, expected
from doctally.workspace.folders import Listing, Settling, collection_of, is_inside, stamp_of
from doctally.workspace.workspace import Workspace

Report = Callable[[str | DoctallyError], None]
Progress = Callable[[str], AbstractContextManager[OnEvent]]  # given a title


class Watcher:
    def __init__(
        self, workspace: Workspace, folder: Path, password: str | None, report: Report, progress: Progress
    ) -> None:
        self.folder = folder.resolve()
        if not self.folder.is_dir():
            raise DoctallyError(f"Cannot watch {folder}: it is not a folder.")
        if self.folder.is_relative_to(workspace.folder):
            raise DoctallyError(f"Cannot watch {folder}: it belongs to the library. Give --home another folder.")
        self.collection = collection_of(self.folder)
        self._workspace, self._password, self._report, self._progress = workspace, password, report, progress
        self._settling = Settling()
        self._digests: dict[str, str] = {}  # of the settled files, by path; "" for one that could not be read
        self._device: int | None = None  # on which the folder last had files
        self._is_away = False

    def step(self, listing: Listing, now: float) -> bool:
        """Act on what has settled in the folder by `now`, in seconds. Return whether anything had."""
        if not self._is_there(listing) or not (changes := self._settling.changes_in(listing, now)):
            return False
        for path in changes:
            if path in listing.files:
                self._digests[path] = _digest_at(path)
            else:
                del self._digests[path]
        self._follow_files(listing)  # first, so that a document whose file has moved is not replaced
        known = {document.digest for document in self._workspace.documents()}
        if due := [path for path in changes if path in listing.files and self._digests[path] not in known]:
            self._add(due, listing)
            self._follow_files(listing)
        return True

    def _is_there(self, listing: Listing) -> bool:
        """A share that is not mounted leaves an empty folder, so emptiness counts only on the device that had files."""
        if listing.files:
            self._device = listing.device
        is_away = listing.device is None or listing.device != self._device
        if is_away and not self._is_away:
            self._report(f"{self.folder} is empty or out of reach. Its collection stays as it is until files appear.")
        self._is_away = is_away
        return not is_away

    def _add(self, paths: Sequence[str], listing: Listing) -> None:
        oldest_first = sorted(self._workspace.documents(), key=lambda document: (document.added, document.id))
        last_at = {path: document for document in oldest_first for path in document.paths}
        versions = [last_at.get(printable(path)) for path in paths]
        queue = [expected(Path(path), self._password, old) for path, old in zip(paths, versions)]
        with self._workspace.batch() as batch:
            for number, (path, old) in enumerate(zip(paths, versions)):
                batch.expect(queue[number:])
                if _has_changed_since(listing, path):  # while earlier files were read; it will settle again
                    continue
                if self._workspace.with_digest(self._digests[path]):  # an earlier file had the same content
                    continue
                old = old and self._replaceable(old)
                try:
                    with self._progress(f"[{number + 1}/{len(paths)}] {Path(path).name}") as on_event:
                        added = add_and_describe(self._workspace, batch, Path(path), self._password, old, on_event)
                except DoctallyError as error:
                    self._report(_failure(error, path, old))
                    continue
                self._digests[path] = added.document.digest
                self._collect([added.document])
                self._report(added.message)

    def _replaceable(self, old: Document) -> Document | None:
        """Return the document as it is now, unless it is gone, or a file outside the folder still has its content."""
        if any(not self._holds(path) and _digest_at(path) == old.digest for path in old.paths):
            return None
        return self._workspace.with_digest(old.digest)

    def _follow_files(self, listing: Listing) -> None:
        """Note where each document's content is now. The collection gains those that are here, and loses the gone."""
        documents = self._workspace.documents()
        known = {document.digest for document in documents}
        files_with = defaultdict(list)
        for path, digest in sorted(self._digests.items()):
            if path in listing.files or listing.hides(path):
                files_with[digest].append(printable(path))
        # A file that is still being written, or whose new version is not read, holds on to its document.
        unread = [path for path, digest in self._digests.items() if digest not in known]
        undecided = {*map(printable, [*self._settling.changing, *unread])}
        members = []
        for document in documents:
            before = [path for path in document.paths if self._holds(path)]
            now = files_with[document.digest] or [path for path in before if path in undecided or listing.hides(path)]
            if set(now) != set(before):
                self._move(document, before, now)
            if now:
                members.append(document)
        if members:
            self._collect(members)

    def _collect(self, documents: Sequence[Document]) -> None:
        """Put documents into the collection by their digests, as somebody may rename or remove one meanwhile."""
        collection = self._workspace.collections.add(self.collection)
        with self._workspace.writing() as db:
            collections.add(db, collection.id, [document.digest for document in documents])

    def _move(self, document: Document, before: Sequence[str], now: Sequence[str]) -> None:
        """Store and report that a document's content, which was at the paths `before`, is `now` at these."""
        new, gone = [path for path in now if path not in before], [path for path in before if path not in now]
        if not now:
            self._take_out(document, gone[0])
        elif gone:
            document = self._named_after(document, gone, now[0])
            if new:
                self._report(f"{self._shown(gone[0])} has moved to {self._shown(new.pop(0))}")
        for path in (path for path in new if source_of(Path(path)) != document.source):  # or it links to the source
            self._report(f"{self._shown(path)} is already in the library as {document.name}")
        paths = [path for path in dict.fromkeys([*document.paths, *now]) if path not in gone]
        with self._workspace.writing() as db:
            records.set_paths(db, document.digest, paths)

    def _take_out(self, document: Document, path: str) -> None:
        with self._workspace.writing() as db:
            collection = names.find(self.collection, collections.every(db))
            was_in_it = collection and collections.take_out(db, collection.id, document.digest)
        if was_in_it:
            fate = f"{document.name} has left the collection, and stays in the library"
            self._report(f"{self._shown(path)} is gone or has other content: {fate}")

    def _named_after(self, document: Document, old_paths: Sequence[str], path: str) -> Document:
        """Rename a document with its file, unless the user has named it, or the name is taken."""
        if document.name in (tidy_name(Path(old).name) for old in old_paths):
            with suppress(DoctallyError):
                return self._workspace.rename(document.name, Path(path).name)
        return document

    def _holds(self, path: str) -> bool:
        return is_inside(path, printable(str(self.folder)))

    def _shown(self, path: str) -> str:
        return str(Path(path).relative_to(printable(str(self.folder))))


def _digest_at(path: str) -> str:
    with suppress(OSError):
        if Path(path).is_file():
            return digest_of(Path(path))
    return ""


def _has_changed_since(listing: Listing, path: str) -> bool:
    with suppress(OSError):
        return stamp_of(path) != listing.files[path]
    return True


def _failure(error: DoctallyError, path: str, old: Document | None) -> str | DoctallyError:
    if isinstance(error, NoTextError) and not old:
        return NO_TEXT.format(Path(path).name)
    advice = " Give it with --password, or add the file in the app." * isinstance(error, PasswordError)
    kept = " The library keeps its earlier version." * bool(old)
    return DoctallyError(f"{error}{advice}{kept} It is tried again when it changes.")
