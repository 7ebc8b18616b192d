"""The one entry point for the pages, the command line and other programs."""

import dataclasses
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from doctally.across import Collections, Tables
from doctally.answer import Answer, Corrected
from doctally.answering import Request, readings, run_graph, steering
from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent, ignore
from doctally.indexing.index import INGEST_VERSION, Index, build_index
from doctally.llm import LanguageModel
from doctally.models.loading import Models
from doctally.reading.blocks import Reading
from doctally.reading.isolated import blamed_on, check_size, read_isolated
from doctally.settings import Settings
from doctally.store import records
from doctally.store.cache import Cache
from doctally.store.corpus import Corpus
from doctally.store.originals import digest_of
from doctally.store.records import Document
from doctally.store.sets import SetSummary
from doctally.store.store import Store
from doctally.tally import Plan, plan_from
from doctally.text.kinds import ENTITY_KINDS
from doctally.text.words import printable

MAX_QUESTION_LENGTH = 2000
MAX_NAME_LENGTH = 200


class Library:
    """Documents in one folder. Threads may share it, and other processes may have the folder open too."""

    def __init__(self, folder: str | os.PathLike[str], settings: Settings | None = None) -> None:
        self._settings = settings or Settings()
        self._store = Store(Path(folder), self._settings.embedder, self._settings.chroma_url)
        self._cache = Cache()
        self.collections = Collections(self._store, lambda names: _selected(names, self.documents()))
        self.tables = Tables(self._store, self._opened, self._request)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def documents(self) -> list[Document]:
        return self._store.documents()

    def add(
        self,
        path: str | os.PathLike[str],
        password: str | None = None,
        replace: bool = False,
        *,
        name: str | None = None,
        on_event: OnEvent | None = None,
    ) -> Document:
        """Index a file, and return its document. The same content again only restores a copy that was lost."""
        path, on_event = Path(path), on_event or ignore
        name = tidy_name(name or "") or tidy_name(path.name)
        with self._store.scratch() as scratch:
            # A private copy, so that what is hashed, read and kept is the same even if the file changes.
            copy = scratch / ("content" + re.sub(r"[^.a-z0-9]", "", path.suffix.lower())[:9])
            with blamed_on(name):
                check_size(path, self._settings)
                shutil.copyfile(path, copy)
            digest = digest_of(copy)
            if twin := next((known for known in self.documents() if known.digest == digest), None):
                return self._restored(twin, copy, password, on_event)
            with blamed_on(name):
                reading = read_isolated(copy, password, self._settings, on_event)
            index = build_index(reading, self._models(on_event), on_event)
            added = datetime.now(UTC).isoformat(timespec="seconds")
            document = Document(
                name, None, digest=digest, original=digest + copy.suffix, added=added, source=source_of(path)
            )
            on_event(Event("Saving"))
            return self._store.add(self._described(document, index), index, copy, replace)

    def rename(self, name: str, new_name: str) -> Document:
        if not 0 < len(new_name := tidy_name(new_name)) <= MAX_NAME_LENGTH:
            raise DoctallyError(f"Give a name of up to {MAX_NAME_LENGTH} characters.")
        document = _named(name, self.documents())
        suffix = Path(document.original).suffix  # a download has the document's name, and should open
        return self._store.rename(document, new_name if new_name.lower().endswith(suffix) else new_name + suffix)

    def reindex(self, name: str, *, on_event: OnEvent | None = None) -> Document:
        """Read a document again from the library's copy."""
        document, on_event = _named(name, self.documents()), on_event or ignore
        return self._renewed(document, self._read_again(document, on_event), on_event)

    def remove(self, name: str) -> None:
        self._store.remove(_named(name, self.documents()))
        self._cache.keep_only(self.documents())

    def ask(
        self,
        question: str,
        documents: Sequence[str] | None = None,
        history: Sequence[Answer] | None = None,
        *,
        reading: str | None = None,
        plan: Mapping[str, Any] | str | None = None,
        scan: bool = False,
        web: bool = False,
        remember: bool = False,
        on_event: OnEvent | None = None,
    ) -> Answer:
        """Answer from the named documents, or from all. `history` only serves to understand a follow-up.

        `scan` and `web` take up an answer's offers: a long scan by the language model, and a web search.
        A `plan` answers the question in the planner's place.
        With `remember`, the `reading` or the `plan` holds whenever the question is asked again.
        """
        question, on_event = printable(question), on_event or ignore
        if not re.search(r"\w", question):
            raise DoctallyError("The question is blank.")
        if len(question) > MAX_QUESTION_LENGTH:
            raise DoctallyError(f"The question is longer than {MAX_QUESTION_LENGTH:,} characters.")
        if web and not self._settings.searxng_url:
            raise DoctallyError("A web search needs a SearXNG server. Set DOCTALLY_SEARXNG_URL.")
        self._bring_up_to_date(_selected(documents, self.documents()), on_event)
        if plan is not None:
            if reading:
                raise DoctallyError("Give either a reading or a plan.")
            return self._ask_by_plan(question, documents, plan_from(plan), remember)
        with self._snapshot() as everything:
            present = list(everything.documents.values())
            names = [document.name for document in present]
            corpus = everything.narrowed(_selected(documents, present))
            request = dataclasses.replace(self._request(on_event, scan), names=names, reading=reading, web=web)
            if not reading and (chosen := readings.chosen_for(question, corpus.corrections())):
                with suppress(DoctallyError):  # it may have no such reading in this scope, or in a new version
                    answer = run_graph(
                        question, history or [], corpus, dataclasses.replace(request, reading=chosen.name)
                    )
                    answer.corrections.append(Corrected(chosen.id, chosen.message))
                    return answer
            answer = run_graph(question, history or [], corpus, request)
        if reading and remember:
            with self._store.connect() as db, db:
                readings.remember(db, answer, reading, list(corpus.documents.values()))
        return answer

    def sets(self, documents: Sequence[str] | None = None) -> list[SetSummary]:
        """What can be counted in the named documents, or in all. In each, the most prominent sets come first."""
        selected = self.documents() if documents is None else _selected(documents, self.documents())
        self._bring_up_to_date(selected, ignore)
        with self._snapshot() as everything:
            present = list(everything.documents.values())
            return everything.narrowed(present if documents is None else _selected(documents, present)).summaries()

    def run(self, plan: Mapping[str, Any] | str) -> Answer:
        """Run a plan, given as a dictionary or as JSON."""
        from doctally.answering import answer_to_plan

        checked = plan_from(plan)
        with self._snapshot() as everything:
            homes = filter(None, (everything.set_with_id(source.id) for source in checked.sets))
            documents = {catalogue.document.id: catalogue.document for catalogue, _ in homes}
        self._bring_up_to_date(list(documents.values()), ignore)
        with self._snapshot() as everything:
            return answer_to_plan(checked, everything)

    def _ask_by_plan(self, question: str, documents: Sequence[str] | None, plan: Plan, remember: bool) -> Answer:
        with self._snapshot() as everything:
            present = list(everything.documents.values())
            corpus = everything.narrowed(_selected(documents, present))
            answer, made = steering.answer_as_planned(question, plan, corpus, [one.name for one in present])
        if remember:
            with self._store.connect() as db, db:
                steering.remember(db, answer, made)
        return answer

    def _request(self, on_event: OnEvent, scan: bool) -> Request:
        llm = LanguageModel(self._settings, on_event) if self._settings.llm else None
        return Request([], None, self._models(on_event), self._settings, on_event, llm, scan)

    @contextmanager
    def _opened(self, names: Sequence[str] | None, on_event: OnEvent) -> Iterator[Corpus]:
        """Those of the named documents that are there, or all, brought up to date."""
        wanted = [document for document in self.documents() if names is None or document.name in names]
        self._bring_up_to_date(wanted, on_event)
        digests = {document.digest for document in wanted}
        with self._snapshot() as everything:
            yield everything.narrowed([one for one in everything.documents.values() if one.digest in digests])

    def _bring_up_to_date(self, documents: Sequence[Document], on_event: OnEvent) -> None:
        without_records = self._store.without_records()
        for document in documents:
            if document.ingest_version < INGEST_VERSION or document.embedder != self._settings.embedder:
                self._update(document, on_event)
            elif document.id in without_records:
                on_event(Event(f"Updating {document.name}: finding its records"))
                self._store.renew_records(document)

    @contextmanager
    def _snapshot(self) -> Iterator[Corpus]:
        """All documents, which no other thread or process changes meanwhile."""
        with self._store.connect() as db:
            db.execute("BEGIN")
            present = records.documents(db)
            self._cache.keep_only(present)
            yield Corpus(self._store, db, present, self._cache)

    def _restored(self, document: Document, content: Path, password: str | None, on_event: OnEvent) -> Document:
        originals = self._store.originals
        if originals.reading_fault(document):
            with blamed_on(document.name):
                reading = read_isolated(content, password, self._limits_for_stored(), on_event)
            return self._renewed(document, reading, on_event, content)
        if not originals.is_intact(document.original):  # it is locked, and its unlocked copy is sound
            return self._renewed(document, self._read_again(document, on_event), on_event, content)
        return document

    def _update(self, document: Document, on_event: OnEvent) -> None:
        """After an upgrade, or for another embedder. A copy that cannot be read does not cost what is stored."""

        def report(event: Event) -> None:
            on_event(dataclasses.replace(event, message=f"Updating {document.name}: {event.message.lower()}"))

        try:
            reading = self._read_again(document, report)
        except DoctallyError:
            with self._store.connect() as db:
                reading = records.reading(db, document)
            if not reading.blocks:
                raise
            if not self._store.originals.reading_fault(document):  # the file itself is at fault, as a truncated one is
                reading.unread_parts = ["a damaged part"]
        self._renewed(document, reading, report)

    def _read_again(self, document: Document, on_event: OnEvent) -> Reading:
        originals = self._store.originals
        with blamed_on(f"the library's copy of {document.name}"):
            if fault := originals.reading_fault(document):
                raise DoctallyError(f"it is {fault}; add the file again, or remove the document")
            return read_isolated(originals.readable(document.original), None, self._limits_for_stored(), on_event)

    def _limits_for_stored(self) -> Settings:
        """It was accepted once, so a limit that has been lowered since does not apply."""
        return self._settings.model_copy(update={"max_pages": 10**9})

    def _renewed(
        self, document: Document, reading: Reading, on_event: OnEvent, content: Path | None = None
    ) -> Document:
        index = build_index(reading, self._models(on_event), on_event)
        on_event(Event("Saving"))
        return self._store.renew(document, self._described(document, index), index, content)

    def _described(self, document: Document, index: Index) -> Document:
        names = {(mention.kind, mention.name.casefold()) for chunk in index.mentions for mention in chunk}
        return dataclasses.replace(
            document,
            pages=index.reading.pages,
            extent=records.extent_of(index.reading),
            ocr_pages=index.reading.ocr_pages,
            unread_pages=index.reading.unread_pages,
            unread_parts=index.reading.unread_parts,
            is_locked=document.is_locked or bool(index.reading.unlocked),
            page_labels={str(page): label for page, label in index.reading.page_labels.items()},
            entities={kind: sum(kind == of for of, _ in names) for kind in ENTITY_KINDS},
            ingest_version=INGEST_VERSION,
            embedder=self._settings.embedder,
        )

    def _models(self, on_event: OnEvent) -> Models:
        return Models(self._settings, on_event)


def tidy_name(name: str) -> str:
    return printable(name).replace("/", "_")


def source_of(path: Path) -> str:
    return printable(str(path.resolve()))


def _named(name: str, present: Sequence[Document]) -> Document:
    wanted = printable(name).casefold()
    by_name = {document.name.casefold(): document for document in present}
    if wanted in by_name:
        return by_name[wanted]
    hint = "".join(f' Did you mean "{by_name[near].name}"?' for near in get_close_matches(wanted, by_name, 1, 0.75))
    raise DoctallyError(f'There is no document named "{printable(name)}" in the library.{hint}')


def _selected(names: Sequence[str] | None, present: list[Document]) -> list[Document]:
    if names is None:
        if not present:
            raise DoctallyError("The library is empty. Add a document first.")
        return present
    if not names:
        raise DoctallyError("No document is selected.")
    return [_named(name, present) for name in ([names] if isinstance(names, str) else names)]
