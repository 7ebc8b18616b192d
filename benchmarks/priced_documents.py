"""Generated price lists, budgets and awards among prose, with totals and extremes as people ask for them.

Unlike a spreadsheet, such a document has several tables or none, and seldom uses the question's words.
"""

# ruff: noqa: E501, SIM905

import random
from collections.abc import Iterator
from typing import NamedTuple

from business_tables import plural

NAMES = [
    f"{a} {b}"
    for a in "Alder Birch Cedar Delta Ember Flint Grove Heron Iris Juniper Kestrel Larch".split()
    for b in "Hall Frame Pack Works Basin Trail Lodge".split()
]
PROSE = [
    "This edition replaces all earlier ones.",
    "The office is open from Monday to Friday.",
    "The maximum size of an attachment is 20 MB.",
    "The last day for comments is 14 May 2025.",
    "The first meeting was chaired by Ana Moss.",
    "We had 1,240 visitors in total last summer.",
    "A late payment costs $25.",
    "Our largest office is in Perth.",
]
NOT_FOR_A_TABLE = """What is the maximum attachment size?|When is the last day for comments?|Who chaired the first meeting?
|How many visitors were there in total?|How much does a late payment cost?|Where is the largest office?|What is the maximum number of guests?
|What is the minimum age?|How much is the deposit?|What is the total mileage?|Which {one} has the best rating?|Which {one} is the most popular?
|What is the latest version?|What is the average delay?|Who is the first contact?|How much notice do I have to give?|What is the total floor area?
|Which {one} has the most staff?|What's the longest I can stay?|How much does parking cost?|What is the minimum order?|Which {one} is the oldest?"""


class Theme(NamedTuple):
    titles: str
    nouns: str  # that people use for the things
    name_headers: str
    money_headers: str
    money_words: str
    groups: str
    verbs: str  # "which one … the most"


THEMES = [
    Theme("Price list|Our range|Menu|Hire rates", "item product dish service option thing", "Item|Description|Product||", "Price|Price|Cost|Rate||Each", "price cost", "Drinks Lighting Repairs Desserts Cables Tools", "costs|sells for"),
    Theme("Budget 2025|Proposed budget|Expenses|Costs", "item expense cost line category activity", "Item|Category|Description|Activity||", "Amount|Cost|Budget|Total|USD||Estimate", "cost budget amount spending money", "Travel Equipment Personnel Events Materials Training", "costs|gets|takes"),
    Theme("Awards|Funded projects|Grants|Capital programme", "project grant recipient initiative scheme award", "Project|Title|Recipient|Name|", "Amount|Award|Grant|Funding|Value|Total|Approved", "funding money budget grant", "Health Schools Parks Housing Transport Libraries", "got|received|gets|was awarded"),
    Theme("Sponsorship|Membership|Fees", "package tier level plan option", "Package|Level|Type|", "Price|Fee|Amount|Cost|", "price fee cost", "Corporate Academic Individual Startup", "costs"),
]  # fmt: skip


class Thing(NamedTuple):
    name: str
    group: str
    price: int
    quantity: int
    earlier: int

    @property
    def total(self) -> int:
        return self.price * self.quantity


class Example(NamedTuple):
    markdown: str
    questions: list[tuple[str, list[str]]]  # with the answers of which any is right; none where no table has it


def example(seed: int) -> Example:
    rng = random.Random(seed)
    theme, layout = (
        rng.choice(THEMES),
        rng.choice(["table"] * 3 + ["bill"] * 2 + ["years", "items", "headings", "fields"]),
    )
    groups = rng.sample(theme.groups.split(), rng.choice([1, 1, 3]))
    names, prices = iter(rng.sample(NAMES, 30)), iter(rng.sample(range(20, 9000), 60))
    things = [
        Thing(next(names), group, next(prices), rng.randint(1, 40) if layout == "bill" else 1, next(prices))
        for group in groups
        for _ in range(rng.randint(3, 5) + 3 * (len(groups) == 1))
    ]
    lines = [f"# {rng.choice(theme.titles.split('|'))}", *rng.sample(PROSE, 7), *_laid_out(rng, theme, layout, things)]
    plans = {name: rng.sample(range(2, 90), 3) for name in ("Storage", "Users", "Projects")} if seed % 3 == 0 else {}
    lines += _other_tables(rng, plans)
    asked = [*_questions(rng, theme, layout, things)]
    asked = rng.sample(asked, min(len(asked), 11))
    asked += [(rng.choice(NOT_FOR_A_TABLE.split("|")).strip().format(one=theme.nouns.split()[0]), []) for _ in range(3)]
    for row, figures in rng.sample(sorted(plans.items()), min(len(plans), 2)):
        word, pick = rng.choice([("most", max), ("highest", max), ("fewest", min), ("lowest", min)])
        wording = rng.choice(
            ["Which edition has the {} {}?", "Which one gives the {} {}?", "Which version had the {} {}?"]
        )
        asked.append((wording.format(word, row.lower()), [("Basic", "Plus", "Pro")[figures.index(pick(figures))]]))
    return Example("\n\n".join(lines), [(text.lower() if rng.random() < 0.3 else text, right) for text, right in asked])


