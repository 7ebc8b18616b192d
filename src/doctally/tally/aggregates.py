"""Totals, averages, extremes, groups and comparisons, computed over a tally's items."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from doctally.answer import Caveat, Table
from doctally.tally.computation import Aggregate
from doctally.tally.fields import PERIOD, amounts_of, days_of, period_of_member
from doctally.tally.members import Member, Series
from doctally.tally.question import TallyQuestion
from doctally.tally.terms import near, terms
from doctally.tally.tree import Tree
from doctally.tally.values import Amount, Period
from doctally.text.words import first_few, plural

SECTION = "Section"
_TIME = set(terms("timeline schedule duration period date time long"))
_START, _END = set(terms("start begin")), set(terms("end finish due"))


@dataclass
class Result:
    headline: str  # "" where the count says it all
    members: list[Member]
    table: Table
    warnings: list[Caveat] = field(default_factory=list)


def can_compute(question: TallyQuestion, series: Series) -> bool:
    aggregate = question.aggregate
    if not aggregate:
        return True
    members = series.members[:: max(len(series.members) // 20, 1)]
    if len(series.members) < 2 or (aggregate.group and not _group_label(aggregate.group, members)):
        return False
    if aggregate.operation == "compare":
        return bool(_compared_labels(aggregate.subject, members))
    return aggregate.operation == "group" or _measure(aggregate, members) is not None


def states_total(question: TallyQuestion, tree: Tree) -> bool:
    """ "What is the total budget?" names no set, so a total that the document gives is the one meant."""
    aggregate = question.aggregate
    if not aggregate or aggregate.operation != "total" or question.noun != "items" or aggregate.group:
        return False
    subject = terms(aggregate.subject)
    return any(
        " total " in line and (block.kind == "total" or any(f" {term} " in line for term in subject))
        for line, block in zip(tree.lines, tree.blocks)
        if block.kind != "table"
    )


def compute(aggregate: Aggregate, members: list[Member], noun: str) -> Result:
    if aggregate.operation == "compare":
        return _comparison(_compared_labels(aggregate.subject, members), members, noun)
    if aggregate.operation == "group":
        label, groups = _groups(aggregate.group, members)
        counts = sorted(((name, len(own)) for name, own in groups.items()), key=lambda row: -row[1])
        listed = "; ".join(f"{name}: {count}" for name, count in counts)
        return Result(f"By {label.lower()}: {listed}", members, Table([label, "Count"], [list(row) for row in counts]))
    label = _measure(aggregate, members) or ""
    if aggregate.operation in ("total", "average"):
        return _sum(aggregate, label, members, noun)
    return _extremes(aggregate, label, members, noun)


def _labels_for(words: str, members: Sequence[Member]) -> list[str]:
    """The fields that the words name, the closest first."""
    asked = terms(words)

    def fit(label: str) -> float:
        own = set(terms(label))
        return sum(1 if term in own else 0.5 * bool(near(term) & own) for term in asked) - 0.01 * len(own)

    labels = dict.fromkeys(label for member in members for label in member.fields)
    return sorted((label for label in labels if fit(label) > 0), key=lambda label: -fit(label))


def _most(members: Sequence[Member], found: int) -> bool:
    return found >= max(0.4 * len(members), 1)


def _measure(aggregate: Aggregate, members: Sequence[Member]) -> str | None:
    """The label of the field to compute on; "" for the one amount in each member's text."""
    asked = set(terms(aggregate.subject))
    for label in _labels_for(aggregate.subject, members):
        if "date" not in asked and _most(members, sum(bool(amounts_of(member, label)) for member in members)):
            return label
    if asked & _TIME:
        return PERIOD if _most(members, sum(bool(period_of_member(member)) for member in members)) else None
    priced = sum(len(_amounts(member, "")) == 1 for member in members)
    return "" if asked & near("cost") and _most(members, priced) else None


def _amounts(member: Member, label: str) -> list[Amount]:
    amounts = amounts_of(member, label)
    return amounts if label else [amount for amount in amounts if amount.unit not in ("", "%")]


def _amount(member: Member, label: str) -> Amount | None:
    """None also where there are several, as any one of them would be a guess."""
    if label == PERIOD:
        period = period_of_member(member)
        return (
            Amount(
                Decimal(period.days if period.start.day else period.months), "days" if period.start.day else "months"
            )
            if period
            else None
        )
    amounts = _amounts(member, label)
    return amounts[0] if len(amounts) == 1 else None


def _missing(members: Sequence[Member], label: str, noun: str) -> list[Caveat]:
    names = first_few([member.name for member in members])
    message = f"{len(members)} of the {noun} had no single value for {label.lower()}, and played no part: {names}."
    return [Caveat("missing_values", message)] if members else []


def _by_unit(amounts: Sequence[Amount]) -> dict[str, list[Decimal]]:
    """A column often has its sign on the first row only, so bare figures take the one unit there is."""
    units = {amount.unit for amount in amounts} - {""}
    by_unit = defaultdict(list)
    for amount in amounts:
        by_unit[amount.unit or (next(iter(units)) if len(units) == 1 else "")].append(amount.value)
    return by_unit


def _shown(amount: Amount) -> str:
    return f"{amount._replace(unit='')} {amount.unit}" if amount.unit in ("days", "months") else str(amount)


