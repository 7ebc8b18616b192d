"""What the steps of the question graph are given, and what they hand on."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, TypedDict

from doctally.answer import Answer, Caveat, Citation, Offer
from doctally.answering.splitting import Split
from doctally.events import OnEvent
from doctally.llm import Assistant, LanguageModel
from doctally.lookup import Passage, Repairs, Route
from doctally.models.loading import Models
from doctally.question import Question, TallyQuestion
from doctally.settings import Settings
from doctally.store.corpus import Corpus
from doctally.tally import Choice
from doctally.trace import Trace, merged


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


class Turn(TypedDict, total=False):
    """One question of the user's."""

    asked: str
    history: Sequence[Answer]  # read by `compare` and `rewrite` alone
    standalone: str
    parts: list[Question]  # without the file names; one, unless a language model has split it
    corpus: Corpus
    split: Split
    answer: Answer
    trace: Annotated[Trace, merged]


class State(TypedDict, total=False):
    """One part of a question. There is no place here for the chat's history."""

    # What is asked, of what
    parsed: Question  # as repaired
    compares: bool  # it is one side of a comparison
    corpus: Corpus
    repairs: Repairs  # of the original question
    relaxed: str | None  # what is searched for instead, while the reader still gets the question
    # What `route` makes of it
    question: str
    route: Route
    tally: TallyQuestion | None  # the parse's, unless no tally can be meant
    # Counting
    choices: list[Choice]
    passed_over: tuple[TallyQuestion, list[Choice]]  # by the first scan, in favour of a look-up
    uncounted: bool  # a tally may have been meant, and none was found
    model_has_counted: bool  # or has tried to, or the user is asked first
    # Looking up
    queries: Annotated[list[str], operator.add]
    found: list[Passage]  # by every search for the question, best first
    is_cut_short: bool  # the last search left candidates unranked
    context: list[Passage]
    nearest: list[Citation]
    # The outcome
    answer: Answer | None
    offers: Annotated[list[Offer], operator.add]
    caveats: Annotated[list[Caveat], operator.add]  # that hold whatever the answer is
    trace: Annotated[Trace, merged]
