"""How often a question with typos and clipped words still reaches its page, with repairs and without.

usage: python benchmarks/vague.py SET_FOLDER...

Each folder holds questions.jsonl and docs/. In every fact with a labelled page, two of the words that carry its
meaning get a typo and one is clipped.
"""

import random
import re
import sys
from pathlib import Path

from doctally import Settings
from doctally.evaluation.marks import cites_a_labelled_page
from doctally.evaluation.questions import read_questions
from doctally.evaluation.trials import library_for, run_trials
from doctally.events import ignore
from doctally.text.words import STOP_WORDS

KEYBOARD = "qwertyuiopasdfghjklzxcvbnm"


def made_vague(question: str) -> str:
    chance = random.Random(question)
    words = [
        word for word in dict.fromkeys(re.findall(r"\b[A-Za-z]{4,}\b", question)) if word.lower() not in STOP_WORDS
    ]
    chance.shuffle(words)
    changes = {word: word[: chance.randint(4, 5)] for word in [word for word in words if len(word) > 6][:1]}
    changes |= {word: mistyped(word, chance) for word in [word for word in words if word not in changes][:2]}
    return re.sub(r"\b[A-Za-z]+\b", lambda word: changes.get(word[0], word[0]), question)


def mistyped(word: str, chance: random.Random) -> str:
    at = chance.randrange(1, len(word) - 1)
    neighbour = KEYBOARD[KEYBOARD.index(word[at].lower()) - 1]
    dropped, doubled, swapped = word[at + 1], word[at] * 2 + word[at + 1], word[at + 1] + word[at]
    return word[:at] + chance.choice([dropped, doubled, swapped, neighbour + word[at + 1]]) + word[at + 2 :]


if __name__ == "__main__":
    settings, trials = Settings(), []
    for folder in map(Path, sys.argv[1:]):
        facts = [q for q in read_questions(folder / "questions.jsonl") if q.kind == "fact" and q.pages]
        vague = [fact.model_copy(update={"question": made_vague(fact.question)}) for fact in facts]
        with library_for(vague, folder / "docs", settings, ignore) as indexed:
            trials += run_trials(vague, indexed, ignore)
    for name, own in (("without repair", [t.unrepaired or t for t in trials]), ("with repair", trials)):
        pages, right = sum(bool(cites_a_labelled_page(t.labelled, t.answer)) for t in own), sum(t.is_right for t in own)
        print(f"{name}: right page {pages / len(own):.2f}, right answer {right / len(own):.2f} (n={len(own)})")
