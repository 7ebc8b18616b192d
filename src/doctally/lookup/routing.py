"""How widely, and by which weights, to search for a question."""

from typing import NamedTuple

from doctally.lookup.hybrid import Weights
from doctally.question import Form, Question
from doctally.settings import Settings
from doctally.trace import Intent

WEIGHTS: dict[Intent, Weights] = {
    "FACT": Weights(0.8, 0.2),
    "CONCEPT": Weights(0.4, 0.6),
    "COMPARISON": Weights(0.5, 0.5),
}


class Route(NamedTuple):
    intent: Intent
    form: Form
    k: int
    weights: Weights
    question: str  # without politeness, instructions and the page
    topic: str  # also without "tell me about"
    page: int | None  # that the question names


def route(question: Question, settings: Settings, compares: bool = False) -> Route:
    """Choose how to search. `compares` says that the question is one side of a comparison."""
    is_specific = question.form in ("fact", "yes or no")
    intent: Intent = "COMPARISON" if compares or question.is_comparison else "FACT" if is_specific else "CONCEPT"
    k = settings.specific_k if is_specific or not settings.intent_routing else settings.general_k
    weights = WEIGHTS[intent] if settings.intent_routing else Weights(0.5, 0.5)
    return Route(intent, question.form, k, weights, question.plain, question.topic, question.page)
