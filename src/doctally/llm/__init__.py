"""The user's own language model: where it is, what it is asked, and the steps that use it."""

from doctally.llm import (
    claims,
    counting,
    filling,
    installed,
    prompts,
    replies,
    scans,
    summarising,
    understanding,
    writing,
)
from doctally.llm.assistant import Assistant
from doctally.llm.client import LanguageModel
from doctally.llm.drafts import StatedFigure
from doctally.llm.endpoint import Endpoint, endpoint_of
from doctally.llm.marks import text_among
from doctally.llm.sources import Line, Source, source_of

__all__ = [
    "Assistant",
    "Endpoint",
    "LanguageModel",
    "Line",
    "Source",
    "StatedFigure",
    "claims",
    "counting",
    "endpoint_of",
    "filling",
    "installed",
    "prompts",
    "replies",
    "scans",
    "source_of",
    "summarising",
    "text_among",
    "understanding",
    "writing",
]
