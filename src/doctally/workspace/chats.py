"""Saved conversations. A question is stored before it is answered, and is answered once, whatever the browser does."""

from dataclasses import replace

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

        def work(on_event: OnEvent) -> None:
            history = [own.answer for own in self.turns(chat) if own.answer and own.id < turn.id and not turn.answer]
            question = turn.answer.question if turn.answer else turn.question
            digests = {document.name: document.digest for document in self._workspace.documents()}
            try:
                answer = self._workspace.ask(
                    question, turn.documents, history, reading=turn.reading, scan=scan, web=web, on_event=on_event
                )
            except Exception as error:
                return self._store(replace(turn, error=explained(error)))
            digests = {document.name: document.digest for document in self._workspace.documents()} | digests
            digests = {name: digests[name] for name in answer.trace["filter"] if name in digests}
            on_event(Event("Saving"))  # which raises if it was stopped meanwhile
            return self._store(replace(turn, answer=answer, error="", digests=digests))

        running = self.running()
        if turn.id in running:
            running[turn.id].cancel()
        earlier = [running[own.id] for own in self.turns(chat) if own.id < turn.id and own.id in running]
        self._jobs[turn.id] = Job(turn.question, work, after=earlier[-1] if earlier else None)

    def stop(self, turn: Turn) -> None:
        if job := self._jobs.pop(turn.id, None):
            job.cancel()

    def _store(self, turn: Turn) -> None:
        with self._workspace.transaction() as db:
            chats.update(db, turn)