def _sum(aggregate: Aggregate, label: str, members: list[Member], noun: str) -> Result:
    title = {PERIOD: "Duration", "": "Amount"}.get(label, label)
    values = {member: amount for member in members if (amount := _amount(member, label))}

    def figure(own: Sequence[Member]) -> str:
        by_unit = _by_unit([values[member] for member in own if member in values])
        divisors = {unit: len(figures) if aggregate.operation == "average" else 1 for unit, figures in by_unit.items()}
        return (
            " and ".join(
                _shown(Amount(Decimal(sum(figures)) / divisors[unit], unit)) for unit, figures in by_unit.items()
            )
            or "0"
        )

    warnings = _missing([member for member in members if member not in values], title, noun) + _mixed(
        list(values.values())
    )
    headline = f"{aggregate.operation.capitalize()} {title.lower()}".replace("Total total", "Total")
    if aggregate.group:
        by, groups = _groups(aggregate.group, list(values))
        figures = {name: figure(own) for name, own in groups.items()}
        listed = "; ".join(f"{name}: {value}" for name, value in figures.items())
        table = Table([by, "Count", headline], [[name, len(groups[name]), value] for name, value in figures.items()])
        return Result(f"{headline} by {by.lower()}: {listed}", list(values), table, warnings)
    table = Table(["Name", title, "Unit"], [[m.name, float(a.value), a.unit] for m, a in values.items()])
    return Result(f"{headline}: {figure(members)}", list(values), table, warnings)


def _mixed(amounts: Sequence[Amount]) -> list[Caveat]:
    units = ", ".join(unit or "none" for unit in _by_unit(amounts))
    message = f"The values are in different units ({units}). Each is computed by itself, and nothing is converted."
    return [Caveat("mixed_units", message)] if len(_by_unit(amounts)) > 1 else []


def _extremes(aggregate: Aggregate, label: str, members: list[Member], noun: str) -> Result:
    asked, largest = set(terms(aggregate.subject)), aggregate.operation == "largest"
    values: dict[Member, tuple[str, float, str]] = {}  # unit, size, as shown
    for member in members:
        if label != PERIOD and (amount := _amount(member, label)):
            values[member] = amount.unit, float(amount.value), str(amount)
        elif label == PERIOD and (period := period_of_member(member)):
            day = period.end if asked & _END or (largest and not asked & _START) else period.start
            values[member] = (
                ("", day.first().toordinal(), str(day)) if "date" in asked else ("", _size(period), _length(period))
            )
    units = {unit for unit, _, _ in values.values()} - {""}
    chosen: list[Member] = []
    for unit in sorted(units) if len(units) > 1 else [None]:
        ranked = sorted(
            (m for m in values if unit in (None, values[m][0])), key=lambda m: values[m][1], reverse=largest
        )
        last = [values[member][1] for member in ranked[: aggregate.limit][-1:]]
        chosen += [m for place, m in enumerate(ranked) if place < aggregate.limit or values[m][1] in last]  # ties stay
    title = ("Date" if "date" in asked else "Duration") if label == PERIOD else label or "Amount"
    word = {"Date": ("Earliest", "Latest"), "Duration": ("Shortest", "Longest")}.get(
        title, (f"Smallest {title.lower()}", f"Largest {title.lower()}")
    )[largest]
    listed = "; ".join(f"{member.name} ({values[member][2]})" for member in chosen) or "none"
    warnings = _missing([member for member in members if member not in values], title, noun)
    warnings += _mixed([Amount(Decimal(0), unit) for unit in sorted(units)])
    return Result(
        f"{word}: {listed}", chosen, Table(["Name", title], [[m.name, values[m][2]] for m in chosen]), warnings
    )


def _size(period: Period) -> float:
    return period.days if period.start.day else period.months * 365 / 12


def _length(period: Period) -> str:
    return plural(period.days, "day") if period.start.day else plural(period.months, "month")


def _group_label(words: str, members: Sequence[Member]) -> str:
    labels = _labels_for(words, members)
    by_section = len({tuple(member.tree.titles_over(member.block)[:1]) for member in members}) > 1
    return labels[0] if labels else SECTION * by_section


def _groups(words: str, members: Sequence[Member]) -> tuple[str, dict[str, list[Member]]]:
    label, groups, spellings = _group_label(words, members) or SECTION, defaultdict(list), dict[str, str]()
    for member in members:
        section = "".join(member.tree.titles_over(member.block)[:1]) if label == SECTION else ""
        value = member.fields.get(label, section) or "(none)"
        groups[spellings.setdefault(value.casefold(), value)].append(member)
    return label, groups


def _compared_labels(subject: str, members: Sequence[Member]) -> list[str]:
    if not subject:
        return list(dict.fromkeys(label for member in members for label in member.fields))
    labels = []
    for part in subject.replace(" and ", ",").split(","):
        named = _labels_for(part, members)[:1]
        timed = set(terms(part)) & (_TIME | _START | _END) and _most(
            members, sum(bool(period_of_member(m)) for m in members)
        )
        spans = any(len(days_of(member, label)) > 1 for label in named for member in members)
        labels += [PERIOD] if timed and (spans or not named or set(terms(part)) <= _TIME) else named
    return list(dict.fromkeys(labels))


def _comparison(labels: list[str], members: list[Member], noun: str) -> Result:
    def cells(member: Member, label: str) -> list[str | None]:
        if label != PERIOD:
            return [member.fields.get(label)]
        period = period_of_member(member)
        if not period:
            return [None] * 3
        is_bare_year = period.start == period.end and not period.start.month  # says nothing of how long it takes
        return [str(period.start), str(period.end), None if is_bare_year else _length(period)]

    columns = [name for label in labels for name in (["Start", "End", "Duration"] if label == PERIOD else [label])]
    rows = {member: [cell for label in labels for cell in cells(member, label)] for member in members}
    warnings = _missing([member for member, row in rows.items() if not any(row)], ", ".join(columns), noun)
    return Result(
        "", members, Table(["Name", *columns], [[member.name, *row] for member, row in rows.items()]), warnings
    )
