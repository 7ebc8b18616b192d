"""Fit the grading and declining thresholds to labelled questions."""

from collections.abc import Sequence
from typing import NamedTuple

from doctally.answer import Answer
from doctally.errors import DoctallyError
from doctally.evaluation.marks import mark
from doctally.evaluation.trials import Trial, run_trial
from doctally.events import Event, OnEvent
from doctally.library import Library
from doctally.settings import Settings

GRADES = (0.0, 0.25, 0.5, 0.75)
CONFIDENCES = tuple(step / 20 for step in range(19))
ENOUGH = 20  # questions with an answer, and without; with fewer, the fit mostly follows chance
_DECLINED = Answer("not_found", "")


class Tuned(NamedTuple):
    settings: dict[str, float]  # by environment variable
    accuracy_before: float
    accuracy_after: float
    caution: str | None


def tune(trials: Sequence[Trial], settings: Settings, on_event: OnEvent) -> Tuned:
    """Find the thresholds that do best. The `settings` that the trials ran with stay, unless others beat them."""
    looked_up = [trial for trial in trials if trial.answer.mode == "semantic"]
    without = sum(trial.labelled.kind == "unanswerable" for trial in looked_up)
    if not 0 < without < len(looked_up):
        raise DoctallyError('Tuning needs ordinary questions with an answer, and some of kind "unanswerable".')
    tallied = sum(trial.mark for trial in trials if trial.answer.mode != "semantic")
    present = settings.min_grade, settings.min_confidence
    totals = {present: sum(trial.mark for trial in trials)}
    for grade in sorted({*GRADES, settings.min_grade}):
        answers = []
        with Library(settings.home, settings.model_copy(update={"min_grade": grade, "min_confidence": 0})) as library:
            for done, trial in enumerate(looked_up):
                on_event(Event(f"Trying a grade of {grade}", done / len(looked_up)))
                answers.append(run_trial(trial.labelled, trial.history, library).answer)
        for confidence in CONFIDENCES:
            totals.setdefault((grade, confidence), tallied + _total(looked_up, answers, confidence))

    def merit(pair: tuple[float, float]) -> tuple[float, float]:
        """Of equally good pairs, the nearest to the present one wins."""
        return round(totals[pair], 6), -abs(pair[0] - present[0]) - abs(pair[1] - present[1])

    best = max(totals, key=merit)
    caution = f"Label at least {ENOUGH} questions with an answer and {ENOUGH} without before you rely on this."
    return Tuned(
        {"DOCTALLY_MIN_GRADE": best[0], "DOCTALLY_MIN_CONFIDENCE": best[1]},
        round(totals[present] / len(trials), 3),
        round(totals[best] / len(trials), 3),
        caution if min(without, len(looked_up) - without) < ENOUGH else None,
    )


def _total(trials: Sequence[Trial], answers: Sequence[Answer], min_confidence: float) -> float:
    """Add up the marks that the answers would get under this threshold.

    Only an answer that the reader weighed can be declined. Summaries and text in other languages never are.
    """
    declined = [answer.trace.get("weighed") and answer.confidence < min_confidence for answer in answers]
    return sum(mark(t.labelled, _DECLINED if no else answer) for t, answer, no in zip(trials, answers, declined))
