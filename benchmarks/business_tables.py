"""Generated tables of the kind that offices keep, with questions in ordinary words and the plan that each means."""

# ruff: noqa: E501, SIM905

import random
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple

PEOPLE = [
    f"{a} {b}" for a in "Ana Ben Carl Dina Eli Fay Gus Hana".split() for b in "Moss Reid Okafor Lund Vega".split()
]
FIRMS = [f"{a} {b}" for a in "Acorn Bolt Crest Dune Ember Flint".split() for b in "Ltd Works Foods Group Labs".split()]
PLACES = [f"{a}{b}" for a in "Ash Brad Col Dun Elm Fair Glen".split() for b in "ford ton wick bury mouth".split()]
CATEGORIES = {
    "Region": ("in the {} region|in {}|in the {}", "North South East West Central"),
    "City": ("in {}|from {}|for {}", "Leeds York Bristol Derby Perth"),
    "Country": ("in {}|from {}", "France Spain Kenya Japan Chile"),
    "Department": ("in {}|in the {} department", "Finance Marketing Legal Research Logistics"),
    "Category": ("in {}|in the {} category|for {}", "Travel Hardware Catering Software Training"),
    "Supplier": ("from {}|with {}|supplied by {}", "Norco Brill Total Vantor Kestrel"),
    "Customer": ("for {}|from {}", "Halden Orbis Quill Marlow Tessel"),
    "Owner": ("owned by {}|with {}|assigned to {}", "Priya Tom Ines Marek Joy"),
    "Product": ("for {}|of {}", "Desks Monitors Cables Shelves Printers"),
    "Item": ("for {}|of {}", "Pens Folders Staplers Notebooks Stamps"),
    "Status": ("{}|marked {}", "Approved Not_approved Partly_approved Pending"),
    "Support": ("{}", "Supported Not_supported Partly_supported"),
    "Stage": ("{}|in the {} stage", "Open Closed Paused Draft"),
    "Priority": ("{} priority|of {} priority", "High Medium Low"),
    "Result": ("{}", "Won Lost Withdrawn"),
    "Delivery": ("{}", "Delivered Returned Rejected"),
}
RATES = {
    "Status": [("approval", "Approved")],
    "Result": [("win", "Won"), ("loss", "Lost")],
    "Delivery": [("return", "Returned"), ("rejection", "Rejected")],
}
MONEY = "Amount|Cost|Price|Revenue|Value|Salary|Sales|Fee|Total|Net amount|Total cost|Balance|Profit|Profit|Profit|Annual rent"
COUNTS = "Quantity|Units|Qty|Units sold|Hours|Staff|Seats|Stock|Visitors|Weight (kg)|Score"
DATES = {"Date": "are", "Due date": "are due", "Start date": "start", "Renewal date": "renew", "End date": "end"}
PAIRS = [("Budget", "Actual"), ("Budget", "Spent"), ("Target", "Sales"), ("Estimate", "Cost"), ("Forecast", "Actual")]
THINGS = {
    "order": ("Order|Order no.|Ref", None),
    "invoice": ("Invoice|Invoice number|No.", None),
    "ticket": ("Ticket|ID", None),
    "claim": ("Claim|Reference", None),
    "employee": ("Employee|Name", PEOPLE),
    "member": ("Member|Name|Member name", PEOPLE),
    "company": ("Company|Company name", FIRMS),
    "contract": ("Contract|Contractor|Contract holder", FIRMS),
    "licence": ("Licence holder|Licence", FIRMS),
    "branch": ("Branch|Branch name", PLACES),
    "project": ("Project|Name", PLACES),
    "school": ("School", PLACES),
}
Keys = dict[str, Any]


class Example(NamedTuple):
    title: str
    prose: list[str]
    grid: list[list[str]]
    questions: list[tuple[str, str, Keys | None]]  # with the kind of step and the plan; None where there is no answer


def plural(noun: str) -> str:
    return (
        noun[:-1] + "ies"
        if noun.endswith("y")
        else noun + "es" * noun.endswith(("ch", "s")) + "s" * (not noun.endswith(("ch", "s")))
    )


