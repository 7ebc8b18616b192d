"""What the steps of the question graph are given, and what they hand on."""

import operator
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple, TypedDict

from langgraph.runtime import Runtime

from doctally.answer import Answer, Caveat, Citation, Offer
from doctally.answering.routing import Route
from doctally.answering.splitting import Split
from doctally.events import OnEvent
from doctally.llm.client import LanguageModel
from doctally.llm.prompts import Intent, Prompt
from doctally.models.loading import Models
from doctally.question import TallyQuestion
from doctally.retrieval.hybrid import Passage
from doctally.settings import Settings
from doctally.store.corpus import Corpus
from doctally.tally import (
    Choice,
)

Seconds = dict[str, float]


@dataclass(frozen=True)
class Request:
    """What stays the same throughout one question."""

    names: Sequence[str]  # of all the library's documents, in scope or not
    reading: str | None
    models: Models
    settings: Settings
    on_event: OnEvent
    llm: LanguageModel | None = None
    scan: bool = False  # the user has agreed to a long scan
    web: bool = False  # and to a web search
    scanned: list[Prompt] = field(default_factory=list)  # by all of its scans, which share one limit

    @property
    def has_model(self) -> bool:
        return self.llm is not None and not self.llm.is_down

    @property
    def model(self) -> LanguageModel:
        assert self.llm
        return self.llm


def added(before: Seconds, more: Seconds) -> Seconds:
    """A step that runs twice gets the sum."""
    return {step: round(before.get(step, 0) + more.get(step, 0), 3) for step in before | more}


class Turn(TypedDict, total=False):
    """One question of the user's."""

    asked: str
    history: Sequence[Answer]  # read by `rewrite` alone
    standalone: str
    question: str  # without the file names
    corpus: Corpus
    split: Split
    answer: Answer
    seconds: Annotated[Seconds, added]


class Attempt(NamedTuple):
    """A repair to try."""

    question: str
    relaxed: str | None  # the words to search for instead of it


class State(TypedDict, total=False):
    """One part of a question. There is no place here for the chat's history."""

    original: str
    question: str  # as repaired
    relaxed: str | None  # what is searched for instead, while the reader still gets `question`
    compares: bool  # it is one side of a comparison
    corpus: Corpus
    route: Route
    intent: Intent | None  # the language model's, where the rules cannot tell
    misspelt: bool
    tally: TallyQuestion | None
    choices: list[Choice]
    wants_scan: bool  # the language model is to read every passage
    scanned: bool  # it has, or the user is asked first
    uncounted: bool  # a tally may have been meant, and none was found
    found: list[Passage]  # by every search for `question`, best first
    is_cut_short: bool  # the last search left candidates unranked
    context: list[Passage]
    attempts: Callable[[], list[Attempt]]  # worked out on first use, since that may read every document
    retries: int
    nearest: list[Citation]
    answer: Answer | None
    offers: Annotated[list[Offer], operator.add]
    caveats: Annotated[list[Caveat], operator.add]  # that hold whatever the answer is
    queries: Annotated[list[str], operator.add]
    signals: Annotated[list[str], operator.add]
    trace: Annotated[dict[str, Any], operator.or_]
    seconds: Annotated[Seconds, added]


def timed(step: Callable[[Any, Request], Any]) -> Any:
    """The step as a node of a graph."""

    def node(state: Any, runtime: Runtime[Request]) -> Any:
        started = time.perf_counter()
        update = step(state, runtime.context)
        return update | {"seconds": {step.__name__: round(time.perf_counter() - started, 3)}}

    return node
