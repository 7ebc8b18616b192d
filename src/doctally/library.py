"""The one entry point for the pages, the command line and other programs."""

import dataclasses
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from doctally.across import Collections
from doctally.answer import Answer, Corrected
from doctally.errors import DoctallyError, NoDocumentError
from doctally.events import Event, OnEvent, ignore
from doctally.indexing.index import INGEST_VERSION
from doctally.ingest.batch import Batch, Expected
from doctally.ingest.intake import Intake
from doctally.models.loading import Models
from doctally.settings import Settings
from doctally.store.cache import Cache
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.store.sets import SetSummary
from doctally.store.store import Store
from doctally.text.words import printable

if TYPE_CHECKING:  # what answers questions is imported on first use, so that listing and removing need not wait for it
    from doctally.across.tables import Tables
    from doctally.answering import Request
    from doctally.lookup import Excerpt, TextBlock
    from doctally.tally import Plan

MAX_QUESTION_LENGTH = 2000
MAX_NAME_LENGTH = 200


class Library:
    """Documents in one folder. Threads may share it, and other processes may have the folder open too."""

    def __init__(self, folder: str | os.PathLike[str], settings: Settings | None = None) -> None:
        self._settings = settings or Settings()
        self._store = Store(Path(folder), self._settings.embedder, self._settings.chroma_url)
        self._cache = Cache()
        self._being_embedded: set[str] = set()  # digests, whose vectors no question waits for
        self.collections = Collections(self._store, lambda names: _selected(names, self.documents()))

    @cached_property
    def tables(self) -> "Tables":
        from doctally.across.tables import Tables

        return Tables(self._store, self._opened, self._request)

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
        with Batch(self._store, self._settings) as batch:
            return self._add(batch, Path(path), password, replace, name, on_event or ignore)

    def add_all(
        self, paths: Iterable[str | os.PathLike[str]], password: str | None = None, *, on_event: OnEvent | None = None
    ) -> list[Document | DoctallyError]:
        """Index several files at once. For each, the result has its document, or the error that kept it out."""
        files = [Expected(path, tidy_name(path.name), password) for path in map(Path, paths)]
        outcomes: list[Document | DoctallyError] = []
        with Batch(self._store, self._settings) as batch:
            for number, file in enumerate(files):
                batch.expect(files[number:])
                try:
                    outcomes.append(self._add(batch, file.path, password, False, None, on_event or ignore))
                except DoctallyError as error:
                    outcomes.append(error)
        return outcomes

    def rename(self, name: str, new_name: str) -> Document:
        if not 0 < len(new_name := tidy_name(new_name)) <= MAX_NAME_LENGTH:
            raise DoctallyError(f"Give a name of up to {MAX_NAME_LENGTH} characters.")
        document = _named(name, self.documents())
        suffix = Path(document.original).suffix  # a download has the document's name, and should open
        return self._store.rename(document, new_name if new_name.lower().endswith(suffix) else new_name + suffix)

    def reindex(self, name: str, *, on_event: OnEvent | None = None) -> Document:
        """Read a document again from the library's copy."""
        return self._intake(on_event or ignore).reindex(_named(name, self.documents()))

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
        from doctally.answering import readings, run_graph
        from doctally.tally import plan_from

        question, on_event = _checked(question, "question"), on_event or ignore
        if web and not self._settings.searxng_url:
            raise DoctallyError("A web search needs a SearXNG server. Set DOCTALLY_SEARXNG_URL.")
        self._bring_up_to_date(_selected(documents, self.documents()), on_event)
        if plan is not None:
            if reading:
                raise DoctallyError("Give either a reading or a plan.")
            return self._ask_by_plan(question, documents, history or [], plan_from(plan), remember)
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

    def search(self, query: str, documents: Sequence[str] | None = None, limit: int = 10) -> list["Excerpt"]:
        """The passages that fit the query best, by its words and its meaning, in the named documents or in all."""
        from doctally.lookup import excerpts_for

        query = _checked(query, "query")
        if limit < 1:
            raise DoctallyError("The limit must be at least 1.")
        with self._opened([one.name for one in _selected(documents, self.documents())], ignore) as corpus:
            return excerpts_for(query, limit, corpus, self._models(ignore), self._settings)

    def read(self, name: str) -> list["TextBlock"]:
        """A document's headings, paragraphs, list items and table rows, in their order."""
        from doctally.lookup import text_of

        with self._opened([_named(name, self.documents()).name], ignore) as corpus:
            return text_of(_named(name, list(corpus.documents.values())), corpus)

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
        from doctally.tally import plan_from

        checked = plan_from(plan)
        with self._snapshot() as everything:
            homes = filter(None, (everything.set_with_id(source.id) for source in checked.sets))
            documents = {catalogue.document.id: catalogue.document for catalogue, _ in homes}
        self._bring_up_to_date(list(documents.values()), ignore)
        with self._snapshot() as everything:
            return answer_to_plan(checked, everything)

    def _ask_by_plan(
        self, question: str, documents: Sequence[str] | None, history: Sequence[Answer], plan: "Plan", remember: bool
    ) -> Answer:
        from doctally.answering import steering

        with self._snapshot() as everything:
            present = list(everything.documents.values())
            corpus = everything.narrowed(_selected(documents, present))
            answer, made = steering.answer_as_planned(question, plan, corpus, [one.name for one in present], history)
        if remember:
            with self._store.connect() as db, db:
                steering.remember(db, answer, made)
        return answer

    def _request(self, on_event: OnEvent, scan: bool) -> "Request":
        from doctally.answering import Request
        from doctally.llm import LanguageModel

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
            if self._must_be_read_again(document):
                self._intake(_updating(document, on_event)).update(document)
                continue
            if document.id in without_records:
                on_event(Event(f"Updating {document.name}: finding its records"))
                self._store.renew_records(document)
            if document.lacks_vectors and document.digest not in self._being_embedded:
                self._intake(_updating(document, on_event)).add_vectors(document)

    def _must_be_read_again(self, document: Document) -> bool:
        return document.ingest_version < INGEST_VERSION or document.embedder not in ("", self._settings.embedder)

    @contextmanager
    def _snapshot(self) -> Iterator[Corpus]:
        """All documents, which no other thread or process changes meanwhile."""
        with self._store.connect() as db:
            db.execute("BEGIN")
            present = self._store.listing.documents(db)
            self._cache.keep_only(present)
            yield Corpus(self._store, db, present, self._cache)

    def _add(
        self, batch: Batch, path: Path, password: str | None, replace: bool, name: str | None, on_event: OnEvent
    ) -> Document:
        return self._intake(on_event).add(path, tidy_name(name or "") or tidy_name(path.name), password, replace, batch)

    def _intake(self, on_event: OnEvent) -> Intake:
        return Intake(self._store, self._settings, on_event)

    def _models(self, on_event: OnEvent) -> Models:
        return Models(self._settings, on_event)