def example(seed: int) -> Example:
    rng = random.Random(seed)
    noun = rng.choice(sorted(THINGS))
    (headers, names), size = THINGS[noun], rng.randint(7, 28)
    name, day = rng.choice(headers.split("|")), rng.choice(sorted(DATES))
    money, number, pair = rng.choice(MONEY.split("|")), rng.choice(COUNTS.split("|")), rng.choice(PAIRS)
    sign = rng.choice(["$", "£", "€", ""])

    def amounts(low: int = 50) -> list[str]:
        values = [rng.randint(low, 9000) for _ in range(size)]
        return [f"{'-' * (value < 0)}{sign}{abs(value):,}" for value in values]

    columns = {name: rng.sample(names, size) if names else [f"{noun[:2].upper()}-{701 + at}" for at in range(size)]}
    groups = rng.sample(sorted(CATEGORIES), rng.randint(2, 3))
    groups[0] = "Product" if rng.random() < 0.2 and "Product" not in groups else groups[0]
    for group in groups:
        columns[group] = [rng.choice(CATEGORIES[group][1].split()).replace("_", " ") for _ in range(size)]
    form = rng.choice(["%d %B %Y", "%Y-%m-%d", "%b %d, %Y"])
    if {"Product", "Item"}.intersection(groups) and rng.random() < 0.8:
        number = rng.choice(["Quantity", "Units", "Qty", "Units sold"])
    columns[day] = [(date(2023, 9, 1) + timedelta(rng.randint(0, 600))).strftime(form) for _ in range(size)]
    columns[number] = [str(rng.randint(1, 90)) for _ in range(size)]
    if rng.random() < 0.2:  # a header of two rows
        pair = (f"2024 {pair[0]}", f"2024 {pair[1]}")
        columns |= {label.replace("2024", year): amounts() for year in ("2023", "2024") for label in pair}
        money = rng.choice([label for label in columns if label[0].isdigit()])
    elif rng.random() < 0.3:
        columns |= {label: amounts() for label in pair}
        money = rng.choice(pair)
    else:
        columns[money] = amounts(-6000 if money in ("Profit", "Balance") else 50)
        if rng.random() < 0.3:
            columns[f"{rng.choice(['Previous', 'Unit', 'Extra'])} {money.lower()}"] = amounts()
    asker = _Asker(rng, noun, columns, name, groups, day, money, number, pair)
    questions = [question for _ in range(2) for question in asker.questions()]
    prose = ["This report was prepared for the board.", f"It lists the {plural(noun)} on record.", "Ask the office."]
    return Example(
        rng.choice([plural(noun).capitalize(), f"{noun.capitalize()} register", "Overview", ""]),
        rng.choice([[], prose * 3, prose[::2] * 4]),
        [list(columns), *map(list, zip(*columns.values()))],
        [(text.lower() if rng.random() < 0.3 else text, *rest) for text, *rest in rng.sample(questions, 32)],
    )


