"""What the steps of the question graph are given, and what they hand on."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

from doctally.answer import Answer, Citation
from doctally.answering.routing import Route
from doctally.answering.splitting import Split
from doctally.events import OnEvent
from doctally.models.loading import Models
from doctally.retrieval.hybrid import Passage
from doctally.settings import Settings
from doctally.store.corpus import Corpus
from doctally.tally.question import TallyQuestion

Seconds = dict[str, float]


@dataclass(frozen=True)
class Request:
    """What stays the same throughout one question."""

    names: Sequence[str]  # of all the library's documents, in scope or not
    reading: str | None
    models: Models
    settings: Settings
    on_event: OnEvent


def added(before: Seconds, more: Seconds) -> Seconds:
    """A step that runs twice gets the sum."""
    return {step: round(before.get(step, 0) + more.get(step, 0), 3) for step in before | more}


class Turn(TypedDict, total=False):
    """One question of the user's."""

    asked: str
    previous: Answer | None  # read by `rewrite` alone
    standalone: str
    question: str  # without the file names
    corpus: Corpus
    split: Split
    answer: Answer
    seconds: Annotated[Seconds, added]


class State(TypedDict, total=False):
    """One part of it. There is no place here for the chat's history."""

    original: str
    question: str  # as repaired
    relaxed: str | None  # what is searched for instead, while the reader still gets `question`
    compares: bool  # it is one side of a comparison
    corpus: Corpus
    route: Route
    misspelt: bool
    tally: TallyQuestion | None
    uncounted: bool  # a tally may have been meant, and none was found
    found: list[Passage]  # by every search for `question`, best first
    context: list[Passage]
    retries: int
    nearest: list[Citation]
    answer: Answer | None
    queries: Annotated[list[str], operator.add]
    signals: Annotated[list[str], operator.add]
    trace: Annotated[dict[str, Any], operator.or_]
    seconds: Annotated[Seconds, added]
