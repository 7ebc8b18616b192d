"""Seeded PDFs that list things in many layouts, with the traps of real files, and questions on them."""

import random
from dataclasses import dataclass
from itertools import product

from pdfs import PROSE, flow, heading, item, table
from reportlab.platypus import PageBreak

LAYOUTS = ("headings", "numbered", "labels", "bullets", "ruled", "borderless", "sections", "slides")
CODED_LAYOUTS = ("forms", "chapters")  # which only their codes hold together
NOUNS = ("project", "grant", "risk", "contract", "initiative", "course")
PLACES = [
    "Harbour",
    "North Street",
    "Old Mill",
    "Riverside",
    "Market",
    "Airport",
    "College",
    "Quarry",
    "Meadow",
    "Castle",
]
THINGS = ["Bridge", "Library", "Clinic", "Depot", "Garden", "Theatre", "Tunnel", "School"]
WORKS = ["Renewal", "Survey", "Extension"]
CITIES = ["Leeds", "Lyon", "Porto", "Denver"]
STRANGERS = ["lawsuit", "donor", "complaint", "vehicle", "medal"]  # no register speaks of these
STATES = ["Completed", "Ongoing", "Planned"]
MONTHS = ["January", "March", "May", "July", "October"]


@dataclass
class Thing:
    name: str
    city: str
    status: str
    budget: int
    start: tuple[int, int]  # year, index into MONTHS
    insured: bool

    @property
    def fields(self):
        start = f"{MONTHS[self.start[1]]} {self.start[0]}"
        figures = {"Budget": f"${self.budget:,}", "Start": start, "Insured": "Yes" if self.insured else "No"}
        return {"Location": self.city, "Status": self.status, **figures}


def make_things(rng, count):
    names = rng.sample([f"{p} {t} {w}" for p in PLACES for t in THINGS for w in WORKS], min(count, 240))
    names += [f"Lot {number} Renewal" for number in range(count - len(names))]
    return [
        Thing(
            name,
            rng.choice(CITIES),
            rng.choice(STATES),
            rng.randrange(20, 2400) * 1000 + 500,
            (rng.randint(2024, 2027), rng.randrange(5)),
            rng.random() < 0.5,
        )
        for name in names
    ]


def rows_of(things, noun, labels):
    return [[noun.title(), *labels], *([thing.name, *(thing.fields[label] for label in labels)] for thing in things)]


def body(things, noun, layout):
    def fields(thing):
        return "<br/>".join(f"<b>{label}:</b> {value}" for label, value in thing.fields.items())

    if layout in ("ruled", "borderless"):
        total = ["Total", "", "", f"${sum(thing.budget for thing in things):,}", "", ""]
        yield table(
            [*rows_of(things, noun, list(things[0].fields)), total], [150, 55, 65, 70, 80, 50], layout == "ruled"
        )
    if layout == "chapters":
        yield from chapters(things)
    for number, thing in enumerate(things, 1):
        if layout == "forms":
            rows = [[f"{label}:", value] for label, value in thing.fields.items()]
            yield from (table([[f"{140 + number // 4}-{7 * number + 100}", thing.name], *rows], [90, 300]), "")
        if layout == "sections" and (number == 1 or things[number - 2].status != thing.status):
            yield heading(f"{thing.status} {noun}s", 14)
        if layout in ("headings", "sections"):
            yield from (heading(thing.name, 12), fields(thing))
        elif layout == "numbered":
            yield from (heading(f"{noun.title()} {number}: {thing.name}", 12), PROSE, fields(thing))
        elif layout == "labels":
            yield f"<b>{noun.title()} name:</b> {thing.name}<br/>{fields(thing)}"
        elif layout == "bullets":
            yield item(
                f"<b>{thing.name}</b> – " + "; ".join(f"{label}: {value}" for label, value in thing.fields.items())
            )
        elif layout == "slides":
            yield from (PageBreak(), heading(thing.name, 14), *(item(f"{k}: {v}") for k, v in thing.fields.items()))


def chapters(things):
    """Three things to a section. Most stand in a table, and some in a list."""
    for section, start in enumerate(range(0, len(things), 3), 1):
        coded = {f"2.{section}.{number}": thing for number, thing in enumerate(things[start : start + 3], 1)}
        yield from (heading(f"2.{section} {PLACES[section % 10]} district", 13), PROSE)
        if section % 3 == 2:
            for code, thing in coded.items():
                yield item(f"<b>{thing.name}</b> – " + "; ".join(map(": ".join, thing.fields.items())), code)
        else:
            rows = [[code, thing.name, *thing.fields.values()] for code, thing in coded.items()]
            yield table([["#", "Description", *things[0].fields], *rows], [48, 122, 55, 65, 65, 75, 50])


