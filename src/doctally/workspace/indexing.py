"""The page's queue of uploads and re-indexing. Files are stored one at a time, and read ahead where that pays."""

import secrets
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from doctally.across import collection_for
from doctally.errors import DoctallyError, PasswordError
from doctally.events import OnEvent
from doctally.ingest.batch import Batch, Expected
from doctally.store.records import Document
from doctally.text.words import plural
from doctally.workspace import correcting, waiting
from doctally.workspace.jobs import Job
from doctally.workspace.waiting import Upload
from doctally.workspace.workspace import Workspace

NEWS_FOR = 120  # seconds after the last file, for which good news is kept
STOP_SECONDS = 5  # that a stopping server waits for the work in hand to be given up
_EMBEDDING = "Ready to count"


@dataclass(frozen=True)
class Outcome:
    message: str
    document: Document
    is_warning: bool = False


@dataclass(frozen=True)
class NameTaken:
    by: Document


@dataclass(frozen=True)
class Locked:
    message: str
    is_known: bool  # its document is in the library, and only a lost copy needs the password


@dataclass(frozen=True)
class Entry:
    """One file in the list. It keeps its id and its place when an answer gives it a new job."""

    job: Job
    upload: Upload | None = None  # None where nothing waits on disk, as for re-indexing
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def question(self) -> NameTaken | Locked | None:
        result = self.job.result
        return result if isinstance(result, NameTaken | Locked) and not self.job.is_unwanted else None

    @property
    def outcome(self) -> Outcome | None:
        return self.job.result if isinstance(self.job.result, Outcome) else None

    @property
    def is_over(self) -> bool:
        return not self.job.is_busy and not self.question

    @property
    def is_problem(self) -> bool:
        return self.job.state == "failed" or bool(self.outcome and self.outcome.is_warning)


class Indexer:
    def __init__(self, workspace: Workspace, on_change: Callable[[], None] = lambda: None) -> None:
        """`on_change` is called when a document has been added or read again."""
        self._on_change = on_change
        self._workspace, self._folder = workspace, workspace.folder / "uploads"
        self._lock = threading.RLock()
        self._entries: dict[str, Entry] = {}
        self._last: Job | None = None
        self._batch: Batch | None = None  # while files wait
        self._is_stopped = False
        for upload in waiting.left_in(self._folder):
            self._list(Entry(self._adding(upload), upload))
        for document in workspace.documents():
            if document.lacks_vectors and document.ingest_version:  # the last server did not get that far
                self._queue_vectors(document)

    def entries(self) -> list[Entry]:
        """In the order of arrival."""
        with self._lock:
            return list(self._entries.values())

    def add(self, name: str, content: bytes, folder: str = "") -> Entry:
        """The `folder` that it came in becomes a collection."""
        try:
            upload = waiting.keep(self._folder, name, content, collection_for(folder))
        except OSError as error:
            refusal = DoctallyError(f"Cannot store {name} in the library's folder: {error.strerror or error}.")
            return self._list(Entry(Job(name, partial(_fail, refusal))))
        with self._lock:
            # This is another try at a file of that name, so what went wrong before is no news any more.
            self.dismiss(*(own for own in self.entries() if own.job.name == upload.name and not own.outcome))
            return self._list(Entry(self._adding(upload), upload))

    def reindex(self, document: Document) -> Entry:
        def work(on_event: OnEvent) -> Outcome:
            current = self._workspace.with_digest(document.digest) or document  # it may have been renamed meanwhile
            renewed = self._workspace.reindex(current.name, on_event=on_event)
            self._on_change()
            return Outcome(f"Read {renewed.name} again", renewed)

        return self._list(Entry(self._queued(document.name, work)))

    def unlock(self, entry: Entry, password: str) -> None:
        assert entry.upload
        self._try_again(entry, entry.upload, password)

    def replace(self, entry: Entry) -> None:
        """Only the document that the question showed may go. If another has the name by then, it is asked again."""
        assert entry.upload and isinstance(entry.question, NameTaken)
        self._try_again(entry, replace(entry.upload, replaces=entry.question.by.digest))

    def keep_both(self, entry: Entry) -> None:
        assert entry.upload
        self._try_again(entry, replace(entry.upload, keeps_both=True))

    def skip(self, entry: Entry) -> None:
        """Answer a question by giving the file up."""
        assert entry.upload
        with self._lock:
            if self._is_current(entry):
                del self._entries[entry.id]
                waiting.discard(entry.upload)

    def cancel(self, *entries: Entry) -> None:
        for entry in reversed(entries):  # or the next would start when the first ends
            entry.job.cancel()
            if entry.upload and entry.job.is_unwanted:
                waiting.discard(entry.upload)
        self._queued("", lambda _: self._close_idle_batch())  # it may be open for a job that now never starts

    def stop(self) -> None:
        """End all work, and leave the files that are not added yet on disk, for the next server."""
        self._is_stopped = True
        for entry in reversed(self.entries()):
            entry.job.cancel()
        self._queued("", lambda _: self._close_idle_batch()).wait(STOP_SECONDS)

    def dismiss(self, *entries: Entry) -> None:
        """Take those that are over off the list. Files that wait for their turn or for an answer stay."""
        with self._lock:
            for entry in entries:
                if entry.is_over and self._is_current(entry):
                    del self._entries[entry.id]

    def refresh(self) -> None:
        """Drop the reports, and reconsider the questions, that time or a change to the library has overtaken."""
        entries = self.entries()
        is_stale = all(time.monotonic() - entry.job.ended_at > NEWS_FOR for entry in entries)
        ended = [entry for entry in entries if not entry.job.is_busy]
        documents = self._workspace.documents() if ended else []  # read afterwards, so that they show what ended
        names = {document.digest: document.name for document in documents}

        def has_changed(document: Document) -> bool:
            return names.get(document.digest) != document.name

        for entry in ended:
            if entry.question and entry.upload:
                is_known = entry.upload.digest in names
                if isinstance(entry.question, NameTaken):
                    is_overtaken = is_known or has_changed(entry.question.by)
                else:
                    is_overtaken = is_known != entry.question.is_known
                if is_overtaken:
                    self._try_again(entry, entry.upload)
            elif (entry.outcome and has_changed(entry.outcome.document)) or (is_stale and not entry.is_problem):
                self.dismiss(entry)

    def _is_current(self, entry: Entry) -> bool:
        """A second click, or somebody else's page, may answer a question that is answered already."""
        return self._entries.get(entry.id) is entry

    def _try_again(self, entry: Entry, upload: Upload, password: str | None = None) -> None:
        with self._lock:
            if self._is_current(entry):
                with suppress(OSError):  # the answer still holds for this try, and a restart would ask again
                    waiting.save(upload)
                self._list(Entry(self._adding(upload, password), upload, entry.id))

    def _list(self, entry: Entry) -> Entry:
        with self._lock:
            self._entries[entry.id] = entry
        return entry

    def _queued(self, name: str, work: Callable[[OnEvent], object]) -> Job:
        with self._lock:
            self._last = Job(name, work, after=self._last)
            return self._last

    def _adding(self, upload: Upload, password: str | None = None) -> Job:
        def work(on_event: OnEvent) -> Outcome | NameTaken | Locked:
            result = None
            try:
                self._workspace.promise_vectors(upload.digest)
                self._batch = self._batch or self._workspace.batch(vectors_may_follow=True)
                self._batch.expect([Expected(upload.content, upload.name, password), *self._waiting_beside(upload)])
                result = _add(self._workspace, self._batch, upload, password, on_event)
                if isinstance(result, Outcome):
                    if upload.collection:
                        self._workspace.collections.add(upload.collection, [result.document.name])
                    self._on_change()
                return result
            finally:
                if isinstance(result, Outcome) or not (result or self._is_stopped):
                    waiting.discard(upload)
                if isinstance(result, Outcome) and result.document.lacks_vectors:
                    self._queue_vectors(result.document)
                else:
                    self._workspace.take_back_promise(upload.digest)
                self._close_idle_batch(beside=upload)

        return self._queued(upload.name, work)

    def _close_idle_batch(self, beside: Upload | None = None) -> None:
        """Its processes end, and its copies of the files go. Only a job may call this, as they take turns."""
        if self._batch and not self._waiting_beside(beside):
            self._batch.close()
            self._batch = None

    def _waiting_beside(self, upload: Upload | None) -> list[Expected]:
        busy = (entry.upload for entry in self.entries() if entry.upload and entry.job.is_busy)
        return [Expected(other.content, other.name) for other in busy if not upload or other.folder != upload.folder]

    def _queue_vectors(self, document: Document) -> None:
        """They come behind the files that wait, so that those can be counted sooner too."""

        def work(on_event: OnEvent) -> Outcome:
            self._workspace.add_vectors(document.digest, lambda event: on_event(replace(event, message=_EMBEDDING)))
            return Outcome(f"Finished the search index of {document.name}", document)

        def give_up_afterwards() -> None:
            """If the job fails or is cancelled, the next question about the document makes its vectors."""
            entry.job.wait()
            self._workspace.take_back_promise(document.digest)

        self._workspace.promise_vectors(document.digest)
        entry = self._list(Entry(self._queued(f"{document.name} (search index)", work)))
        threading.Thread(target=give_up_afterwards, daemon=True).start()