def tidy_name(name: str) -> str:
    return printable(name).replace("/", "_")


def _updating(document: Document, on_event: OnEvent) -> OnEvent:
    def report(event: Event) -> None:
        on_event(dataclasses.replace(event, message=f"Updating {document.name}: {event.message.lower()}"))

    return report


def _checked(text: str, noun: str) -> str:
    if not re.search(r"\w", text := printable(text)):
        raise DoctallyError(f"The {noun} is blank.")
    if len(text) > MAX_QUESTION_LENGTH:
        raise DoctallyError(f"The {noun} is longer than {MAX_QUESTION_LENGTH:,} characters.")
    return text


def _named(name: str, present: Sequence[Document]) -> Document:
    wanted = printable(name).casefold()
    by_name = {document.name.casefold(): document for document in present}
    if wanted in by_name:
        return by_name[wanted]
    hint = "".join(f' Did you mean "{by_name[near].name}"?' for near in get_close_matches(wanted, by_name, 1, 0.75))
    raise NoDocumentError(f'There is no document named "{printable(name)}" in the library.{hint}')


def _selected(names: Sequence[str] | None, present: list[Document]) -> list[Document]:
    if names is None:
        if not present:
            raise DoctallyError("The library is empty. Add a document first.")
        return present
    if not names:
        raise DoctallyError("No document is selected.")
    return [_named(name, present) for name in ([names] if isinstance(names, str) else names)]
