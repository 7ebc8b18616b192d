"""What the steps of the question graph are given, and what they hand on."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypedDict

from doctally.answer import Answer, Caveat, Citation, Offer
from doctally.answering.splitting import Split
from doctally.events import OnEvent
from doctally.llm import Assistant, LanguageModel, prompts
from doctally.lookup import Passage, Route, repairs
from doctally.models.loading import Models
from doctally.question import TallyQuestion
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

    @property
    def has_model(self) -> bool:
        return self.llm is not None and not self.llm.is_down

    @cached_property
    def assistant(self) -> Assistant:
        assert self.llm
        return Assistant(self.llm, self.models, self.on_event, None if self.scan else self.settings.llm_scan_limit)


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


class State(TypedDict, total=False):
    """One part of a question. There is no place here for the chat's history."""

    original: str
    question: str  # as repaired
    relaxed: str | None  # what is searched for instead, while the reader still gets `question`
    compares: bool  # it is one side of a comparison
    corpus: Corpus
    route: Route
    intent: prompts.Intent | None  # the language model's, where the rules cannot tell
    misspelt: bool
    tally: TallyQuestion | None
    choices: list[Choice]
    wants_scan: bool  # the language model is to read every passage
    scanned: bool  # it has, or the user is asked first
    uncounted: bool  # a tally may have been meant, and none was found
    found: list[Passage]  # by every search for `question`, best first
    is_cut_short: bool  # the last search left candidates unranked
    context: list[Passage]
    attempts: Callable[[], list[repairs.Attempt]]  # worked out on first use, since that may read every document
    retries: int
    nearest: list[Citation]
    answer: Answer | None
    offers: Annotated[list[Offer], operator.add]
    caveats: Annotated[list[Caveat], operator.add]  # that hold whatever the answer is
    queries: Annotated[list[str], operator.add]
    signals: Annotated[list[str], operator.add]
    trace: Annotated[dict[str, Any], operator.or_]
    seconds: Annotated[Seconds, added]