def _add(
    workspace: Workspace, batch: Batch, upload: Upload, password: str | None, on_event: OnEvent
) -> Outcome | NameTaken | Locked:
    """The name is checked only now, when the files ahead in the queue have taken theirs."""
    twin = workspace.with_digest(upload.digest)
    is_restoring = twin and not _has_sound_copy(workspace, twin)
    replaced = None if twin or upload.keeps_both else _named(upload.name, workspace.documents())
    if replaced and replaced.digest != upload.replaces:
        return NameTaken(replaced)
    corrections = len(correcting.made_in(workspace, replaced)) if replaced else 0
    try:
        document = workspace.add_in(batch, Expected(upload.content, upload.name, password), bool(replaced), on_event)
    except PasswordError as error:
        return Locked(str(error), is_known=bool(twin))
    if is_restoring:
        return Outcome(f"Restored the library's copy of {document.name} from {upload.name}", document)
    if twin:
        return Outcome(f"Skipped {upload.name}: it is already in the library as {document.name}", document)
    kept = len(correcting.made_in(workspace, document))
    message = f"{'Replaced' if replaced else 'Added'} {document.name} ({document.summary})"
    if corrections:
        message += f". {_carried_over(kept, corrections)}"
    return Outcome(message, document, is_warning=kept < corrections or bool(document.unread))


def _has_sound_copy(workspace: Workspace, document: Document) -> bool:
    with suppress(DoctallyError):
        return bool(workspace.original(document))
    return False


def _named(name: str, documents: Sequence[Document]) -> Document | None:
    return next((document for document in documents if document.name.casefold() == name.casefold()), None)


def _carried_over(kept: int, made: int) -> str:
    if kept >= made:
        return f"Kept {plural(kept, 'correction')}."
    return f"Kept {kept} of {plural(made, 'correction')}, and dropped {made - kept} for items that are gone."


def _fail(error: DoctallyError, on_event: OnEvent) -> None:
    raise error
