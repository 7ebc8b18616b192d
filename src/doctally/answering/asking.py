"""Ask rather than guess: an answer that could as well be another one leads with the choice."""

from dataclasses import replace

from doctally.answer import LETTERS, OFFER, WHICH, Alternative, Answer
from doctally.text.words import capitalised

WORTH_ASKING = 0.1  # of the likeliest reading's share; a rival with less is a long shot, and is only offered


def leading_with_the_choice(answer: Answer) -> Answer:
    """Reword an unsure answer as a choice between its readings. The likeliest result stays in the first line."""
    if not answer.alternatives or answer.written_by or answer.trace.get("is_by_model"):
        return answer
    if answer.status == "not_found":
        sets = [f"({mark}) {one.count:,} {_described(one)}" for mark, one in zip(LETTERS, answer.alternatives)]
        return replace(answer, text="\n".join([answer.text, OFFER, *sets]), choices=list(answer.alternatives))
    if not answer.reading or all(warning.code != "uncertain_choice" for warning in answer.warnings):
        return answer
    rivals = [one for one in answer.alternatives if one.share >= WORTH_ASKING * answer.reading.share]
    if not rivals:
        return answer
    choices = [answer.reading, *rivals]
    entries = [f"({letter}) {one.result}\n{capitalised(_described(one))}" for letter, one in zip(LETTERS, choices)]
    return replace(answer, text=f"{WHICH} " + "\n".join(entries), choices=choices)


def _described(reading: Alternative) -> str:
    return ": ".join(filter(None, [reading.source, reading.names]))
