"""Put labelled questions to a library."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from doctally.answer import Answer
from doctally.errors import DoctallyError
from doctally.evaluation.marks import RIGHT, mark
from doctally.evaluation.questions import Labelled
from doctally.events import Event, OnEvent
from doctally.library import Library
from doctally.models.loading import Models
from doctally.reading.files import SUFFIXES
from doctally.settings import Settings
from doctally.store.store import scratch_in


@dataclass
class Trial:
    labelled: Labelled
    history: Sequence[Answer]
    answer: Answer
    seconds: float
    unrepaired: "Trial | None" = None  # where it was repaired: the same question with repairs turned off
    scores: dict[str, int] | None = None  # the judge's
    unjudged: str | None = None  # why it gave none

    @property
    def mark(self) -> float:
        return mark(self.labelled, self.answer)

    @property
    def is_right(self) -> bool:
        return self.mark >= RIGHT


@contextmanager
def library_for(
    questions: Sequence[Labelled], documents: Path | None, settings: Settings, on_event: OnEvent
) -> Iterator[Settings]:
    """Yield settings whose `home` is the library to ask.

    That is the user's own library, which is left unchanged, or a temporary one that holds the `documents`.
    """
    if documents is None:
        with Library(settings.home, settings) as library:
            _check_present(questions, [document.name for document in library.documents()], "the library")
        yield settings
        return
    if not documents.is_dir():
        raise DoctallyError(f"{documents} is not a folder.")
    paths = sorted(path for path in documents.iterdir() if path.suffix.lower() in SUFFIXES and path.name[0] not in ".~")
    _check_present(questions, [path.name for path in paths], str(documents))
    with scratch_in(settings.home.expanduser().resolve()) as folder:
        # It would leave its vectors behind on a Chroma server.
        settings = settings.model_copy(update={"home": folder, "chroma_url": None})
        with Library(folder, settings) as library:
            for done, path in enumerate(paths):
                on_event(Event(f"Adding {path.name}", done / len(paths)))
                library.add(path)
        yield settings


def _check_present(questions: Sequence[Labelled], names: Sequence[str], where: str) -> None:
    present = {name.casefold() for name in names}
    for labelled in questions:
        for name in labelled.documents or []:
            if name.casefold() not in present:
                raise DoctallyError(f'Question {labelled.id} is about "{name}", which is not in {where}.')


def run_trials(questions: Sequence[Labelled], settings: Settings, on_event: OnEvent) -> list[Trial]:
    """Ask every question. A repaired one is asked again without repairs, to learn what they gained and cost."""
    Models(settings, on_event).load()  # not the first question's time
    trials = []
    without_repairs = settings.model_copy(update={"max_retries": 0})
    with Library(settings.home, settings) as library, Library(settings.home, without_repairs) as plain:
        for done, labelled in enumerate(questions):
            on_event(Event("Asking", done / len(questions)))
            history = _earlier_answers(labelled, library)
            trial = run_trial(labelled, history, library)
            trial.unrepaired = run_trial(labelled, history, plain) if trial.answer.trace["retries"] else None
            trials.append(trial)
    return trials


def _earlier_answers(labelled: Labelled, library: Library) -> list[Answer]:
    history: list[Answer] = []
    for question in labelled.history or []:
        history.append(run_trial(labelled.model_copy(update={"question": question}), history, library).answer)
    return history


def run_trial(labelled: Labelled, history: Sequence[Answer], library: Library) -> Trial:
    started = time.perf_counter()
    try:
        answer = library.ask(labelled.question, labelled.documents or None, history)
    except DoctallyError as error:
        raise DoctallyError(f"Question {labelled.id}: {error}") from None
    return Trial(labelled, history, answer, time.perf_counter() - started)