def write_register(path, layout, seed, count=None):
    """Returns the noun and the things."""
    rng = random.Random(f"{layout} {seed}")
    noun, things = rng.choice(NOUNS), make_things(rng, count or rng.choice([3, 5, 8, 14, 30]))
    if layout == "sections":
        things.sort(key=lambda thing: thing.status)
    title = rng.choice([f"{noun.title()}s", f"Current {noun.title()}s", f"{noun.title()} Register", "Portfolio"])
    story = [heading(f"Annual {noun.title()} Report", 22)]
    if rng.random() < 0.5:
        entries = [
            "Introduction",
            title,
            *(thing.name for thing in things if layout in ("headings", "slides")),
            "Next Steps",
        ]
        story += [
            heading("Contents", 17),
            *(f"{e} . . . . . . . . {2 + n // 6}" for n, e in enumerate(entries)),
            PageBreak(),
        ]
    story += [
        heading("Introduction", 17),
        PROSE,
        "Our values are:",
        *map(item, ["Openness", "Thrift", "Care", "Speed"]),
    ]
    story += [heading(title, 17), PROSE, *body(things, noun, layout)]
    if rng.random() < 0.5 and layout not in ("ruled", "borderless"):
        story += [heading("Summary", 17), table(rows_of(things, noun, ["Location"]))]
    steps = ["Publish this report", f"Review every {noun} in the spring", "Hire an auditor"]
    story += [heading("Next Steps", 17), *(item(step, f"{n}.") for n, step in enumerate(steps, 1))]
    flow(path, *story, footer=f"{noun.title()} office")
    return noun, things


def questions_on(noun, things):
    """Each question, with the things that answer it."""
    city, word = things[0].city, things[-1].name.split()[-2]
    tests = {
        f"How many {noun}s are there?": lambda t: True,
        f"List all {noun}s": lambda t: True,
        f"Which {noun}s are in {city}?": lambda t: t.city == city,
        f"How many {noun}s are not in {city}?": lambda t: t.city != city,
        f"How many {noun}s are in Leeds or Lyon?": lambda t: t.city in ("Leeds", "Lyon"),
        f"how many {noun}s are finished": lambda t: t.status == "Completed",
        f"How many {noun}s are cancelled?": lambda t: False,
        f"List the {noun}s that are not insured": lambda t: not t.insured,
        f"How many {noun}s are in Tokyo?": lambda t: False,
        f'Which {noun}s have "{word}" in the name?': lambda t: word in t.name.split(),
        f"How many {noun}s have a budget above $1.2M?": lambda t: t.budget > 1_200_000,
        f"List the {noun}s that cost less than 800k": lambda t: t.budget < 800_000,
        f"How many {noun}s cost more than $9 million?": lambda t: False,
        f"Which {noun}s start after March 2025?": lambda t: t.start > (2025, 1),
        f"How many {noun}s start in 2026?": lambda t: t.start[0] == 2026,
        f"How many {noun}s in {city} have a budget over $500,000?": lambda t: t.city == city and t.budget > 500_000,
    }
    return {question: [thing for thing in things if test(thing)] for question, test in tests.items()}


def training_set(folder):
    """For fitting the ranker, from seeds that the tests do not use. Short registers are the hard ones."""
    questions = []
    coded = product(CODED_LAYOUTS, enumerate([6, 9, 14, 25, 60], 1000))
    for layout, (seed, count) in [*product(LAYOUTS, enumerate([3, 3, 4, 8, 25], 1000)), *coded]:
        name = f"{layout}-{seed}.pdf"
        noun, things = write_register(folder / name, layout, seed, count)
        for question, answer in questions_on(noun, things).items():
            labels = {"count": len(answer), "items": [[t.name] for t in answer], "among": [t.name for t in things]}
            questions.append({"kind": "count", "question": question, "documents": [name], **labels})
        for form in ("How many {}s are there?", f"How many {{}}s have the {noun}s received?"):
            question = form.format(STRANGERS[len(questions) % len(STRANGERS)])
            questions.append({"kind": "unanswerable", "question": question, "documents": [name]})
    return questions