def _table(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


def _laid_out(rng: random.Random, theme: Theme, layout: str, things: list[Thing]) -> Iterator[str]:
    name, money = (rng.choice(headers.split("|")) for headers in (theme.name_headers, theme.money_headers))
    sign = rng.choice("$£€") if not money or layout not in ("table", "bill") or rng.random() < 0.7 else ""
    headers = {"table": [money], "years": ["2025", "2024"]}.get(layout) or [
        rng.choice(options)
        for options in (["Qty", "Quantity"], ["Unit price", "Price", "Unit cost"], ["Total", "Amount"])
    ]
    is_numbered, groups = rng.random() < 0.3, dict.fromkeys(one.group for one in things)
    for group in groups:
        own = [one for one in things if one.group == group]
        yield from [f"## {group}"] * (len(groups) > 1)
        if layout == "items":
            yield "\n".join(f"- {one.name} – {sign}{one.price:,}" for one in own)
        elif layout in ("headings", "fields"):
            line = (
                "Available all year, at {}."
                if layout == "headings"
                else f"{money or 'Cost'}: {{}}\n\nDuration: 3 months"
            )
            yield from (f"### {one.name}\n\n{line.format(f'{sign}{one.price:,}')}" for one in own)
        else:
            rows = [["No.", name, *headers]]
            for number, one in enumerate(own, 1):
                figures = {"table": [one.price], "years": [one.price, one.earlier]}.get(layout, [one.price, one.total])
                rows.append(
                    [
                        str(number),
                        one.name,
                        *[str(one.quantity)] * (layout == "bill"),
                        *(f"{sign}{n:,}" for n in figures),
                    ]
                )
            yield _table([row[not is_numbered :] for row in rows])


def _other_tables(rng: random.Random, plans: dict[str, list[int]]) -> Iterator[str]:
    if plans:
        yield "## Editions"
        yield _table([["", "Basic", "Plus", "Pro"], *([row, *map(str, figures)] for row, figures in plans.items())])
    if rng.random() < 0.5:
        yield "## Contacts"
        yield _table([["Name", "Room", "Extension"], *([f"{one} Reid", str(rng.randint(1, 40)), str(rng.randint(200, 900))] for one in ("Ben", "Fay", "Gus"))])  # fmt: skip


def _questions(rng: random.Random, theme: Theme, layout: str, things: list[Thing]) -> Iterator[tuple[str, list[str]]]:
    def one_of(wordings: str) -> str:
        return " ".join(rng.choice(wordings.split("|")).split())

    groups = sorted({one.group for one in things})
    for group in [""] * 2 + rng.sample(groups, 1) * (len(groups) > 1):
        own = [one for one in things if group in ("", one.group)]
        noun, money, verb = rng.choice(theme.nouns.split()), rng.choice(theme.money_words.split()), one_of(theme.verbs)
        one = f"{group} {noun}".lower().strip()
        many = rng.choice([plural(one), group.lower() or plural(one)])
        down = rng.random() < 0.65
        pick, most = (max, "most") if down else (min, "least")
        est = one_of("highest|largest|biggest" if down else "lowest|smallest")
        dear = one_of(
            "most expensive|most expensive|priciest|costliest" if down else "cheapest|cheapest|least expensive"
        )
        year = " in 2025" * (layout == "years")
        by_price, by_total = pick(own, key=lambda one: one.price), pick(own, key=lambda one: one.total)
        total, names = str(sum(one.total for one in own)), [by_total.name, by_price.name]
        yield (
            one_of(
                f"Which {one} is the {dear}{year}?|What's the {dear} {one}{year}?|{dear} {one}{year}?|What is the {dear} {one} on the list{year}?"
            ),
            names,
        )
        yield (
            one_of(
                f"Which {one} {verb} the {most}{year}?|Which {one} has the {est} {money}{year}?|Which {one} got the {most} {money}{year}?"
            ),
            names,
        )
        yield (
            one_of(
                f"What is the {est} {one}{year}?|Which {one} is the {est}{year}?|{est} single {one}{year}?|What was the {est} {one} overall{year}?"
            ),
            names[:1],
        )
        yield (
            one_of(f"What is the {est} {money}{year}|What's the {est} amount{year}")
            + f" for {many}" * bool(group)
            + "?",
            [str(by_total.total), str(by_price.price)],
        )
        yield (
            one_of(
                f"What do the {many} add up to{year}?|What do all the {many} come to{year}?|How much do the {many} cost in total{year}?|How much are the {many} altogether{year}?|Add up the {many}{year}"
            ),
            [total],
        )
        yield (
            one_of(
                f"What is the total {money} of the {many}{year}?|total {money} for all {many}{year}?|What's the combined {money} of all the {many}{year}?|How much {money} is there across all {many}{year}?|total spent on {many}{year}"
            ),
            [total],
        )
        if not group:
            a, b = rng.sample(own, 2)
            yield (
                one_of(
                    f"What is the total {money}{year}?|total {money}{year}?|How much is it all together{year}?|What does the whole thing cost in total{year}?"
                ),
                [total],
            )
            yield (
                one_of(
                    f"How much are {a.name} and {b.name} together{year}?|Combined {money} of {a.name} and {b.name}{year}?|What do {a.name} and {b.name} add up to{year}?"
                ),
                [str(a.total + b.total)],
            )
            yield (
                one_of(f"How much is {a.name}{year}?|What is the {money} of {a.name}{year}?"),
                [str(a.price), str(a.total)],
            )
        if layout == "years":
            yield f"Which {one} {verb} the {most} in 2024?", [pick(own, key=lambda one: one.earlier).name]
        if layout == "bill":
            yield one_of(f"Which {one} has the {est} unit price?|Which {one} is the {dear} per unit?"), [by_price.name]
            yield (
                one_of(
                    f"Which {one} has the {est} total?|Which {one} costs the {most} in total?|{est} line total among the {many}?"
                ),
                [by_total.name],
            )
            yield (
                one_of(
                    f"What is the total quantity of the {many}?|How many units of the {many} were ordered in total?"
                ),
                [str(sum(one.quantity for one in own))],
            )
    if len(groups) > 1:
        sums = {group: sum(one.total for one in things if one.group == group) for group in groups}
        yield (
            one_of("Which section costs the most in total?|Which section has the largest total?"),
            [max(sums, key=sums.__getitem__)],
        )
