"""Short generated reports, with plain kinds of question that the labelled documents hold too few of."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import registers

REPORTS = 16
PROSE = "The board reviewed the year's work, and agreed how to go on."
# What a document calls a list, and what a question may call it.
OTHER_WORDS = [("Aims", "objectives"), ("Tasks", "activities"), ("Problems", "issues"), ("Themes", "topics")]
PARTS = [("It will recommend:", "recommendations"), ("Milestones:", "milestones"), ("It requires:", "requirements")]
DEEDS = ["Repair the roof", "Hire a warden", "Plant the verge", "Survey the drains", "Paint the hall", "Open a shop"]
PEOPLE = ["Sarah Mitchell", "James Carter", "Priya Sharma", "David Cohen", "Laura Bennett", "Ahmed Hassan"]
POSTS = ["Head of Finance", "Communications Lead", "Deputy Director", "Case Officer"]
EMPLOYERS = ["City Museum", "Water Board", "County Library", "Port Office"]
Labels = dict[str, Any]


def training_set(folder: Path) -> list[Labels]:
    labelled = []
    for seed in range(REPORTS):
        path, rng = folder / f"report-{seed}.md", random.Random(seed)
        parts = [_things_with_lists(rng), _list_under_another_word(rng), _contacts(rng)]
        path.write_text("\n\n".join(["# Annual Report", PROSE, *(text for text, _ in parts)]), encoding="utf-8")
        labelled += [labels for _, asked in parts for labels in _labels(path, asked)]
    return labelled


def _things_with_lists(rng: random.Random) -> tuple[str, dict[str, list[str]]]:
    noun, (lead, part) = rng.choice(registers.NOUNS), rng.choice(PARTS)
    lists = {place: rng.sample(DEEDS, rng.randint(2, 5)) for place in rng.sample(registers.PLACES[3:], 4)}
    sections = [
        f"### {noun.title()} {number}: {place} Works\n\nBudget: ${number}00,000\n\n{lead}\n\n{_bullets(deeds)}"
        for number, (place, deeds) in enumerate(lists.items(), 1)
    ]
    first, second, *_ = lists
    return "\n\n".join([f"## {noun.title()}s", *sections]), {
        f"How many {part} does the {first.lower()} {noun} have?": lists[first],
        f"List the {part} of the {second} {noun}": lists[second],
    }


def _list_under_another_word(rng: random.Random) -> tuple[str, dict[str, list[str]]]:
    (title, noun), deeds = rng.choice(OTHER_WORDS), rng.sample(DEEDS, rng.randint(2, 4))
    return f"## {title}\n\n{_bullets(deeds)}", {f"How many {noun} are there?": deeds, f"List the {noun}": deeds}


def _contacts(rng: random.Random) -> tuple[str, dict[str, list[str]]]:
    title, people = rng.choice(["Speakers", "Contacts", "Trustees"]), rng.sample(PEOPLE, rng.randint(2, 4))
    lines = [line for entry in zip(people, rng.sample(POSTS, 4), rng.sample(EMPLOYERS, 4)) for line in entry]
    return "\n\n".join([f"## {title}", *lines]), {f"Who are the {title.lower()}?": people}


def _bullets(entries: Sequence[str]) -> str:
    return "\n".join(f"- {entry}" for entry in entries)


def _labels(path: Path, asked: dict[str, list[str]]) -> Iterator[Labels]:
    for question, names in asked.items():
        items = [[name] for name in names]
        yield {"kind": "count", "question": question, "documents": [path.name], "count": len(names), "items": items}
