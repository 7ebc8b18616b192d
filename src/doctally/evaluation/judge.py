"""Have the language model score each answer."""

from collections.abc import Sequence

from doctally.evaluation.marks import stated
from doctally.evaluation.trials import Trial
from doctally.events import Event, OnEvent
from doctally.llm import LanguageModel, prompts, replies
from doctally.settings import Settings


def judge(trials: Sequence[Trial], settings: Settings, on_event: OnEvent) -> None:
    """Fill in each trial's scores. An answer that could not be judged gets the reason instead."""
    model = LanguageModel(settings, on_event)
    for done, trial in enumerate(trials):
        on_event(Event("Judging", done / len(trials)))
        answer = trial.answer
        given = "\n".join([stated(answer), *(f"- {item.name}" for item in answer.items)])
        quotes = "\n".join(citation.quote for citation in answer.citations)
        count = "" if trial.labelled.count is None else f"The count is {trial.labelled.count}.\n"
        scores = model.decide(
            prompts.score(answer.question, count + trial.labelled.expected, given, quotes), replies.Scores
        )
        trial.scores, trial.unjudged = (scores.model_dump(), None) if scores else (None, model.failures[-1][1].cause)
