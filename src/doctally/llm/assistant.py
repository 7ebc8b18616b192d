"""What a step that uses the language model is given."""

from dataclasses import dataclass, field

from doctally.events import OnEvent
from doctally.llm.client import LanguageModel
from doctally.llm.prompts import Prompt
from doctally.models.loading import Models


@dataclass(frozen=True)
class Assistant:
    """The language model at work on one question."""

    model: LanguageModel
    models: Models  # the built-in ones, which check what it writes
    on_event: OnEvent
    scan_limit: int | None  # the requests that scans may make unasked; None once the user has agreed to more
    scanned: list[Prompt] = field(default_factory=list)  # by all of the question's scans, which share the limit
