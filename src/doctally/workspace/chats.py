"""Saved conversations. A question is stored before it is answered, and is answered once, whatever the browser does."""

from collections.abc import Set
from dataclasses import replace
from functools import partial

from doctally.answer import Answer
from doctally.events import Event, OnEvent
from doctally.store import chats
from doctally.store.chats import Chat, Turn
from doctally.workspace.jobs import Job, explained
from doctally.workspace.workspace import Workspace


class Chats:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._jobs: dict[int, Job] = {}  # by turn

    def all(self) -> list[Chat]:
        with self._workspace.transaction() as db:
            return chats.chats(db)

    def turns(self, chat: str) -> list[Turn]:
        with self._workspace.transaction() as db:
            return chats.turns(db, chat)

    def rename(self, chat: str, title: str) -> None:
        with self._workspace.transaction() as db:
            chats.rename(db, chat, " ".join(title.split()))

    def delete(self, chat: str) -> None:
        for turn in self.turns(chat):
            self.stop(turn)
        with self._workspace.transaction() as db:
            chats.delete(db, chat)

    def running(self) -> dict[int, Job]:
        """Call it before `turns`: a job that is gone by then has stored its answer."""
        return {turn: job for turn, job in self._jobs.copy().items() if job.is_busy and not job.is_unwanted}

    def ask(self, chat: str | None, question: str, documents: list[str] | None) -> str:
        """The id of the chat, which is a new one where none is given."""
        with self._workspace.transaction() as db:
            chat, turn = chats.append(db, chat, Turn(question, documents))
        self.ask_again(chat, turn)
        return chat

    def ask_again(self, chat: str, turn: Turn, scan: bool = False, web: bool = False) -> None:
        """A turn that has an answer is asked as it was understood then."""
        running = self.running()
        if turn.id in running:
            running[turn.id].cancel()
        earlier = [running[own.id] for own in self.turns(chat) if own.id < turn.id and own.id in running]
        self._jobs[turn.id] = Job(
            turn.question, partial(self._answer, chat, turn, scan, web), after=earlier[-1] if earlier else None
        )

    def stop(self, turn: Turn) -> None:
        if job := self._jobs.pop(turn.id, None):
            job.cancel()

    def _answer(self, chat: str, turn: Turn, scan: bool, web: bool, on_event: OnEvent) -> None:
        if turn.answer:  # its question stands alone already
            question, earlier = turn.answer.question, []
        else:
            question, earlier = turn.question, [own for own in self.turns(chat) if own.answer and own.id < turn.id]
        history = [own.answer for own in earlier if own.answer]
        ask = partial(self._workspace.ask, scan=scan, web=web, on_event=on_event)
        before = self._digests()
        try:
            answer = ask(question, turn.documents, history, reading=turn.reading)
            is_follow_up = earlier and turn.is_rewritten_in(answer)
            if is_follow_up and (reading := _same_reading(earlier[-1], answer)):
                turn, answer = replace(turn, reading=reading), ask(answer.question, turn.documents, reading=reading)
        except Exception as error:
            return self._store(replace(turn, error=explained(error)))
        known, asked = self._digests() | before, set(answer.trace["filter"])  # documents may have come and gone since
        digests = {name: digest for name, digest in known.items() if name in asked}
        on_event(Event("Saving"))  # which raises if it was stopped meanwhile
        return self._store(replace(turn, answer=answer, error="", digests=digests))

    def _digests(self) -> dict[str, str]:
        return {document.name: document.digest for document in self._workspace.documents()}

    def _store(self, turn: Turn) -> None:
        with self._workspace.transaction() as db:
            chats.update(db, turn)


def removed_since(turn: Turn, present: Set[str]) -> list[str]:
    """The documents that it was asked of by name or that its answer cites, whose digests are no longer `present`."""
    cited = turn.answer.citations if turn.answer else []
    names = {citation.document for citation in cited}.union(turn.documents or [])
    return [name for name, digest in turn.digests.items() if name in names and digest not in present]


def _same_reading(before: Turn, answer: Answer) -> str | None:
    """The alternative that is, or narrows, the set which the user has just chosen."""
    if not before.reading or not before.answer or (answer.counted or "").startswith(f"{before.answer.counted},"):
        return None
    is_narrowed = answer.trace.get("set", {}).get("narrowing")
    alike = [
        own.id
        for own in answer.alternatives
        if (own.counted.startswith(f"{before.answer.counted},") if is_narrowed else own.id == before.reading)
    ]
    return alike[0] if len(alike) == 1 else None