class _Asker(NamedTuple):
    rng: random.Random
    noun: str
    columns: dict[str, list[str]]
    name: str
    groups: list[str]
    day: str
    money: str
    number: str
    pair: tuple[str, str]

    def spoken(self, label: str) -> str:
        year, _, rest = label.partition(" ")
        if year.isdigit():
            return self.rng.choice(
                [label, f"{rest} in {year}", f"{rest} {self.rng.choice(['spending ', ''])}for {year}"]
            ).lower()
        return label.lower().replace("qty", "quantity").removesuffix(" (kg)")

    def condition(self, group: str) -> tuple[str, str, list[Keys]]:
        """As it follows a noun, as it follows "which …", and in a plan."""
        rng, choice = self.rng, self.rng.random()
        if choice < 0.6:
            value, other = rng.sample([*dict.fromkeys(self.columns[group])] * 2, 2)
            said = rng.choice(CATEGORIES[group][0].split("|"))
            test: Keys = {"column": group, "value": value}
            if said == "{}" or said.startswith("marked"):
                return f"that are {said.format(value.lower())}", f"are {said.format(value.lower())}", [test]
            if choice < 0.08 and value != other:
                value, test["value"] = f"{value} or {other}", [value, other]
            elif choice < 0.16:
                said, test["negated"] = f"not {said}", True
            return said.format(value), f"are {said.format(value)}", [test]
        if choice < 0.8:
            column = rng.choice([self.money, self.number])
            bound = "40" if column == self.number else rng.choice(["2,500", "4000"])
            said, op = rng.choice(
                [("over", ">"), ("above", ">"), ("of at least", ">="), ("under", "<"), ("below", "<")]
            )
            phrase = f"{rng.choice(['a ', ''])}{self.spoken(column)} {said} {bound}"
            return f"with {phrase}", f"have {phrase}", [{"column": column, "op": op, "value": bound}]
        said, op = rng.choice([("in", "during"), ("in", "during"), ("after", "after"), ("before", "before")])
        when = rng.choice(["2024", "March 2024", "June 2024", "2025"])
        phrase = f"{DATES[self.day]} {said} {when}"
        return f"that {phrase}".removeprefix("that are "), phrase, [{"column": self.day, "op": op, "value": when}]

    def questions(self) -> Iterator[tuple[str, str, Keys | None]]:
        rng, one, many = self.rng, self.noun, plural(self.noun)
        group, other = rng.sample(self.groups, 2)
        column = rng.choice([self.money, self.money, self.number])
        g, gs, m = group.lower(), plural(group.lower()), self.spoken(column)
        that, are, where = self.condition(other)
        also, is_also, more = self.condition(group)
        if more[0]["column"] == where[0]["column"]:
            also, is_also, more = "", "", []
        among, within = rng.choice([("", []), ("", []), (f" among the {many} {that}", where)])
        down, per = rng.random() < 0.6, rng.choice(["month", "month", "year", "quarter"])
        est = rng.choice(["highest", "largest", "biggest", "greatest"] if down else ["lowest", "smallest"])
        most, few = ("most", "most") if down else ("least", "fewest")
        total, mean = ({"compute": {"op": op, "column": column}} for op in ("sum", "average"))
        top, named = {"descending": down, "limit": 1, "where": within}, {"name": self.name}
        values, listed = {"name": group, "distinct": True}, named | {"distinct": True}
        dated, row = {"group_by": self.day, "per": per}, rng.choice(self.columns[self.name])
        only = {"where": [{"column": self.name, "value": row}]}
        value = rng.choice(self.columns[group])
        has = {"where": [{"column": group, "value": value}]}
        end, share = "Top" if down else "Bottom", {"compute": {"op": "share"}}
        money = {"compute": {"op": "sum", "column": self.money}}
        in_2024 = {"where": [{"column": self.day, "op": "during", "value": "2024"}]}
        often, op = rng.choice([("more than", ">"), ("at least", ">="), ("fewer than", "<")])
        occurs = {"occurs": {"op": op, "value": 2}}
        wordings: list[tuple[str, str, Keys | None]] = [
            (f"How many {many} are there?|What is the total number of {many}?|Count the {many}.", "count", {}),
            (f"How many {many} {are}?|Number of {many} {that}|Count the {many} {that}.", "count", {"where": where}),
            (f"How many {many} {also} {are}?", "count", {"where": where + more}),
            (f"Which {many} {are}?|List the {many} {that}.|Show all {many} {that}", "list", listed | {"where": where}),
            (f"Which {gs} have {many} {that}?|List the {gs} of the {many} {that}.", "list", values | {"where": where}),
            (f"How many different {gs} are there?|How many {gs} are there?|Number of distinct {gs}|How many unique {gs}?", "distinct", values),
            (f"How many different {gs} have {many} {that}?|How many {gs} have {many} {that}?", "distinct", values | {"where": where}),
            (f"List the different {gs}.|Which {gs} are there?|What are the distinct {gs}?", "list", values),
            (f"What is the total {m}?|Total {m} of all {many}|Add up the {m}.|What is the sum of the {m}?", "sum", total),
            (f"What is the total {m} of the {many} {that}?|Sum the {m} of {many} {that}.|What is the combined {m} of {many} {that}?", "sum", total | {"where": where}),
            (f"What is the total {m} of {many} {also} {that}?", "sum", total | {"where": where + more}),
            (f"What is the total {m} for {value}?|Total {m} of {value}|How much {m} does {value} have in total?", "sum", total | has),
            (f"What is the average {m}{among}?|Mean {m}{among}", "average", mean | {"where": within}),
            (f"Which {one} has the {est} {m}{among}?|What is the {one} with the {est} {m}{among}?|Which {one} had the {most} {m}{among}?", "pick", named | top | {"order_by": column}),
            (f"Which 3 {many} have the {est} {m}?|List the three {many} with the {est} {m}.|{end} 3 {many} by {m}", "pick", named | top | {"order_by": column, "limit": 3, "where": []}),
            (f"What is the {est} {m}{among}?", "peak", top | {"order_by": column}),
            (f"Which {one} {DATES[self.day].replace('are', 'is')}{'s' * ('are' not in DATES[self.day])} {'last' if down else 'first'}{among}?|Which {one} has the {'latest' if down else 'earliest'} {self.day.lower()}{among}?", "pick", named | top | {"order_by": self.day}),
            (f"Which {g} has the {few} {many}{among}?|What is the {most} common {g}{among}?|Which {g} appears {most} often{among}?|What is the {most} frequent {g}{among}?", "commonest", top | {"group_by": group}),
            (f"Which {g} has the {est} total {m}{among}?|Which {g} had the {most} {m} in total{among}?|Which {g} has the {est} {m} overall{among}?|Which {g} has the {most} {m}{among}?", "best group", top | total | {"group_by": group}),
            (f"Which {g} has the {est} average {m}?", "best group", top | mean | {"group_by": group, "where": []}),
            (f"Which {per} had the {est} total {m}?|In which {per} was the {m} {est}?|Which {per} had the {most} {m}?", "best group", top | total | dated | {"where": []}),
            (f"Which {per} had the {few} {many}?|In which {per} were there the {few} {many}?", "commonest", top | dated | {"where": []}),
            (f"How many {many} per {g}?|How many {many} does each {g} have?|Count the {many} by {g}.|Break down the {many} by {g}.|Number of {many} in each {g}", "groups", {"group_by": group}),
            (f"How many {many} {that} are there per {g}?", "groups", {"group_by": group, "where": where}),
            (f"What is the total {m} by {g}{among}?|Sum the {m} for each {g}{among}.|{m} per {g}{among}|Show the total {m} of every {g}{among}|Break down the {m} by {g}{among}.", "groups", total | {"group_by": group, "where": within}),
            (f"What is the average {m} per {g}?|Average {m} by {g}", "groups", mean | {"group_by": group}),
            (f"What is the total {m} per {per}?|Show the {m} by {per}.|What are the {per}ly totals of {m}?|Total {m} for each {per}", "groups", total | dated),
            (f"How many {many} per {per}?|Count the {many} by {per}.|How many {many} were there in each {per}?", "groups", dated),
            (f"What percentage of the {many} {are}?|What share of {many} {are}?|What proportion of all {many} {are}?", "share", {"compute": {"op": "share"}, "where": where}),
            (f"What share of the total {m} comes from {value}?|What percentage of the {m} is for {value}?|What is {value}'s share of the {m}?", "share", has | {"compute": {"op": "share", "column": column}}),
            (f"What is the {m} of {row}?|What was the {m} for {row}?|What {m} does {row} have?", "cell", only | {"show": [column]}),
            (f"What is the {g} of {row}?|Which {g} does {row} have?", "cell", only | {"show": [group]}),
            (f"How many {rng.choice(['patents', 'trucks', 'lawsuits', 'awards'])} does {row} have?|What is the total {rng.choice(['tax', 'mileage', 'insurance premium', 'discount'])}?|Which {one} has the {est} {rng.choice(['rating', 'turnover', 'emissions'])}?|What is the {rng.choice(['phone number', 'address', 'age'])} of {row}?|Who approved the {one} {row}?|What is the average {rng.choice(['delay', 'margin', 'wage'])} of all {many}?", "count", None),
            (f"{end} 3 {gs} by {m}|What are the {end.lower()} 3 {gs} by total {m}?|Which 3 {gs} have the {est} total {m}?", "best group", top | total | {"group_by": group, "limit": 3, "where": []}),
            (f"What is our {est} {g} by {m}?|{est} {g} by {m}", "best group", top | total | {"group_by": group, "where": []}),
            (f"{end} 3 {gs} by number of {many}", "commonest", top | {"group_by": group, "limit": 3, "where": []}),
            (f"{end} 5 {m}|What are the 5 {est} {m}?", "peak", top | {"order_by": column, "limit": 5, "where": []}),
            (f"What is the median {m}{among}?|Median {m}{among}", "average", {"compute": {"op": "median", "column": column}, "where": within}),
            (f"What is the {est} {m} in each {g}?|{'Max' if down else 'Min'} {m} by {g}|{est} {m} per {g}", "groups", {"compute": {"op": "max" if down else "min", "column": column}, "group_by": group}),
            (f"{m} per {per} in 2024|What was the total {m} by {per} in 2024?|{per}ly {m} for 2024|2024 {m} by {per}", "groups", total | dated | in_2024),
            (f"How many {many} per {per} in 2024?|{many} by {per} in 2024|Number of {many} in each {per} of 2024", "groups", dated | in_2024),
            (f"{many} by {g}|{many} per {g}", "groups", {"group_by": group}),
            (f"What was the {self.spoken(self.money)} in 2024?|{self.spoken(self.money)} for 2024", "sum", in_2024 | money),
            (f"What is the {self.spoken(self.money)} for {value}?|{value} {self.spoken(self.money)}|What was the {self.spoken(self.money)} from {value}?", "sum", has | money),
            (f"What percentage of the {many} {that} {is_also}?|What share of {many} {that} {is_also}?", "share", share | {"where": where + more}),
            (f"What percentage of {many} {are} in each {g}?|Percentage of {many} {that} by {g}", "groups", share | {"group_by": group, "where": where}),
            (f"Share of {m} by {g}|What percentage of the {m} comes from each {g}?", "groups", {"compute": {"op": "share", "column": column}, "group_by": group}),
            (f"What share of 2024 {m} came from {value}?", "share", {"compute": {"op": "share", "column": column}, "where": has["where"] + in_2024["where"]}),
            (f"Which {gs} have {often} 2 {many}?|{gs} with {often} 2 {many}|List the {gs} with {often} 2 {many}.", "list", values | occurs),
            (f"How many {gs} have {often} 2 {many}?", "distinct", values | occurs),
        ]  # fmt: skip
        if other in RATES:
            rate, outcome = rng.choice(RATES[other])
            rated = share | {"where": [{"column": other, "value": outcome}]}
            wordings += 2 * [
                (f"What is the {rate} rate?|{rate} rate|What is our overall {rate} rate?", "share", rated),
                (f"{rate} rate by {g}|What is the {rate} rate per {g}?|Show the {rate} rate for each {g}", "groups", rated | {"group_by": group}),
                (f"Which {g} has the {est} {rate} rate?", "best group", top | rated | {"group_by": group}),
                (f"What is the {rate} rate for {value}?", "share", share | {"where": rated["where"] + has["where"]}),
            ]  # fmt: skip
        for group in (group for group in self.groups if group in ("Product", "Item")):
            if self.number in ("Quantity", "Units", "Qty", "Units sold"):
                value = rng.choice(self.columns[group])
                sold = {"compute": {"op": "sum", "column": self.number}}
                v, verb = (
                    value.lower(),
                    rng.choice(["sold", "sold", "ordered", "bought", "shipped", "delivered"]),
                )
                wordings += 3 * [
                    (f"How many {v} were {verb}?|How many {v} have we {verb} in total?|How many units of {v} were {verb}?", "sum", sold | {"where": [{"column": group, "value": value}]}),
                    (f"Which {group.lower()} sold the {most}?|Which {group.lower()} was {verb} the {most}?|{'best' if down else 'worst'} selling {group.lower()}", "best group", sold | top | {"group_by": group, "where": []}),
                ]  # fmt: skip
        if set(self.pair) <= self.columns.keys():
            (a, b), (x, y) = self.pair, (label.lower() for label in self.pair)
            two = {"where": [{"column": b, "op": ">" if down else "<", "other_column": a}]}
            over, higher = ("over", "higher") if down else ("under", "lower")
            said = f"are {over} {x}|have {y} {'above' if down else 'below'} {x}|have a {higher} {y} than {x}|had {y} {'more' if down else 'less'} than their {x}"
            said = rng.choice(said.split("|") + [f"exceeded their {x}"] * down)
            wordings += 2 * [
                (f"Which {many} {said}?", "list", listed | two),
                (f"How many {many} {said}?", "count", two),
            ]
        if self.money in ("Profit", "Balance"):
            below = {"where": [{"column": self.money, "op": "<" if down else ">", "value": "0"}]}
            said = f"have a {'negative' if down else 'positive'} {self.money.lower()}"
            if self.money == "Profit" and rng.random() < 0.6:
                said = rng.choice(["made a loss", "lost money"] if down else ["made a profit", "were profitable"])
                wordings += [
                    (f"Which {one} made the biggest loss?", "pick", named | {"order_by": "Profit", "limit": 1})
                ]
            wordings += 3 * [
                (f"Which {many} {said}?", "list", listed | below),
                (f"How many {many} {said}?", "count", below),
            ]
        wordings += 2 * [wording for wording in wordings if wording[2] is None]
        if self.columns[self.money][0].lstrip("-")[0] in "$£€":
            paid = has | money
            if len([label for label in self.columns if label not in (self.name, *self.groups)]) == 3:
                wordings += 2 * [
                    (
                        f"How much did we spend on {value}?|How much was paid for {value}?|How much did {value} bring in?",
                        "sum",
                        paid,
                    )
                ]
        for texts, kind, keys in wordings:
            yield " ".join(rng.choice(texts.split("|")).split()), kind, keys
