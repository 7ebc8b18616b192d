"""Saved conversations. A question is stored before it is answered, and is answered once, whatever the browser does."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import NamedTuple

from doctally.answer import Answer
from doctally.events import Event, OnEvent
from doctally.store import chats, corrections
from doctally.store.chats import Chat, Preview, Turn
from doctally.store.records import Document
from doctally.tally import Plan
from doctally.workspace.changes import new_names, with_new_names
from doctally.workspace.jobs import Job, explained
from doctally.workspace.workspace import Workspace

TURNS_PER_PAGE = 8
BRIEFLY = 2  # seconds
ANSWERS_REMEMBERED = 3  # no follow-up is understood from more


class Page(NamedTuple):
    """Some turns of a chat, by id. At most two are loaded whole, so that a long chat costs what a short one does."""

    turns: dict[int, Turn | Preview]
    earlier: list[int]
    later: list[int]


class Match(NamedTuple):
    chat: Chat
    turn: int | None  # the latest that has the words; none where the title has them


class Chats:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._jobs: dict[int, Job] = {}  # by turn
        self.revision = 0  # rises with every change

    def all(self, limit: int = -1) -> list[Chat]:
        with self._reading() as db:
            return chats.chats(db, limit)

    def find(self, chat: str) -> Chat | None:
        with self._reading() as db:
            return chats.find(db, chat)

    def search(self, text: str) -> list[Match]:
        """Find the chats that have all the words in their title or in one turn."""

        def has_words(searched: str) -> bool:
            return all(map(searched.casefold().__contains__, text.casefold().split()))

        matches = []
        with self._reading() as db:
            for chat in chats.chats(db):
                if has_words(chat.title):
                    matches.append(Match(chat, None))
                elif found := [number for number, said in chats.texts(db, chat.id) if has_words(said)]:
                    matches.append(Match(chat, found[0]))
        return matches

    def turns(self, chat: str) -> list[Turn]:
        with self._reading() as db:
            return [chats.turn(db, number) for number in chats.turn_ids(db, chat)]

    def page(self, chat: str, until: int | None = None, opened: int | None = None) -> Page:
        """Return the page that ends with the turn `until`, or with the last.

        That turn is loaded whole, and so is the `opened` one, or else the one before it. The rest are previews.
        """
        with self._reading() as db:
            ids = chats.turn_ids(db, chat)
            end = ids.index(until) + 1 if until in ids else len(ids)
            start = max(end - TURNS_PER_PAGE, 0)
            shown = ids[start:end]
            whole = [opened, shown[-1]] if opened in shown[:-1] else shown[-2:]
            turns = {
                number: chats.turn(db, number) if number in whole else chats.preview(db, number) for number in shown
            }
        return Page(turns, ids[:start], ids[end:])

    def scope(self, chat: str) -> list[str]:
        """Return the documents that were selected for a chat's last question, as they are called now."""
        with self._reading() as db:
            last = [chats.turn(db, number) for number in chats.turn_ids(db, chat)[-1:]]
        return (_selected(last[0], self._workspace.documents()) or []) if last else []

    def rename(self, chat: str, title: str) -> None:
        with self._writing() as db:
            chats.rename(db, chat, " ".join(title.split()))

    def delete(self, chat: str) -> None:
        with self._reading() as db:
            deleted = chats.turn_ids(db, chat)
        self._workspace.delete_chat(chat)
        self.revision += 1
        for turn in deleted:  # afterwards, so that whoever waits for one finds the chat gone
            self.stop(turn)

    def running(self) -> dict[int, Job]:
        """Return the jobs by turn.

        Call this before reading turns, as a job that is gone by then has stored its answer.
        """
        return {turn: job for turn, job in self._jobs.copy().items() if job.is_busy and not job.is_unwanted}

    def is_running(self, turn: Turn) -> bool:
        return turn.id in self.running()

    def ask(self, chat: str | None, question: str, documents: list[str] | None) -> str:
        """Start on a question, and return its chat's id. A new chat begins if none is given, or it has been deleted."""
        digests = {
            document.name: document.digest
            for document in self._workspace.documents()
            if document.name in (documents or [])
        }
        with self._writing() as db:
            chat, turn = chats.append(db, chat, Turn(question, documents, digests=digests, asked=datetime.now(UTC)))
        self.ask_again(chat, turn)
        return chat

    def ask_again(self, chat: str, turn: Turn, scan: bool = False, web: bool = False) -> None:
        """Answer a turn in the background. One that has an answer already is asked as it was understood then."""
        running = self.running()
        if turn.id in running:
            running[turn.id].cancel()
        with self._reading() as db:
            ids = chats.turn_ids(db, chat)
        if turn.id in ids:  # or nothing would show its answer
            earlier = [running[number] for number in ids if number < turn.id and number in running]
            self._jobs[turn.id] = Job(
                turn.question, partial(self._answer, chat, turn, scan, web), after=earlier[-1] if earlier else None
            )

    def steer(self, chat: str, turn: Turn, plan: Plan) -> None:
        """Answer a turn by this plan, which from now on also answers its question in these documents."""
        self.ask_again(chat, replace(turn, plan=plan.to_dict(), reading=None))

    def pick(self, chat: str, turn: Turn, reading: str) -> None:
        """Answer a turn by one of the readings that it offers, which is remembered as a plan is."""
        self.ask_again(chat, replace(turn, plan=None, reading=reading))

    def undo(self, chat: str, turn: Turn, correction: int) -> None:
        """Delete a correction, and ask again. If it was the user's plan or pick, Doctally's own reading returns."""
        with self._writing() as db:
            made = corrections.of_documents(db, turn.digests.values())
            corrections.delete(db, correction)
        is_the_plan = turn.answer and turn.answer.trace.get("your_plan") == correction
        if is_the_plan or any(one.id == correction and one.action == "choose" for one in made):
            turn = replace(turn, plan=None, reading=None)
            if turn.answer and turn.is_rewritten_in(turn.answer):  # a follow-up goes on from the turn before again
                turn = replace(turn, answer=None)
        self.ask_again(chat, turn)

    def wait_briefly(self, turn: int) -> None:
        """Wait a moment for an answer. Most counts are done at once, and then show without a flash of progress."""
        if job := self._jobs.get(turn):
            job.wait(BRIEFLY)

    def stop(self, turn: int) -> None:
        if job := self._jobs.pop(turn, None):
            job.cancel()

    def _answer(self, chat: str, turn: Turn, scan: bool, web: bool, on_event: OnEvent) -> None:
        before = self._workspace.documents()
        selected = _selected(turn, before)
        if turn.answer:  # its question stands alone already
            question = with_new_names(turn.answer.question, turn.digests, before)
            # A follow-up's changed plan is run again, and a plan of the user's takes over the answer's warnings.
            earlier = [turn] if turn.plan or turn.answer.trace.get("changed_plan") else []
        else:
            question, earlier = turn.question, self._answered_before(chat, turn)
        history = [_as_now_named(one.answer, one.digests, before) for one in earlier if one.answer]
        with self._reading() as db:
            turn = replace(turn, latest_correction=corrections.latest(db))
        try:
            answer = self._workspace.ask(
                question, selected, history, reading=turn.reading, plan=turn.plan, scan=scan, web=web, on_event=on_event
            )
        except Exception as error:
            return self._store(replace(turn, error=explained(error)))
        known = [*self._workspace.documents(), *before]  # documents may have come and gone since
        asked = {*answer.trace["filter"], *(selected or [])}
        digests = {document.name: document.digest for document in known if document.name in asked}
        on_event(Event("Saving"))  # which raises if it was stopped meanwhile
        return self._store(replace(turn, documents=selected, answer=answer, error="", digests=digests))

    def _answered_before(self, chat: str, turn: Turn) -> list[Turn]:
        with self._reading() as db:
            backwards = (chats.turn(db, number) for number in reversed(chats.turn_ids(db, chat)) if number < turn.id)
            return list(islice((one for one in backwards if one.answer), ANSWERS_REMEMBERED))[::-1]

    def _store(self, turn: Turn) -> None:
        with self._writing() as db:
            chats.update(db, turn)

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """Read from one snapshot, so that no turn is deleted between two queries."""
        with self._workspace.transaction() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._workspace.writing() as db:
            yield db
        self.revision += 1


def _selected(turn: Turn, documents: Sequence[Document]) -> list[str] | None:
    renamed = new_names(turn.digests, documents)
    return turn.documents and [renamed.get(name, name) for name in turn.documents]


def _as_now_named(answer: Answer, digests: dict[str, str], documents: Sequence[Document]) -> Answer:
    renamed, trace = new_names(digests, documents), answer.trace.copy()
    trace["filter"] = [renamed.get(name, name) for name in trace["filter"]]
    if "compared" in trace:
        trace["compared"] = [renamed.get(name, name) for name in trace["compared"]]
    if grid := answer.grid:
        grid = replace(grid, rows={renamed.get(name, name): row for name, row in grid.rows.items()})
    return replace(answer, question=with_new_names(answer.question, digests, documents), trace=trace, grid=grid)
