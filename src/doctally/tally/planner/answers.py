"""Run the planner's choice, and add what only the planner knows: its confidence, its doubts and the other readings."""

from collections.abc import Sequence
from dataclasses import replace

from doctally.answer import Alternative, Answer
from doctally.errors import DoctallyError
from doctally.question import TallyQuestion
from doctally.store.corpus import Corpus
from doctally.tally.describing import counted
from doctally.tally.executor import run, selected
from doctally.tally.interpretations import MAX_ALTERNATIVES, alternative
from doctally.tally.planner.candidates import Candidate
from doctally.tally.planner.choosing import Choice
from doctally.tally.planner.doubts import doubts_about
from doctally.tally.planner.garbage import collecting_seldom
from doctally.tally.planner.plans import plan_of
from doctally.tally.rendering import answer_from

MIN_ALTERNATIVE_SHARE = 0.01


@collecting_seldom()
def tally_answer(question: TallyQuestion, choices: Sequence[Choice], corpus: Corpus, reading: str | None) -> Answer:
    choices = _with_reading(choices, reading) if reading else choices
    answer = answer_from(run(plan_of(question, [choice.best for choice in choices]), corpus))
    answer.alternatives = _alternatives(question, choices, corpus)
    answer.confidence = round(min(choice.confidence for choice in choices), 3)
    answer.warnings[:0] = doubts_about(question, choices, answer, by_hand=bool(reading))
    return answer


def as_alternative(question: TallyQuestion, candidate: Candidate, count: int) -> Alternative:
    names = [record.name for record in candidate.records]
    described = counted(plan_of(question, [candidate]), [candidate.sheet])
    return replace(alternative(candidate.id, described, names), count=count)


def _with_reading(choices: Sequence[Choice], wanted: str) -> list[Choice]:
    found = [next((one for one in choice.readings if one.candidate.id == wanted), None) for choice in choices]
    if not any(found):
        raise DoctallyError(f'This question has no reading "{wanted}". Ask it again to see its readings.')
    return [choice.preferring(reading) if reading else choice for choice, reading in zip(choices, found)]


def _alternatives(question: TallyQuestion, choices: Sequence[Choice], corpus: Corpus) -> list[Alternative]:
    """The runners-up in the document that is least sure of its choice."""
    doubtful, corrections = min(choices, key=lambda choice: choice.confidence), corpus.corrections()

    def count_with(candidate: Candidate) -> int:
        candidates = [candidate if choice is doubtful else choice.best for choice in choices]
        sheets = sorted((one.sheet for one in candidates), key=lambda sheet: sheet.catalogue.document.id)
        return len(selected(plan_of(question, candidates), sheets, corrections).rows)

    first, *others = doubtful.readings
    likely = [other.candidate for other in others if other.share >= MIN_ALTERNATIVE_SHARE or first.share < 0.5]
    apart = {other.id: other for other in reversed(likely) if other.id != first.candidate.id}
    offered = [other for other in likely if apart.get(other.id) is other][:MAX_ALTERNATIVES]
    return [as_alternative(question, other, count_with(other)) for other in offered]
