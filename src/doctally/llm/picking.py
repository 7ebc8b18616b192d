"""Let the model choose among sets that the ranker cannot tell apart."""

from doctally.llm import prompts, scans
from doctally.llm.assistant import Assistant
from doctally.llm.budget import shortened
from doctally.question import TallyQuestion
from doctally.store.corpus import Corpus
from doctally.tally import MAX_ALTERNATIVES, SURE, Candidate, Choice, as_alternative

CLOSE = 0.05  # of the first reading's probability
NAMES_SHOWN = 6


def picked(question: TallyQuestion, choices: list[Choice], corpus: Corpus, assistant: Assistant) -> list[Choice]:
    """With the model's set first in each doubtful document. Empty where it says that no set is meant anywhere."""
    doubtful = [c for c in choices if not question.wants_all_entities and c.confidence < SURE]
    jobs = [
        scans.Job(c.catalogue.document.id, prompts.pick(question.text, [_shown(question, one) for one in _close(c)]))
        for c in doubtful
    ]
    scans.agree_on(jobs, f"choose what to count in {len(jobs)} documents", corpus, assistant)
    picks = dict(zip(map(id, doubtful), scans.replies(jobs, prompts.Pick, "Choosing what to count", corpus, assistant)))
    kept, rejected = [], []
    for choice in choices:
        pick = picks.get(id(choice))
        if pick and 0 < pick.id <= len(_close(choice)):
            kept.append(choice.preferring(choice.readings[pick.id - 1]))
        elif choice.is_meant(question):
            kept.append(choice)
            if pick and pick.id == 0:
                rejected.append(choice)
    # One document is never dropped from among others on the model's word: nothing would show it.
    return kept if len(rejected) < len(kept) else []


def _close(choice: Choice) -> list[Candidate]:
    least = CLOSE * choice.readings[0].share
    return [reading.candidate for reading in choice.readings[: MAX_ALTERNATIVES + 1] if reading.share >= least]


def _shown(question: TallyQuestion, candidate: Candidate) -> str:
    names = [f"- {shortened(record.name, 25)}" for record in candidate.records[:NAMES_SHOWN]]
    reading = as_alternative(question, candidate, len(candidate.records))
    return "\n".join([f"{reading.count} {shortened(reading.counted, 70)}", *names])
