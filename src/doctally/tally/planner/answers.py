"""Run the planner's choice, and add what only the planner knows: its confidence, its doubts and the other readings."""

from collections.abc import Sequence

from doctally.answer import Alternative, Answer
from doctally.errors import DoctallyError
from doctally.question import TallyQuestion
from doctally.store.corpus import Corpus
from doctally.tally.executor import run, run_on
from doctally.tally.interpretations import MAX_ALTERNATIVES, agree, alternative
from doctally.tally.planner.candidates import Candidate
from doctally.tally.planner.choosing import Choice
from doctally.tally.planner.doubts import doubts_about, is_settled
from doctally.tally.planner.garbage import collecting_seldom
from doctally.tally.planner.plans import plan_of
from doctally.tally.rendering import answer_from
from doctally.tally.rows import Result

MIN_ALTERNATIVE_SHARE = 0.01


@collecting_seldom()
def tally_answer(question: TallyQuestion, choices: Sequence[Choice], corpus: Corpus, reading: str | None) -> Answer:
    choices = _with_reading(question, choices, reading) if reading else choices
    least_sure = min(choices, key=lambda choice: choice.confidence)
    doubtful = least_sure.in_full(question)
    choices = [doubtful if choice is least_sure else choice for choice in choices]
    result = run(plan_of(question, [choice.best for choice in choices]), corpus)
    answer = answer_from(result)
    answer.reading = alternative(doubtful.best.id, result, doubtful.readings[0].share)
    answer.confidence = round(doubtful.confidence, 3)
    answer.alternatives, agreeing = _rivals(question, choices, doubtful, result, corpus)
    is_sure = all(is_settled(question, one, agreeing if one is doubtful else 0) for one in choices)
    answer.warnings[:0] = doubts_about(question, choices, answer, is_sure, by_hand=bool(reading))
    return answer


def sets_to_offer(question: TallyQuestion, choice: Choice, corpus: Corpus) -> list[Alternative]:
    """Return the likeliest readings that have several items, to offer where nothing fits."""
    offered = [one for one in choice.in_full(question).readings if len(one.candidate.records) > 1][:MAX_ALTERNATIVES]
    return [alternative(one.candidate.id, _result(question, [one.candidate], corpus), one.share) for one in offered]


def _with_reading(question: TallyQuestion, choices: Sequence[Choice], wanted: str) -> list[Choice]:
    def preferring_it(choice: Choice) -> Choice | None:
        return next((choice.preferring(one) for one in choice.readings if one.candidate.id == wanted), None)

    found = [preferring_it(choice.in_full(question)) for choice in choices]
    if not any(found):
        raise DoctallyError(f'This question has no reading "{wanted}". Ask it again to see its readings.')
    return [changed or choice for choice, changed in zip(choices, found)]


def _rivals(
    question: TallyQuestion, choices: Sequence[Choice], doubtful: Choice, result: Result, corpus: Corpus
) -> tuple[list[Alternative], float]:
    """Return the least sure document's runners-up that give other results, and the share of those that agree."""
    first, *others = doubtful.readings
    rivals: dict[str, tuple[Result, float]] = {}
    agreeing = 0.0
    for other in others:
        if len(rivals) == MAX_ALTERNATIVES or (other.share < MIN_ALTERNATIVE_SHARE and first.share >= 0.5):
            break
        its_result = _result(question, [other.candidate if one is doubtful else one.best for one in choices], corpus)
        if agree(result, its_result):
            agreeing += other.share
        elif other.candidate.id != first.candidate.id and not any(agree(one, its_result) for one, _ in rivals.values()):
            rivals.setdefault(other.candidate.id, (its_result, other.share))
    return [alternative(reading, *rival) for reading, rival in rivals.items()], agreeing


def _result(question: TallyQuestion, candidates: Sequence[Candidate], corpus: Corpus) -> Result:
    sheets = sorted((one.sheet for one in candidates), key=lambda sheet: sheet.catalogue.document.id)
    return run_on(plan_of(question, candidates), sheets, corpus.corrections())
